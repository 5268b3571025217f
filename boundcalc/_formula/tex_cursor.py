"""A place in a list of tokens, and what can be seen from it."""

from boundcalc._formula import tex_vocabulary as vocabulary
from boundcalc._formula.tex_tokens import Token, tokens_of
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError


def partners(tokens: list[Token]) -> dict[int, int]:
    """For the position of each opening bracket, that of the bracket which closes it."""
    closing, opened = {}, []
    for position, token in enumerate(tokens):
        if token.kind in vocabulary.BRACKETS:
            opened.append(position)
        elif opened and token.kind in vocabulary.BRACKETS.values():
            closing[opened.pop()] = position
    return closing


def comma_in_number() -> FormulaError:
    return FormulaError("write numbers without commas, as in 1000000 or 0.05.")


class Cursor:
    """The tokens that are still to be read."""

    def __init__(self, tokens: list[Token], source: str, is_latex: bool) -> None:
        self._stack = [Token("end", ""), *reversed(tokens)]
        # Counted from the end, so that splitting a number at the front moves no bracket.
        last = len(tokens)
        self._partners = {last - start: last - end for start, end in partners(tokens).items()}
        self._source = source
        self.is_latex = is_latex

    def peek(self, ahead: int = 0) -> Token:
        return self._stack[max(len(self._stack) - 1 - ahead, 0)]

    def at(self, *kinds: str) -> bool:
        return self._stack[-1].kind in kinds

    def sees(self, *kinds: str) -> bool:
        """Whether the next tokens are of these kinds, in this order."""
        return all(self.peek(ahead).kind == kind for ahead, kind in enumerate(kinds))

    def bracket(self, ahead: int = 0) -> tuple[list[str], str]:
        """The kinds of token directly inside the bracket that opens there, and the kind after."""
        place = len(self._stack) - 1 - ahead
        end = self._partners.get(place, 1)
        inside = []
        place -= 1
        while place > end:
            inside.append(self._stack[place].kind)
            place = self._partners.get(place, place) - 1
        return inside, self._stack[end - 1].kind

    def take(self) -> Token:
        if self.at("end"):
            raise self.unexpected()
        return self._stack.pop()

    def skip(self, *kinds: str) -> bool:
        """Pass over the next tokens if they are of these kinds, in this order."""
        if not self.sees(*kinds):
            return False
        del self._stack[-len(kinds) :]
        return True

    def expect(self, kind: str) -> Token:
        if not self.at(kind):
            raise self.unexpected(kind)
        return self.take()

    def take_digit(self, command: str, is_last: bool = True) -> str:
        r"""An argument without braces is one digit in TeX, as in \frac12."""
        number = self.take().text
        if not self.is_latex:
            return number
        digit, rest = number[0], number[1:].removesuffix(".")
        if digit == "." or (is_last and rest and rest[0] not in "eE"):
            whole = clipped(number, 20)
            raise AmbiguousFormulaError(
                f"'{command}{whole}' is ambiguous, as TeX takes one digit: "
                f"write {command}{{{whole}}} or {command}{{{digit}}} \\cdot {whole[1:]}."
            )
        self._stack += reversed(list(tokens_of(rest, is_latex=True)))
        return digit

    def unexpected(self, wanted: str = "") -> FormulaError:
        token, source = self.peek(), clipped(self._source)
        if token.kind in (r"\|", r"\infty"):
            return vocabulary.unsupported(token.kind)
        if token.kind == "end":
            missing = f"'{wanted}'" if wanted else "something"
            return FormulaError(f"'{source}' ends too early: {missing} is missing.")
        if token.kind == "," and self.peek(1).kind == "}":
            return comma_in_number()
        instead = f" where '{wanted}' should be" if wanted else ""
        found = clipped(token.text, 20)
        return FormulaError(f"cannot read '{source}': unexpected '{found}'{instead}.")
