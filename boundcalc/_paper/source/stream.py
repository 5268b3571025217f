"""The tokens that are still to be read, and the ways in which TeX takes arguments from them."""

from collections.abc import Iterable, Sequence

from boundcalc._formula.source import Token
from boundcalc._paper.source.lexer import is_answer

END_OF_FILE = "\\end of file"
"""No argument reaches past this mark, so a missing brace costs one file at most."""

_WHOLE = "\\#%"


class UnfinishedError(Exception):
    """What a command needs is not there. The command is then left as it stands."""


class Stream:
    """`taken` is what has been read for the command at hand, so that it can be put back."""

    def __init__(self) -> None:
        self.stack: list[Token] = []
        self.taken: list[Token] = []

    def push(self, tokens: Sequence[Token]) -> None:
        self.stack += reversed(tokens)

    def run(self) -> Token:
        """The next token, which may be a run of text."""
        if self.stack[-1].text == END_OF_FILE:
            raise UnfinishedError
        self.taken.append(self.stack.pop())
        return self.taken[-1]

    def peek(self) -> str:
        """The next command or single character."""
        text = self.stack[-1].text
        return text if text[0] in _WHOLE else text[0]

    def single(self) -> Token:
        token, first = self.stack[-1], self.peek()
        if first != token.text:
            self.stack[-1:] = [token._replace(text=token.text[1:]), token._replace(text=first)]
        return self.run()

    def skip_spaces(self) -> None:
        while self.peek().isspace() or is_answer(self.peek()):
            self.single()

    def accept(self, text: str) -> bool:
        """Take `text` if it comes next, spaces aside. Otherwise take nothing."""
        start = len(self.taken)
        self.skip_spaces()
        if self.peek() == text:
            self.single()
            return True
        self.put_back(start)
        return False

    def put_back(self, start: int = 0) -> None:
        self.push(self.taken[start:])
        del self.taken[start:]

    def argument(self) -> list[Token]:
        self.skip_spaces()
        if self.peek() == "}":
            raise UnfinishedError
        first = self.single()
        return self._group() if first.text == "{" else [first]

    def _group(self) -> list[Token]:
        start, depth = len(self.taken), 1
        while depth:
            text = self.run().text
            depth += (text == "{") - (text == "}")
        return self.taken[start:-1]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if not self.accept(opening):
            return None
        return self._group() if opening == "{" else self.until([closing], opening)

    def until(self, delimiter: Sequence[str], nesting: str = "") -> list[Token]:
        """What comes before the delimiter, without the braces round a lone group."""
        start, size, depth, pieces = len(self.taken), len(delimiter), 0, 0
        recent: list[str] = []
        while recent != list(delimiter) or depth >= 0:
            text = self.single().text
            if text == "}":
                raise UnfinishedError
            if text == "{":
                self._group()
            recent, pieces = [*recent, text][-size:], pieces + 1
            depth += (text == nesting and text != delimiter[0]) - (recent == list(delimiter))
        found = self.taken[start:-size]
        return found[1:-1] if pieces == size + 1 and found[0].text == "{" else found

    def environment_body(self, name: str) -> list[Token]:
        """Up to the environment's end, which is taken too."""
        start, depth = len(self.taken), 1
        while depth:
            end, text = len(self.taken), self.run().text
            if text in (r"\begin", r"\end") and text_of(self.argument()) == name:
                depth += 1 if text == r"\begin" else -1
        return self.taken[start:end]


def text_of(tokens: Iterable[Token] | None) -> str:
    return "".join(token.text for token in tokens or () if not is_answer(token.text)).strip()


def singles(tokens: Iterable[Token]) -> list[str]:
    return [text for t in tokens for text in ([t.text] if t.text[0] in _WHOLE else t.text)]
