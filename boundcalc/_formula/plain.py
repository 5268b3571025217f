"""Reads the plain language by recursive descent. Nothing in the text is evaluated or run."""

import re
from typing import NamedTuple

from boundcalc._formula import language, tree
from boundcalc._formula.decimals import NUMBER, decimal_number
from boundcalc._formula.language import MAX_BRACKETS, MAX_DEPTH, RESERVED, Doubt, Scope
from boundcalc._formula.letters import NAME, is_letter, respelled, variants_in
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Position
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_WORD = re.compile(
    rf"(?P<and>and\b)|(?P<name>{NAME.pattern})|(?P<number>{NUMBER.pattern})"
    r"|(?P<relation>[<>=!:]=|[<>]~?|=)|(?P<power>\^|\*\*)|\S"
)
_HINTS = (
    (r"\d,\d{3}\b", " Write numbers without commas, as in 1000000 or 1e6."),
    (r"\d,\d", " Write decimals with a point, as in 0.05."),
    (r"%", " Write a percentage as a fraction: 5% is 0.05."),
    (r"[\[\]{}]", " Use round brackets, or put LaTeX between $ signs."),
    (r"=[<>]", " Write >= or <=."),
)
_OPENERS = ("name", "number", "(")


class _Word(NamedTuple):
    kind: str
    text: str
    start: int


def read_plain(text: str, scope: Scope) -> Formula:
    return _Reader(text, scope).statement()


