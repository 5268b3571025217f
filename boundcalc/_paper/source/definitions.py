"""The commands that define commands and environments."""

import re
from collections.abc import Sequence
from string import ascii_letters

from boundcalc._formula.source import Token
from boundcalc._paper.source import macros
from boundcalc._paper.source.lexer import is_command
from boundcalc._paper.source.macros import OPTIONAL, STAR, Macro, Parameter, body_of, placed
from boundcalc._paper.source.state import Meaning, Primitive, State
from boundcalc._paper.source.stream import UnfinishedError, singles, text_of

EXPL3 = r"\in@expl"

# Classes restyle these, but their sense stays, and the reader of links goes by their names.
_KEPT = re.compile(
    r"\\(part|chapter|(sub)*(section|paragraph)|label|(eq|auto|page|[cC])?ref|cite[pt]?|item|par|\\"
    r"|caption|footnote|begin|end|input|include|left|right|frac|sqrt|sum|prod|int|tag|text|qed"
    r"|title|author|maketitle|appendix)"
)
_KEPT_ENVIRONMENT = re.compile(
    r"(?i).*(proof|theorem|lemma).*|(document|equation|align|eqnarray|gather|multline|split|cases"
    r"|array|aligned|pf|prf|corollary|proposition|definition|remark|example|assumption|claim"
    r"|abstract|itemize|enumerate|description|figure|table|thebibliography)\*?"
)
# A macro that draws with boxes is one symbol or accent, and its name says more than its body.
_DRAWING = re.compile(
    r"\\((set|s|save|rotate|reflect)box|math(palette|accent|char)|(oo|h|i)align|futurelet|catcode"
    r"|afterassignment|tikz|stackon|stretchto|joinrel)"
)
_SIZE = (STAR._replace(is_numbered=False), OPTIONAL._replace(is_numbered=False))


def define(state: State, name: str, meaning: Meaning) -> None:
    if _KEPT.fullmatch(name):
        state.is_global = False
        return
    is_opaque = isinstance(meaning, Macro) and (
        state.meaning(EXPL3) == "1" or any(map(_DRAWING.fullmatch, map(str, meaning.body)))
    )
    state.assign(name, name if is_opaque else meaning)


def is_defined(state: State, name: str) -> bool:
    return state.meaning(name) not in (name, r"\relax", r"\undefined", r"\@undefined")


def _command(state: State) -> str:
    state.accept("*")
    tokens = [token for token in state.argument() if token.text.strip()]
    if len(tokens) != 1 or not is_command(tokens[0].text):
        raise UnfinishedError
    return tokens[0].text


def _def(state: State, use: Token) -> None:
    name, parameters, body = _command(state), macros.tex_parameters(state), state.argument()
    if use.text in (r"\edef", r"\xdef"):
        body = state.expanded(body)
        if any(token.text == name for token in body):
            # It builds on a meaning that is not known here.
            return define(state, name, name)
    state.is_global |= use.text in (r"\gdef", r"\xdef")
    return define(state, name, Macro(parameters, body_of(body)))


def _global(state: State, use: Token) -> None:
    state.expand_next()
    state.is_global = isinstance(state.meaning(state.peek()), Primitive)


def _let(state: State, use: Token) -> None:
    name = _command(state)
    state.accept("=")
    state.skip_spaces()
    define(state, name, state.meaning(state.single().text))


def _copy(state: State, use: Token) -> None:
    define(state, _command(state), state.meaning(_command(state)))


def _new_command(state: State, use: Token) -> None:
    name = _command(state)
    is_xparse = use.text.endswith("DocumentCommand")
    parameters = macros.document_parameters(state) if is_xparse else macros.latex_parameters(state)
    macro = Macro(tuple(parameters), body_of(state.argument()))
    if not (use.text.lower().startswith(r"\provide") and is_defined(state, name)):
        define(state, name, macro)


def _operator(state: State, use: Token) -> None:
    name = _command(state)
    define(state, name, Macro((), (r"\operatorname", "{", *body_of(state.argument()), "}")))


def _paired_delimiter(state: State, use: Token) -> None:
    name, has_body, has_more = _command(state), "DelimiterX" in use.text, use.text.endswith("PP")
    parameters = macros.latex_parameters(state) if has_body else (macros.REQUIRED,)

    def part(is_present: bool = True) -> tuple[str | int, ...]:
        return body_of(state.argument()) if is_present else ()

    before, left, right, after = part(has_more), part() or ".", part() or ".", part(has_more)
    inside = part() if has_body else (0,)
    body = (r"\begingroup", *before, r"\left", *left, *inside, r"\right", *right, *after)
    define(state, name, Macro((*_SIZE, *parameters), (*body, r"\endgroup")))


