"""Conditionals, and the commands that steer expansion.

A test that only TeX could decide leaves its own name in the text. A formula that holds it is then
not read as if the branch were known.
"""

import operator
import re
from collections.abc import Callable, Sequence

from boundcalc._formula.source import Token
from boundcalc._paper.source.definitions import is_defined
from boundcalc._paper.source.lexer import is_command
from boundcalc._paper.source.macros import NO_VALUE, TRUE, Macro, placed
from boundcalc._paper.source.state import Meaning, Primitive, State
from boundcalc._paper.source.stream import END_OF_FILE, UnfinishedError, text_of

Test = Callable[[State], bool | None]

_NO_SWITCH = re.compile(
    r"\\if(f$|(cs|un)?def(?!ined)|cs(?!name)|str|num[a-z]|dim[a-z]|inlist|bool)"
)
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def is_foreign_conditional(text: str, following: str) -> bool:
    """A switch of a package that is not at hand. One that takes braces has no \\fi."""
    return text.startswith(r"\if") and following != "{" and not _NO_SWITCH.match(text)


def _skip(state: State, *stops: str) -> str:
    r"""Without a \fi in the file it was no conditional, and nothing is skipped."""
    depth, place = 0, len(state.stack)
    while (text := state.stack[place := place - 1].text) != END_OF_FILE:
        meaning = state.meaning(text)
        if isinstance(meaning, Primitive):
            depth += meaning.is_conditional
        elif isinstance(meaning, str):
            depth += is_foreign_conditional(meaning, state.stack[place - 1].text)
        if meaning is _BRANCH_ENDS[r"\fi"]:
            text = r"\fi"
        if depth == 0 and (text in stops or text == r"\fi"):
            del state.stack[place:]
            return text
        depth -= text == r"\fi"
    state.work += (len(state.stack) - place) // 10
    return r"\fi"


def _conditional(test: Test) -> Primitive:
    def act(state: State, use: Token) -> None:
        is_negated = bool(state.output) and state.output[-1].text == r"\unless"
        del state.output[len(state.output) - is_negated :]
        holds = test(state)
        holds = holds if holds is None else holds != is_negated
        if holds is None:
            state.output.append(use)
        # In doubt, a preamble goes without the option, and a text is read rather than lost.
        if not (state.in_body if holds is None else holds):
            _skip(state, r"\else")

    return Primitive(act, is_expandable=True, is_conditional=True)


UNDECIDED = _conditional(lambda state: None)


def _number(state: State) -> int | None:
    digits = ""
    while len(text := state.expand_next()) == 1 and len(digits) < 12:
        if not (text in "0123456789" or (text in " -" and not digits)):
            break
        digits += state.single().text.strip()
    return int(digits) if digits.strip("-") else None


def _compare_numbers(state: State) -> bool | None:
    left = _number(state)
    sign = next((sign for sign in _COMPARISONS if left is not None and state.accept(sign)), None)
    right = _number(state) if sign else None
    return None if left is None or right is None or not sign else _COMPARISONS[sign](left, right)


def _same_meaning(state: State) -> bool:
    def meaning() -> Meaning | tuple[object, str]:
        found = state.meaning(state.single().text)
        if isinstance(found, Macro):
            return found.parameters, "".join(map(str, found.body))
        return r"\undefined" if found == r"\@undefined" else found

    one, other = meaning(), meaning()
    is_unknown = all(isinstance(m, str) and is_command(m) for m in (one, other))
    return one == other or (is_unknown and bool({one, other} & {r"\undefined", r"\relax"}))


def _same_character(state: State) -> bool:
    return _character(state) == _character(state)


def _same_category(state: State) -> bool:
    one, other = ("a" if c.isalpha() else c in "\\{}$" and c for c in map(_character, [state] * 2))
    return one == other


def _character(state: State) -> str:
    if state.expand_next() == r"\noexpand":
        state.single()
    return state.single().text[0]


def _case(state: State, use: Token) -> None:
    number = _number(state)
    if number is None:
        state.output.append(use)
    remaining = number or 0
    while remaining and _skip(state, r"\or", r"\else") == r"\or":
        remaining -= 1


def _end_branch(state: State, use: Token) -> None:
    _skip(state)


def _chooser(test: Test, branches: str = "TF") -> Primitive:
    """A test whose branches are arguments."""

    def act(state: State, use: Token) -> Sequence[Token]:
        holds = test(state)
        given = {letter: state.argument() for letter in branches}
        if holds is None:
            state.output.append(use)
        return given.get("T" if (state.in_body if holds is None else holds) else "F", [])

    return Primitive(act, is_expandable=True)


