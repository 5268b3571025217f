"""Derivations as text for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from boundcalc._derive.bound import Bound, Line, Step, lines_of, shown
from boundcalc._derive.comparison import Derivation
from boundcalc._derive.constants import Constant, brief
from boundcalc._derive.proving import Check
from boundcalc._document import unicode_signs as prose
from boundcalc._model import Statement
from boundcalc._words import listed

ROLE_WORDS = {
    "assumes": "assuming",
    "requires": "if",
    "concludes": "then",
    "chance": "with probability at least",
}
ARGUMENT = "argument, not machine-checked"
_VERDICTS = {
    "derived": "derived",
    "partial": "derived in part",
    "unproved": "a step is unproved",
    "fails": "the derivation does not go through",
}
_STATUSES = {"fails": "false as printed", "cited": "cited"}
_WIDTH = 100
_LONGEST_CONSTANT = 30


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def headline(derivation: Derivation) -> str:
    name = derivation.statement.name
    premises = listed(dict.fromkeys(premise.name for premise in derivation.premises))
    source = f" from {premises}" if premises else ""
    return {
        "derived": f"{name} is derived{source}.",
        "partial": f"{name} is derived in part{source}; {listed(derivation.uncovered)} is not.",
        "unproved": f"{name} is not established: its derivation{source} has an unproved step.",
        "fails": f"The derivation of {name}{source} does not go through.",
    }[derivation.verdict]


def tally(checks: Sequence[Check], steps: Sequence[Step]) -> str:
    proved = f"{sum(map(bool, checks))} of {counted(len(checks), 'side condition')} proved."
    argued = [str(n) for n, step in enumerate(steps, start=1) if step.kind == "argument"]
    if not argued:
        return f"{proved} Every step is algebra."
    if len(argued) == 1:
        return f"{proved} Step {argued[0]} is an argument that no machine has checked."
    return f"{proved} Steps {listed(argued)} are arguments that no machine has checked."


def cautions(premises: Iterable[Statement]) -> Iterator[str]:
    """Premises are taken as given, so the reader must know which of them are in doubt."""
    for premise in premises:
        ids = listed(dict.fromkeys(erratum.id for erratum in premise.errata))
        if premise.status == "fails":
            where = f" (erratum {ids})" if ids else ""
            guarded = "; the range that print omits is assumed" if premise.guards else ""
            yield f"The premise {premise.name} is false as printed{where}{guarded}."
        elif premise.status == "cited":
            yield f"The premise {premise.name} is cited, and was not checked."


def summary(derivation: Derivation) -> list[str]:
    lines = [tally(derivation.checks, derivation.steps), *cautions(derivation.premises)]
    doubtful = [d.statement.name for d in derivation.earlier if d.verdict in ("fails", "unproved")]
    if doubtful:
        lines.append(f"Further up, the derivation does not go through for {listed(doubtful)}.")
    used = (derivation.statement, *derivation.premises)
    if any(statement.repaired and statement.status == "fails" for statement in used):
        lines.append("With --repaired it is replayed from the repaired statements.")
    return [*lines, *derivation.remarks, *derivation.figures]


def dependencies(derivation: Derivation) -> Iterator[tuple[int, str]]:
    """The dependency graph as an outline: each line with its depth."""
    replayed = {d.statement: d for d in (*derivation.earlier, derivation)}
    seen: set[Statement] = set()

    def visit(statement: Statement, depth: int) -> Iterator[tuple[int, str]]:
        own = replayed.get(statement)
        if statement in seen:
            yield depth, f"{statement.name}: see above"
            return
        seen.add(statement)
        remarks = [_VERDICTS[own.verdict] if own is not None else "taken as given"]
        remarks += [_STATUSES[statement.status]] if statement.status in _STATUSES else []
        yield depth, f"{statement.name}: {'; '.join(remarks)}"
        for premise in own.premises if own is not None else ():
            yield from visit(premise, depth + 1)

    return visit(derivation.statement, 0)


def label(step: Step) -> str:
    return {"premise": "premise", "argument": ARGUMENT, "algebra": ""}[step.kind]


def slack_words(constant: Constant) -> str:
    if constant.is_exact:
        return "exact"
    share = f"{abs(constant.slack):.2%}"
    return f"print is {share} {'above' if constant.slack > 0 else 'below'}"


def constant_line(constant: Constant) -> str:
    value, formula = brief(constant.derived), shown(constant.derived)
    derived = (
        value if value == formula or len(formula) > _LONGEST_CONSTANT else f"{value} ≈ {formula}"
    )
    return (
        f"{brief(constant.printed)} in {constant.place}: derived {derived}; {slack_words(constant)}"
    )


def _wrapped(text: str, indent: int = 0) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(text, _WIDTH, initial_indent=margin, subsequent_indent=margin)


def _formula_lines(lines: Iterable[Line]) -> Iterator[str]:
    for role, formula in lines:
        yield f"      {ROLE_WORDS[role]} {shown(formula)}"


def _step_lines(steps: Sequence[Step]) -> Iterator[str]:
    for number, step in enumerate(steps, start=1):
        yield f"{number:>2}. {step.title}" + (f"  [{label(step)}]" if label(step) else "")
        yield from _wrapped(step.note, 4)
        yield from _formula_lines(step.lines)
        yield from (f"    {check}" for check in step.checks)


def bound_text(bound: Bound) -> str:
    faults = [f"  {check}" for check in bound.checks if not check]
    premises = dict.fromkeys(step.premise for step in bound.steps if step.premise)
    lines = [
        *(["This bound is NOT established:", *faults] if faults else []),
        *(line.strip() for line in _formula_lines(lines_of(bound))),
        tally(bound.checks, bound.steps),
        *cautions(premises),
        "",
        *_step_lines(bound.steps),
    ]
    return prose("\n".join(lines))


def derivation_text(derivation: Derivation) -> str:
    lines = [headline(derivation), *(f"  {problem}" for problem in derivation.problems)]
    lines += [line for sentence in summary(derivation) for line in _wrapped(sentence)]
    if derivation.steps:
        lines += ["", *_step_lines(derivation.steps), "", "Outcome"]
        lines += _formula_lines(lines_of(derivation.outcome))
        lines += ["", f"Compared with {derivation.statement.name}"]
        lines += [f"    {check}" for check in derivation.comparison]
    if derivation.constants:
        lines += ["", "Constants", *(f"    {constant_line(c)}" for c in derivation.constants)]
    if derivation.earlier:
        lines += ["", "Depends on"]
        lines += ["    " + "  " * depth + text for depth, text in dependencies(derivation)]
    return prose("\n".join(lines))