def _new_environment(state: State, use: Token) -> None:
    state.accept("*")
    name, is_xparse = state.name(), use.text.endswith("DocumentEnvironment")
    parameters: Sequence[Parameter] = (
        [*macros.document_parameters(state)] if is_xparse else macros.latex_parameters(state)
    )
    opening = body_of(state.argument())
    if use.text.endswith("Environ"):
        cut = opening.index(r"\BODY") if r"\BODY" in opening else None
        if cut is None:
            return state.assign(f"hidden {name}", name)
        opening, closing = opening[:cut], opening[cut + 1 :]
    else:
        closing = body_of(state.argument())
    if not _KEPT_ENVIRONMENT.fullmatch(name):
        state.assign(f"begin {name}", Macro(tuple(parameters), opening))
        state.assign(f"end {name}", Macro((), closing))
    return None


def _hide_environment(state: State, use: Token) -> None:
    name = state.name()
    state.assign(f"hidden {name}", name)


def _new_theorem(state: State, use: Token) -> None:
    """The environment goes by its title from here on: thm becomes theorem."""
    state.accept("*")
    options, name = text_of(state.optional()), state.name()
    state.optional()
    if use.text == r"\declaretheorem":
        named = re.search(r"\b(?:name|title)\s*=\W*(\w+)", options + text_of(state.optional()))
        title = named[1] if named else name
    else:
        title = state.name()
    if words := re.findall(r"(?<![\\\w])\w+", title):
        state.assign(f"title {name}", words[-1].lower())


def _new_switch(state: State, use: Token) -> None:
    name = _command(state)
    state.assign(name, state.meaning(r"\iffalse"))
    for value in ("true", "false"):
        state.assign(f"\\{name[3:]}{value}", Macro((), (r"\let", name, rf"\if{value}")))


def _items(tokens: Sequence[Token]) -> list[str]:
    """A list of words, in which A,...,Z is every letter between."""
    items = [item.strip() for item in text_of(tokens).split(",")]
    if len(items) == 3 and items[1] == "..." and {items[0], items[2]} <= set(ascii_letters):
        return list(map(chr, range(ord(items[0]), ord(items[2]) + 1)))
    if not all(item.isalnum() for item in items):
        raise UnfinishedError
    return items


def _loop(state: State, use: Token) -> list[Token]:
    """Preambles define whole alphabets by a loop."""
    name = _command(state)
    if not all(map(state.accept, "in" if use.text == r"\foreach" else ":=")):
        raise UnfinishedError
    listing = state.expanded(state.argument() if use.text == r"\foreach" else state.until([r"\do"]))
    items = "".join(singles(listing)).replace(" ", "") if use.text == r"\@tfor" else _items(listing)
    body, tokens = state.argument(), []
    for item in items:
        state.spend(len(body))
        tokens += [*placed([r"\def", name, "{", item, "}"], use), *body]
    return [*tokens, *placed([r"\let", name, name + "@"], use)]


def _for_each_item(state: State, use: Token) -> list[Token]:
    handler = state.argument()
    return [
        t for item in _items(state.argument()) for t in [*handler, *placed(["{", item, "}"], use)]
    ]


_VERBS = ("New", "Renew", "Provide", "Declare")
DEFINITIONS = {
    rf"\{name}": Primitive(act)
    for act, names in (
        (_def, ["def", "gdef", "edef", "xdef"]),
        (_global, ["global"]),
        (_let, ["let"]),
        (_copy, ["LetLtxMacro", *(f"{verb}CommandCopy" for verb in _VERBS)]),
        (_new_command, ["newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"]),
        (_new_command, ["newrobustcmd", "renewrobustcmd", "providerobustcmd"]),
        (
            _new_command,
            [f"{v}{kind}DocumentCommand" for v in _VERBS for kind in ("", "Expandable")],
        ),
        (_operator, ["DeclareMathOperator"]),
        (_paired_delimiter, [f"DeclarePairedDelimiter{end}" for end in ("", "X", "XPP")]),
        (_new_environment, ["newenvironment", "renewenvironment", "NewEnviron", "RenewEnviron"]),
        (_new_environment, [f"{verb}DocumentEnvironment" for verb in _VERBS]),
        (_hide_environment, ["excludecomment", "excludeversion"]),
        (_new_theorem, ["newtheorem", "spnewtheorem", "declaretheorem", "newtcbtheorem"]),
        (_new_theorem, ["newmdtheoremenv"]),
        (_new_switch, ["newif"]),
        (_loop, ["foreach", "@for", "@tfor"]),
        (_for_each_item, ["forcsvlist"]),
    )
    for name in names
}