def _if_next(state: State, use: Token) -> Sequence[Token]:
    wanted = "*" if use.text == r"\@ifstar" else text_of(state.argument())
    yes, no = state.argument(), state.argument()
    if use.text == r"\@ifstar":
        return yes if state.accept("*") else no
    state.skip_spaces()
    return yes if state.peek() == state.meaning(wanted) else no


def _ifthen_test(state: State) -> bool | None:
    test = text_of(state.expanded(state.argument()))
    negation = re.fullmatch(r"(?:(\\not|\\NOT)\s*)?(.*)", test, re.DOTALL)
    assert negation
    holds, test = None, negation[2]
    if found := re.fullmatch(r"\\equal\{([^{}]*|.*)\}\s*\{([^{}]*)\}|\\isempty\{(.*)\}", test):
        holds = (found[1] or found[3] or "") == (found[2] or "")
    elif found := re.fullmatch(r"\\boolean\{(\w+)\}", test):
        holds = _switch(state, found[1])
    elif found := re.fullmatch(r"(-?\d{1,12})\s*([<=>])\s*(-?\d{1,12})", test):
        holds = _COMPARISONS[found[2]](int(found[1]), int(found[3]))
    if holds is None or re.search(r"\\(and|or|AND|OR)\b", test):
        return None
    return holds != bool(negation[1])


def _switch(state: State, name: str) -> bool | None:
    meaning = state.meaning(rf"\if{name}")
    return {id(_TRUE): True, id(_FALSE): False}.get(id(meaning))


def _command_name(state: State, use: Token) -> list[Token]:
    name = ""
    while state.expand_next() != r"\endcsname":
        name += state.run().text
        if len(name) > 200:
            raise UnfinishedError
    state.run()
    return placed(["\\" + name], use)


def _expand_after(state: State, use: Token) -> list[Token]:
    first = state.single()
    state.expand_once()
    return [first]


def _as_characters(state: State, use: Token) -> list[Token]:
    text = re.sub(r"[\\{}$#%]", "/", text_of(state.argument()))
    return placed([text] if text else [], use)


_TRUE, _FALSE = _conditional(lambda state: True), _conditional(lambda state: False)
_BRANCH_ENDS = {
    **dict.fromkeys([r"\else", r"\or"], Primitive(_end_branch, is_expandable=True)),
    **dict.fromkeys([r"\fi", r"\repeat"], Primitive(lambda *_: None, is_expandable=True)),
}
_CHOOSERS: dict[str, Test] = {
    "ifthenelse": _ifthen_test,
    "ifbool": lambda state: _switch(state, state.name()),
    "ifblank": lambda state: not text_of(state.argument()),
    "ifstrequal": lambda state: text_of(state.argument()) == text_of(state.argument()),
    "ifdef": lambda state: is_defined(state, text_of(state.argument())),
    "@ifundefined": lambda state: not is_defined(state, "\\" + state.name()),
    "@ifpackageloaded": lambda state: is_defined(state, f"loaded {state.name()}"),
}
_XPARSE: dict[str, Test] = {
    "IfBoolean": lambda state: text_of(state.argument()) == TRUE,
    "IfNoValue": lambda state: text_of(state.argument()) == NO_VALUE,
    "IfValue": lambda state: text_of(state.argument()) != NO_VALUE,
    "IfBlank": lambda state: not text_of(state.argument()),
}
CONDITIONALS = {
    r"\iftrue": _TRUE,
    r"\iffalse": _FALSE,
    r"\if": _conditional(_same_character),
    r"\ifcat": _conditional(_same_category),
    r"\ifx": _conditional(_same_meaning),
    r"\ifnum": _conditional(_compare_numbers),
    r"\ifmmode": _conditional(lambda state: state.in_maths),
    r"\ifdefined": _conditional(lambda state: is_defined(state, state.single().text)),
    r"\ifcsname": _conditional(
        lambda state: is_defined(
            state, "\\" + text_of(state.expanded(state.until([r"\endcsname"])))
        )
    ),
    r"\ifcase": Primitive(_case, is_expandable=True, is_conditional=True),
    **_BRANCH_ENDS,
    **dict.fromkeys([r"\@ifstar", r"\@ifnextchar"], Primitive(_if_next)),
    **{rf"\{name}": _chooser(test) for name, test in _CHOOSERS.items()},
    **{
        rf"\{n}{end}": _chooser(test, end)
        for n, test in _XPARSE.items()
        for end in ("TF", "T", "F")
    },
    r"\csname": Primitive(_command_name, is_expandable=True),
    r"\expandafter": Primitive(_expand_after, is_expandable=True),
    **dict.fromkeys([r"\detokenize", r"\string"], Primitive(_as_characters, is_expandable=True)),
}
