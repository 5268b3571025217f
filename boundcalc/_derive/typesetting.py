"""Derivations as LaTeX. A formula too wide for the line is scaled down to fit."""

import re
from collections.abc import Iterable, Iterator, Mapping

from boundcalc._derive import wording
from boundcalc._derive.bound import Line, Step, lines_of
from boundcalc._derive.comparison import Derivation
from boundcalc._derive.proving import Check
from boundcalc._formula.old import Formula, to_latex
from boundcalc._model import Variable
from boundcalc._report import phrases
from boundcalc._solve.wording import letter
from boundcalc._words import clipped

Notation = Mapping[str, str]

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\begin{document}"""
_LONGEST_CAPTION = 14
_GREEK_WORD = re.compile(r"\b(beta|gamma|kappa)(_prime)?\b")
_SHORT_ROLES = {**wording.ROLE_WORDS, "chance": "w.p. at least"}


def document(body: str) -> str:
    return "\n".join([_PREAMBLE, body, r"\end{document}", ""])


def notation(variables: Mapping[str, Variable], *, functions: bool = True) -> Notation:
    return {n: v.latex for n, v in variables.items() if v.latex and (functions or not v.parameters)}


def words(text: str) -> str:
    lettered = _GREEK_WORD.sub(lambda word: letter(word[1]) + "′" * bool(word[2]), text)
    return phrases.prose(lettered.replace("*", "·")).latex.replace("--r", "-{}-r")


def _inline(formula: Formula, names: Notation) -> str:
    latex = to_latex(formula, names)
    return phrases.shrunk(f"${latex}$", r"0.95\linewidth") if len(latex) > 60 else f"${latex}$"


def aligned(rows: Iterable[tuple[str, str]]) -> list[str]:
    """An align* of short captions and the mathematics beside them."""
    lines = [
        rf"\text{{{words(clipped(caption, _LONGEST_CAPTION))}}}\quad &"
        + phrases.shrunk(rf"$\displaystyle {latex}$", r"0.75\linewidth")
        for caption, latex in rows
    ]
    return [r"\begin{align*}", " \\\\\n".join(lines), r"\end{align*}"] if lines else []


def paragraphs(lines: Iterable[str]) -> str:
    """Ragged, so that no line of words and formulas can be overfull."""
    return "\n".join([r"\begin{flushleft}\allowdisplaybreaks", *lines, r"\end{flushleft}"])


def _display(lines: Iterable[Line], names: Notation) -> list[str]:
    return aligned((_SHORT_ROLES[role], to_latex(formula, names)) for role, formula in lines)


def _check(check: Check, names: Notation) -> str:
    status = "Proved" if check else rf"\textbf{{{check.status.capitalize()}}}"
    outcome = f"; {check.outcome}" if check.outcome else ""
    return rf"{status}: {_inline(check.claim, names)} {words(f'({check.purpose}){outcome}.')}\par"


def _step(number: int, step: Step, names: Notation) -> Iterator[str]:
    label = rf" \emph{{[{wording.label(step)}]}}" if wording.label(step) else ""
    yield rf"\medskip\textbf{{{number}.}} {words(step.title.replace('->', '↦'))}.{label}"
    yield from [words(step.note)] if step.note else []
    yield from _display(step.lines, names) or [r"\par"]
    yield from (rf"{{\small {_check(check, names)}}}" for check in step.checks)
    yield r"\par"


def derivation_latex(derivation: Derivation) -> str:
    names = notation(derivation.outcome.variables)
    lines = [rf"\textbf{{{words(wording.headline(derivation))}}}\par"]
    faults = filter(None, [derivation.stopped, *map(str, derivation.culprits)])
    lines += [words(f"{fault[0].upper()}{fault[1:]}.") + r"\par" for fault in faults]
    lines += [_check(check, names) for check in derivation.checks if not check]
    lines.append(words(" ".join(wording.summary(derivation))) + r"\par")
    for number, step in enumerate(derivation.steps, start=1):
        lines += _step(number, step, names)
    if derivation.steps:
        lines += [r"\medskip\textbf{Outcome.}", *_display(lines_of(derivation.outcome), names)]
        lines.append(rf"\textbf{{{words(f'Compared with {derivation.statement.name}.')}}}\par")
        lines += [rf"{{\small {_check(check, names)}}}" for check in derivation.comparison]
    if derivation.constants:
        lines.append(r"\medskip\textbf{Constants.}\par")
        lines += [words(f"{wording.constant_line(c)}.") + r"\par" for c in derivation.constants]
    if derivation.earlier:
        lines.append(r"\medskip\textbf{Depends on.}\par")
        outline = wording.dependencies(derivation)
        lines += [rf"\hspace*{{{depth}em}}{words(text)}\par" for depth, text in outline]
    return paragraphs(lines)
