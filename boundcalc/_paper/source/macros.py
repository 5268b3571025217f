"""A macro, and the ways of writing down its parameters."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Literal, NamedTuple

from boundcalc._formula.source import Token
from boundcalc._paper.source.stream import Stream, UnfinishedError, singles

NO_VALUE, TRUE, FALSE = "-NoValue-", r"\BooleanTrue", r"\BooleanFalse"


class Parameter(NamedTuple):
    """`marks` are the brackets, the flag, the script sign or the delimiter, as the kind needs."""

    kind: Literal["required", "optional", "flag", "script", "delimited", "prefix"]
    marks: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)
    is_numbered: bool = True


REQUIRED = Parameter("required")
OPTIONAL = Parameter("optional", ("[", "]"))
STAR = Parameter("flag", ("*",))
BODY = Parameter("delimited", ("body",))
"""What stands between an environment's \\begin and \\end."""


class Macro(NamedTuple):
    """In `body`, a number stands for that argument, counted from 0."""

    parameters: tuple[Parameter, ...]
    body: tuple[str | int, ...]

    def arguments(self, use: Token, stream: Stream) -> list[Sequence[Token]]:
        found = [(_argument(p, use, stream), p.is_numbered) for p in self.parameters]
        return [argument for argument, is_numbered in found if is_numbered]

    def filled(self, use: Token, arguments: Sequence[Sequence[Token]]) -> list[Token]:
        """The body takes the place of its use, and an argument keeps its own."""
        tokens: list[Token] = []
        for piece in self.body:
            if isinstance(piece, str):
                tokens.append(Token(piece, use.file, use.line))
            elif piece < len(arguments):
                tokens += arguments[piece]
        return tokens


def _argument(parameter: Parameter, use: Token, stream: Stream) -> Sequence[Token]:
    kind, marks, default, _ = parameter
    found = None
    match kind:
        case "required":
            return stream.argument()
        case "delimited":
            return stream.until(marks)
        case "prefix":
            if not all(stream.accept(mark) for mark in marks if not mark.isspace()):
                raise UnfinishedError
        case "flag":
            default = (TRUE if stream.accept(marks[0]) else FALSE,)
        case "script":
            found = stream.argument() if stream.accept(marks[0]) else None
        case "optional":
            found = stream.optional(*marks)
    return placed(default, use) if found is None else found


def placed(texts: Iterable[str], use: Token) -> list[Token]:
    return [Token(text, use.file, use.line) for text in texts]


def body_of(tokens: Iterable[Token]) -> tuple[str | int, ...]:
    def piece(text: str) -> str | int:
        if text.startswith("##"):
            return text[text.count("#") // 2 :]
        return int(text[1]) - 1 if text[0] == "#" and len(text) == 2 else text

    return tuple(piece(token.text) for token in tokens)


def latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    r"""[2][default], as after \newcommand."""
    count = "".join(singles(stream.optional() or [])).strip() or "0"
    if count not in ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]:
        raise UnfinishedError
    parameters = [REQUIRED] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = OPTIONAL._replace(default=tuple(token.text for token in default))
    return tuple(parameters)


def _groups(stream: Stream) -> list[tuple[str, ...]]:
    """{{a}{b}}."""
    found = []
    if not stream.accept("{"):
        raise UnfinishedError
    while not stream.accept("}"):
        found.append(tuple(singles(stream.argument())))
    return found


def several_optional(stream: Stream) -> tuple[Parameter, ...]:
    r"""[3][1=a,3=b] as after \newcommandx, or [3][a][b] as after \newcommandtwoopt."""
    parameters = list(latex_parameters(stream))
    if (second := stream.optional()) is not None and len(parameters) > 1:
        parameters[1] = OPTIONAL._replace(default=tuple(singles(second)))
    elif parameters and parameters[0] != REQUIRED:
        listing, parameters[0] = "".join(parameters[0].default), REQUIRED
        for place, text in re.findall(r"(?:^|,)\s*(\d)\s*=?((?:\{.*?\}|[^,])*)", listing):
            default = tuple(re.findall(r"\\[a-zA-Z]+|\\?\S", text))
            parameters[int(place) - 1 : int(place)] = [OPTIONAL._replace(default=default)]
    return tuple(parameters)


def tex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    r"""(#1,#2), as after \def."""
    delimiters: list[list[str]] = [[]]
    while stream.peek() != "{":
        text = stream.single().text
        if text == "}":
            raise UnfinishedError
        if text[0] == "#":
            delimiters.append([])
        else:
            delimiters[-1].append(text)
    prefix, *rest = map(tuple, delimiters)
    lead = [Parameter("prefix", prefix, is_numbered=False)] if prefix else []
    return (*lead, *(Parameter("delimited", marks) if marks else REQUIRED for marks in rest))


def document_parameters(stream: Stream) -> Iterator[Parameter]:
    r"""{s O{default} m}, as after \NewDocumentCommand."""

    def texts() -> tuple[str, ...]:
        return tuple(singles(stream.argument()))

    if not stream.accept("{"):
        raise UnfinishedError
    while not stream.accept("}"):
        letter = "".join(texts())
        match letter.lower():
            case "m":
                yield REQUIRED
            case "s" | "t":
                yield STAR if letter == "s" else Parameter("flag", texts())
            case "o" | "g" | "d" | "r":
                marks = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower()) or texts() + texts()
                if len(marks) != 2:
                    raise UnfinishedError
                yield Parameter("optional", marks, texts() if letter.isupper() else (NO_VALUE,))
            case "e":
                signs = [sign for sign in texts() if sign.strip()]
                defaults = _groups(stream) if letter == "E" else []
                for sign, default in zip(signs, chain(defaults, repeat((NO_VALUE,))), strict=False):
                    yield Parameter("script", (sign,), default)
            case "b":
                yield BODY
            case "+" | "!":
                pass
            case _:
                raise UnfinishedError
