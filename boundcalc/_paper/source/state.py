"""What commands mean at this point of a document, and the expansion of one command."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from boundcalc._formula.source import Token
from boundcalc._paper.source.lexer import is_answer
from boundcalc._paper.source.macros import Macro
from boundcalc._paper.source.stream import END_OF_FILE, Stream, UnfinishedError, text_of
from boundcalc.errors import LimitError

MAX_TOKENS_FROM_ONE_USE = 500_000
MAX_TOKENS = 10_000_000
MODE = "mode"
"""Held with the meanings, since it too ends with its group. It is $, $$, or nothing in text."""

_COST_OF_A_COMMAND = 10
_FENCE = Token(END_OF_FILE, "", 0)


class Primitive(NamedTuple):
    """A command that Python carries out. Its result is read next."""

    act: Callable[["State", Token], Sequence[Token] | None]
    is_expandable: bool = False
    is_conditional: bool = False


Meaning = Macro | Primitive | str
"""A string is a command or character that is final, and is left to the formula reader."""


class RunawayError(Exception):
    """One use of a macro has gone past the limit."""


class State(Stream):
    def __init__(self, meanings: dict[str, Meaning]) -> None:
        super().__init__()
        self.meanings = meanings
        self.output: list[Token] = []
        self.in_body = False
        self.is_global = False
        self.work = self.work_allowed = 0
        self._groups: list[dict[str, Meaning | None]] = []

    def meaning(self, text: str) -> Meaning:
        return self.meanings.get(text, text)

    def assign(self, name: str, meaning: Meaning) -> None:
        if self.is_global:
            for saved in self._groups:
                saved.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, self.meanings.get(name))
        self.meanings[name], self.is_global = meaning, False

    def open_group(self) -> None:
        self._groups.append({})

    def close_group(self) -> None:
        for name, meaning in self._groups.pop().items() if self._groups else ():
            if meaning is None:
                self.meanings.pop(name, None)
            else:
                self.meanings[name] = meaning

    @property
    def in_maths(self) -> bool:
        return bool(self.meanings.get(MODE))

    def carry_out(self, use: Token, meaning: Macro | Primitive) -> bool:
        """False, with nothing read, if the command's arguments are not there."""
        outer, self.taken = self.taken, []
        try:
            if isinstance(meaning, Macro):
                tokens: Sequence[Token] = meaning.filled(use, meaning.arguments(use, self))
            else:
                tokens = meaning.act(self, use) or ()
        except UnfinishedError:
            self.spend(len(self.taken))
            self.put_back()
            return False
        finally:
            taken, self.taken = self.taken, outer
        self.push(tokens)
        if isinstance(meaning, Macro) and taken:
            # A comment between two arguments is no part of either, and must not be lost.
            self.output += (t for t in taken if is_answer(t.text) and t not in tokens)
        self.spend(len(tokens) + _COST_OF_A_COMMAND)
        return True

    def spend(self, tokens: int) -> None:
        self.work += tokens
        if self.work > MAX_TOKENS:
            raise LimitError(f"the paper expands past the limit of {MAX_TOKENS:,} TeX tokens.")
        if self.work > self.work_allowed:
            raise RunawayError

    def expand_once(self) -> bool:
        """Expand the next token, if it can be."""
        meaning = self.meaning(self.stack[-1].text)
        if isinstance(meaning, str) or (
            isinstance(meaning, Primitive) and not meaning.is_expandable
        ):
            return False
        use = self.stack.pop()
        if not (is_done := self.carry_out(use, meaning)):
            self.stack.append(use)
        return is_done

    def expand_next(self) -> str:
        while self.expand_once():
            pass
        return self.peek()

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        r"""As \edef would leave them."""
        self.push([*tokens, _FENCE])
        result: list[Token] = []
        outer, self.taken = self.taken, []
        try:
            while self.expand_next() != END_OF_FILE:
                token = self.run()
                is_shield = token.text in (r"\noexpand", r"\unexpanded", r"\protect")
                result += self.argument() if is_shield else [token]
        finally:
            self.taken = outer
            while self.stack.pop() is not _FENCE:
                pass
        return result

    def name(self) -> str:
        """An argument that names a file, an environment or a switch."""
        return text_of(self.expanded(self.argument()))
