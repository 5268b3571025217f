"""Statements, goals and terms from text, and a search that has no sense of what is true."""

import random

import pytest

from boundcalc._formula.reading import read_together
from boundcalc._kernel.statement import Statement
from boundcalc._prove.budget import Budget
from boundcalc._prove.sampling import Samples
from boundcalc._prove.search import Search


def statement_of(claim, where=(), integers=()):
    first, *rest = read_together([claim, *where])
    return Statement(first, tuple(rest), tuple(integers))


def goal_of(claim, *where, whole=()):
    return statement_of(claim, where, whole).obligations()[0][-1].goal


def term_of(text, *where, whole=()):
    obligation = statement_of(f"{text} >= 0", where, whole).obligations()[0][-1]
    return obligation.known.tidy(obligation.fact.term)


def blind_search_proves(claim, where, integers, seconds=0.06):
    """Whether the kernel accepts anything that a search without sense can put together."""
    obligations, trouble = statement_of(claim, where, integers).obligations()
    honest, rng = Samples.side, random.Random(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Samples, "allow", lambda *_: True)
        patch.setattr(Samples, "side", lambda *args: honest(*args) or rng.choice([-1, 0, 1]))
        search = Search()
        return not trouble and all(
            search.prove(each.goal, Budget(seconds)) for each in obligations[::-1]
        )
