"""What each letter is, as far as its uses in the paper show: a function, a matrix, a count."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from boundcalc._formula.tex_cursor import partners
from boundcalc._formula.tex_lexer import Atom
from boundcalc._paper.reading.symbols import BIG, LINKS, letter_of

Role: TypeAlias = Literal[
    "function",
    "number",
    "tensor",
    "random",
    "constant",
    "set",
    "count",
    "signed",
    "index",
    "letter",
    "base",
    "scalar",
    "apart",
]
Use: TypeAlias = tuple[Role, str]
"""A role and a letter. A tensor's letter ends in _ if it bore a subscript.

A *number* stands without a bracket after it, a *base* also without scripts, and a *scalar* where
no matrix could. A letter is *apart* if no other follows it.
"""

_NOUNS: dict[Role, str] = {
    "tensor": "matrix|matrices|vectors?|operators?|tensors?",
    "random": r"random \w+|martingale( difference)?s?|process|estimator|noises?|signs"
    r"|(rademacher|gaussian)s?( variables?)?",
    "signed": r"reals|real numbers?",
    "function": "functions?|map|mapping",
    "count": "integers?",
}
_NOUN = rf"\b(?i:{'|'.join(f'(?P<{role}>{nouns})' for role, nouns in _NOUNS.items())})"
_NOUN_BEFORE = re.compile(rf"{_NOUN}[ ~]*(\$[ ~,]*(and[ ~]*)?)?$")
_NOUN_AFTER = re.compile(
    r"(\$|\\\))([\s~,]*(and[\s~]*)?\$[^$]{1,30}\$){0,3}[\s~]+(be|is|are)\s+"
    rf"((?!(of|for|in|to|not|\w*(positive|negative))\b)[\w.-]+\s+|\$[^$]{{1,20}}\$\s+){{0,3}}?{_NOUN}\b"
)
_LINEAR = ("+", "-", ",", r"\lVert", r"\rVert", r"\langle", r"\rangle")
_MATRICES = {*"ABHMPQSUVWX", r"\Sigma", r"\Phi", r"\Lambda"}
_ACCENTS = (r"\hat", r"\bar", r"\tilde")


@dataclass
class Roles:
    """The uses in one section, in its chapter, and what the author has said."""

    near: set[Use] = field(default_factory=set)
    far: set[Use] = field(default_factory=set)
    said: Mapping[str, Role] = field(default_factory=dict)

    def is_near(self, role: Role, letter: str) -> bool:
        said = self.said.get(letter.rstrip("_"))
        if said and (said == role or said in _RIVALS.get(role, ())):
            return said == role
        return (role, letter) in self.near

    def is_tensor(self, letter: str, is_lowered: bool) -> bool:
        key = letter + "_" * is_lowered
        if self.said.get(letter) == "tensor":
            return True
        is_capital = letter.lstrip("\\")[0].isupper()
        is_seen = self.is_known("tensor", key) if is_capital else self.is_near("tensor", key)
        return is_seen and ("scalar", key) not in self.near

    def is_known(self, role: Role, letter: str) -> bool:
        if self.said.get(letter.rstrip("_")) in _RIVALS.get(role, ()):
            return False
        return self.is_near(role, letter) or (role, letter) in self.far


_RIVALS: dict[Role, tuple[Role, ...]] = {
    "function": ("number", "constant", "count"),
    "number": ("function",),
    "tensor": ("number", "count"),
    "random": ("constant",),
}


def noun_of(lead: str, after: str) -> Role | None:
    """What the prose calls a formula, as in "the matrix A" and "let A and B be matrices"."""
    found = _NOUN_BEFORE.search(lead[-40:]) or _NOUN_AFTER.match(after)
    role = next((role for role in _NOUNS if found and found[role]), None)
    return None if role == "signed" and re.search("positive|negative", lead[-40:]) else role


def uses_in(atoms: Sequence[Atom], noun: Role | None = None) -> Iterator[Use]:
    closing = partners(atoms)
    kinds = [atom.kind for atom in atoms] + ["end"] * 4
    enclosing: list[int] = []
    script_end = -1
    for at, kind in enumerate(kinds):
        while enclosing and closing[enclosing[-1]] < at:
            enclosing.pop()
        if at in closing:
            enclosing.append(at)
        if kind == "_" and at > script_end and kinds[at - 1] not in BIG:
            script_end = closing.get(at + 1, at + 1)
        if kind == "word":
            end = closing.get(at + 2, at + 2) + 1 if kinds[at + 1] == "_" else at + 1
            if kinds[end] in (*LINKS, "+", "-", "*", "end"):
                yield "number", letter_of(atoms[at])
        if kind != "letter":
            continue
        letter, start = letter_of(atoms[at]), at
        yield "letter", letter
        end = at + 1
        if kinds[at - 1] == "{" and kinds[at - 2] in _ACCENTS and kinds[end] == "}":
            start, end = at - 2, end + 1
        scripts = end
        while kinds[end] in ("_", "^", "'") and kinds[at - 1] not in ("_", "^"):
            end += 1 if kinds[end] == "'" else closing.get(end + 1, end + 1) + 1 - end
        key = letter + "_" * ("_" in kinds[scripts:end])
        before, after = kinds[start - 1], kinds[min(end, len(atoms))]
        around = next((kinds[p] for p in reversed(enclosing) if p < start), "")
        if kinds[at + 1] != "letter":
            yield "apart", letter
        if _is_matrix_factor(atoms, kinds, enclosing, start, end):
            yield "tensor", key
        if after == "(" and before not in ("_", "^"):
            close = closing.get(end, end)
            is_bare = close == end + 2 and kinds[end + 1] == "letter"
            if is_bare or (
                _is_argument(kinds, closing, end) and kinds[close + 1] not in ("^", "!")
            ):
                yield "function", letter
            after = kinds[close + 1]
        elif after in (":", r"\colon") and (r"\to" in kinds or r"\rightarrow" in kinds):
            yield "function", letter
        elif at > script_end and after != "[" and len(atoms) > end - start:
            yield "number", letter
            is_power = kinds[scripts:end] == ["^", "number"] and atoms[end - 1].text not in "01"
            if is_power or scripts == end:
                yield "base", letter
            is_below = before == "/" or (
                around == "{" and _is_scalar_place(kinds, closing, enclosing)
            )
            if (
                is_below
                and not {r"\lVert", r"\langle", "("} & {kinds[p] for p in enclosing}
                and r"\top" not in kinds
            ):
                yield "scalar", key
        if before in ("^", "_") or (before == "{" and kinds[start - 2] in ("^", "_")):
            yield "index", letter
        if _is_count(kinds, start, end):
            yield "count", letter
        if before in ("^", "_"):
            continue  # What follows speaks of the name that bears it.
        is_linear = around in (r"\lVert", r"\langle") and before in _LINEAR and after in _LINEAR
        while kinds[end] == "," and kinds[end + 1] == "letter" and not enclosing:
            end += 2
            after = kinds[end]
        is_in_space = after == r"\in" and kinds[end + 1 : end + 3] == ["letter", "^"]
        is_in_space = is_in_space and atoms[end + 1].text in "RC" and kinds[end + 3] not in "*+"
        is_linear |= around == r"\langle" and letter in _MATRICES and after == "letter"
        is_ordered = bool({before, after} & {r"\odot", r"\succeq", r"\preceq", r"\succ"})
        is_ordered = is_ordered or (before == r"\top" and letter.isupper() and after == "letter")
        if is_linear or is_in_space or is_ordered or r"\top" in kinds[scripts:end]:
            yield "tensor", key
        head = atoms[start - 2] if start > 1 else None
        is_averaged = head and head.text in ("E", "Var") and before in "[(" and after in "])"
        if after == r"\sim" or is_averaged:
            yield "random", letter
        if before == r"\in" or after in (r"\subset", r"\subseteq"):
            yield "set", letter
        is_real = after == r"\in" and kinds[end + 1] == "letter" and atoms[end + 1].text == "R"
        is_about_zero = after == r"\in" and kinds[end + 2] in ("-", r"\pm")
        if is_about_zero or (is_real and kinds[end + 2] not in ("_", "^")):
            yield "signed", letter
        if noun and (not start or before == ",") and after in ("end", r"\in", "=", ":"):
            yield noun, key if noun == "tensor" else letter


def _is_argument(kinds: Sequence[str], closing: Mapping[int, int], opener: int) -> bool:
    """Whether the bracket holds a list or one name, round which a product needs no bracket."""
    inside, at = [], opener + 1
    while at < closing.get(opener, opener):
        if kinds[at] in ("_", "^"):
            at += 1
        else:
            inside.append(kinds[at])
        at = closing.get(at, at) + 1
    operands = [kind for kind in inside if kind not in (*_ACCENTS, "'", "(")]
    is_single = len(operands) == 1 and operands[0] in ("letter", "number", "{", "*")
    return is_single or not {",", ";", r"\mid"}.isdisjoint(inside)


def _is_matrix_factor(
    atoms: Sequence[Atom], kinds: Sequence[str], opened: Sequence[int], start: int, end: int
) -> bool:
    """Whether it is one of two capitals that are multiplied in a norm or a trace, or inverted."""
    if not atoms[start].text.isupper() or kinds[start - 1] in ("_", "^"):
        return False
    beside = (atoms[at] for at in (start - 1, end) if at >= 0 and kinds[at] == "letter")
    if not any(atom.text.isupper() for atom in beside):
        return False
    is_inverted = any(
        "".join(atom.text for atom in atoms[at : at + 6]).lstrip(")").startswith("^{-1}")
        for at in (start + 1, end + 1)
    )
    return is_inverted or any(
        kinds[at] == r"\lVert" or atoms[at - 1].text.lower() in ("tr", "trace", "det", "rank")
        for at in opened
    )


def _is_scalar_place(kinds: Sequence[str], closing: Mapping[int, int], opened: list[int]) -> bool:
    """Whether the innermost group is under a root or a fraction's bar."""
    at = opened[-1]
    return kinds[at - 1] == r"\sqrt" or any(
        end == at - 1 and kinds[start - 1] == r"\frac" for start, end in closing.items()
    )


def _is_count(kinds: Sequence[str], start: int, end: int) -> bool:
    r"""As n is in \sum_{i=1}^n, in i \in [n] and in 1, \dots, n."""
    before = kinds[max(start - 5, 0) : start]
    if before[-1:] == ["{"] and kinds[end] == "}":
        before = before[:-1]
    is_listed = before[-2:] in ([r"\in", "["], [r"\dots", ","]) and end == start + 1
    return before[-4:] == ["=", "number", "}", "^"] or (is_listed and kinds[end] != ",")