class _Reader:
    def __init__(self, text: str, scope: Scope) -> None:
        self.text, self.scope = text, scope
        found = _WORD.finditer(text)
        self.words = [_Word(word.lastgroup or word[0], word[0], word.start()) for word in found]
        self.words.append(_Word("end", "", len(text)))
        self.closers = self._closers()
        self.at = self.depth = 0

    def _closers(self) -> dict[int, int]:
        closers, opened = {}, []
        for at, word in enumerate(self.words):
            if word.kind == "(":
                opened.append(at)
                if len(opened) > MAX_BRACKETS:
                    raise language.too_deep()
            elif word.kind == ")":
                if not opened:
                    raise language.unmatched(self.text, ")", word.start)
                closers[opened.pop()] = at
        if opened:
            raise language.unmatched(self.text, "(", self.words[opened[-1]].start, ")")
        return closers

    def _take(self, *kinds: str) -> _Word | None:
        word = self.words[self.at]
        if word.kind not in kinds:
            return None
        self.at += 1
        return word

    def _expect(self, *kinds: str) -> _Word:
        if word := self._take(*kinds):
            return word
        text, start = self.text, self.words[self.at].start
        if start == len(text):
            raise FormulaError(f"'{clipped(text)}' ends too early: something is missing after it.")
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, text)), "")
        raise FormulaError(
            f"cannot read '{clipped(text)}': unexpected '{clipped(text[start:], 12)}' "
            f"at character {start + 1}.{hint}"
        )

    def _position(self, word: _Word) -> Position:
        line = self.text.count("\n", 0, word.start) + 1
        return Position("", line, word.start - self.text.rfind("\n", 0, word.start))

    def statement(self) -> Formula:
        chains = [self._chain()]
        while self._take("and"):
            chains.append(self._chain())
        self._expect("end")
        if chains[1:] and not all(map(tree.is_condition, chains)):
            raise FormulaError("'and' must stand between two inequalities.")
        return tree.all_of(chains)

    def _chain(self) -> Formula:
        sides, signs = [self._sum()], []
        while sign := self._take("relation"):
            signs.append((sign.text, self._position(sign)))
            sides.append(self._sum())
        return self.scope.chain(sides, signs) if signs else sides[0]

    def _sum(self) -> Formula:
        terms = [self._product()]
        while sign := self._take("+", "-"):
            terms.append(-self._product() if sign.kind == "-" else self._product())
        return tree.add(*terms) if terms[1:] else terms[0]

    def _product(self) -> Formula:
        factors = self._run()
        while operator := self._take("*", "/"):
            run = self._run()
            if operator.kind == "/" and run[1:]:
                top = tree.mul(*factors)
                below, beside = top / tree.mul(*run), tree.mul(top / run[0], *run[1:])
                raise AmbiguousFormulaError(
                    f"a product after / is ambiguous: write {clipped(to_text(below))} "
                    f"or {clipped(to_text(beside))}."
                )
            factors += run if operator.kind == "*" else [tree.reciprocal(run[0])]
        return tree.mul(*factors) if factors[1:] else factors[0]

    def _run(self) -> list[Formula]:
        """The factors of 2 e m or 3rate, but neither 1 000 nor the words in 'x > 0 for all x'."""
        is_negative = self._signs()
        starts, run = [self.at], [self._power()]
        while self.words[self.at].kind in _OPENERS:
            starts.append(self.at)
            run.append(self._power())
        for at in starts if run[1:] else ():
            word, before = self.words[at], self.words[at - 1]
            is_touching = before.kind == "number" and before.start + len(before.text) == word.start
            is_word = word.kind == "name" and not is_letter(respelled(word.text))
            is_stray = is_word and not is_touching and self.words[at + 1].kind != "("
            if is_stray or (word.kind == "number" and at != starts[0]):
                raise language.missing_operator(word.text)
        return [-run[0] if is_negative else run[0], *run[1:]]

    def _signs(self) -> bool:
        """Whether the signs in front make a minus."""
        is_negative = False
        while sign := self._take("+", "-"):
            is_negative ^= sign.kind == "-"
        return is_negative

    def _power(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise language.too_deep()
        base = self._atom()
        if self._take("!"):
            base = tree.call("factorial", base)
        if self._take("power"):
            base = tree.power(base, self._exponent(base))
        self.depth -= 1
        return base

    def _exponent(self, base: Formula) -> Formula:
        sign = "-" if self._signs() else ""
        word, following = self.words[self.at], self.words[min(self.at + 1, len(self.words) - 1)]
        is_touching = following.start == word.start + len(word.text)
        if word.kind == "number" and following.kind == "name" and is_touching:
            number, name = sign + clipped(word.text), clipped(following.text)
            raise AmbiguousFormulaError(
                f"'^{number}{name}' is ambiguous: write ^({number}*{name}) or ^{number}*{name}."
            )
        if word.text == "T" and following.kind in _OPENERS and base.names:
            self.scope.doubts.append(language.TRANSPOSE)
            exponent = self.scope.variable("T", "", self._position(self._expect("name")))
        else:
            exponent = self._power()
        return -exponent if sign else exponent

    def _atom(self) -> Formula:
        word = self._expect(*_OPENERS)
        if word.kind == "number":
            return decimal_number(word.text)
        if word.kind == "(":
            inside = self._sum()
            self._expect(")")
            return inside
        name = respelled(word.text)
        if self.words[self.at].kind != "(":
            if name in RESERVED:
                raise FormulaError(
                    f"{name} is a function. Put its argument in brackets: {name}(x)."
                )
            self.scope.alone.add(name)
        elif self.scope.is_function(name) or not is_letter(name) or self._holds(","):
            return self.scope.call(name, self._arguments())
        else:
            doubt = Doubt(name, self.scope.no_function(name), self._holds("+", "-"))
            self.scope.doubts.append(doubt)
        return self.scope.variable(name, variants_in(word.text), self._position(word))

    def _holds(self, *kinds: str) -> bool:
        """Whether the bracket ahead holds such a word, directly and not at its start."""
        at, end = self.at + 1, self.closers[self.at]
        while (at := self.closers.get(at, at) + 1) < end:
            if self.words[at].kind in kinds:
                return True
        return False

    def _arguments(self) -> list[Formula]:
        self._expect("(")
        arguments = [self._sum()]
        while self._expect(",", ")").kind == ",":
            arguments.append(self._sum())
        return arguments
