"""Statements, goals and terms from text, and a search that has no sense of what is true."""

import random
from contextlib import contextmanager
from dataclasses import replace

import pytest

from boundcalc._formula.reading import read_together
from boundcalc._kernel.statement import Statement, read_limit
from boundcalc._prove.budget import Budget
from boundcalc._prove.plans.probing import Prober
from boundcalc._prove.plans.tasks import Planner
from boundcalc._prove.sampling import Samples
from boundcalc._prove.search import Search


def statement_of(claim, where=(), integers=()):
    first, *rest = read_together([claim, *where])
    return Statement(first, tuple(rest), tuple(integers))


def statement_in(text):
    """From "claim; hypothesis; whole n k; n -> oo"."""
    claim, *rest = (part.strip() for part in text.split(";"))
    whole = [name for part in rest if part.startswith("whole ") for name in part.split()[1:]]
    limit = next((read_limit(part) for part in rest if "->" in part), None)
    where = [part for part in rest if "->" not in part and not part.startswith("whole ")]
    return replace(statement_of(claim, where, whole), limit=limit)


def goal_of(claim, *where, whole=()):
    return statement_of(claim, where, whole).obligations()[0][-1].goal


def term_of(text, *where, whole=()):
    obligation = statement_of(f"{text} >= 0", where, whole).obligations()[0][-1]
    return obligation.known.tidy(obligation.fact.term)


@contextmanager
def blinded():
    honest, rng = Samples.side, random.Random(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Samples, "allow", lambda *_: True)
        patch.setattr(Samples, "side", lambda *args: honest(*args) or rng.choice([-1, 0, 1]))
        patch.setattr(Prober, "glance", lambda _: None)
        yield


def blind_plan_proves(statement, seconds=0.1):
    with blinded():
        return Planner(Search()).prove(statement, Budget(seconds)) is not None


def blind_search_proves(claim, where, integers, seconds=0.06):
    """Whether the kernel accepts anything that a search without sense can put together."""
    obligations, trouble = statement_of(claim, where, integers).obligations()
    with blinded():
        search = Search()
        return not trouble and all(
            search.prove(each.goal, Budget(seconds)) for each in obligations[::-1]
        )
