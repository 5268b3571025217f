"""The commands that define commands and environments."""

import re
from collections.abc import Sequence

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
    r"|title|author|maketitle|appendix|[gex]?def|let|(re)?newcommand|usepackage)"
)
_KEPT_ENVIRONMENT = re.compile(
    r"(?i).*(proof|theorem|lemma).*|(document|equation|align|eqnarray|gather|multline|split|cases"
    r"|array|aligned|pf|prf|corollary|proposition|definition|remark|example|assumption|claim"
    r"|abstract|itemize|enumerate|description|figure|table|thebibliography)\*?"
)
# A macro that draws with boxes is one symbol or accent, and its name says more than its body.
_DRAWING = re.compile(
    r"\\((set|s|save|rotate|reflect)box|math(palette|accent|char)|(oo|h|i)align|futurelet|catcode"
    r"|afterassignment|tikz|stackon|stretchto|joinrel|lineskiplimit)"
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
    if use.text.endswith("DocumentCommand"):
        parameters = tuple(macros.document_parameters(state))
    elif use.text.endswith(("commandx", "twoopt")):
        parameters = macros.several_optional(state)
    else:
        parameters = macros.latex_parameters(state)
    macro = Macro(parameters, body_of(state.argument()))
    if not (use.text.lower().startswith(r"\provide") and is_defined(state, name)):
        define(state, name, macro)


def _with_suffix(state: State, use: Token) -> list[Token]:
    r"""\WithSuffix\newcommand\f* gives \f a second meaning, before a star."""
    definer, name, suffix = _command(state), _command(state), state.single().text
    plain, suffixed = f"{name}@plain{suffix}", f"{name}@{suffix}"
    state.assign(plain, state.meaning(name))
    chosen = (r"\@firstoftwo", "{", suffixed, "}")
    define(state, name, Macro((), (r"\@ifnextchar", suffix, "{", *chosen, "}", "{", plain, "}")))
    return placed([definer, suffixed], use)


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
    is_environ = use.text.endswith("Environ")
    closing = () if is_environ else body_of(state.argument())
    if is_environ or macros.BODY in parameters:
        parameters = [parameter for parameter in parameters if parameter != macros.BODY]
        body = r"\BODY" if is_environ else len(parameters)
        if body not in opening:
            return state.assign(f"hidden {name}", name)
        cut = opening.index(body)
        opening, closing = opening[:cut], (*opening[cut + 1 :], *closing)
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
        for each in [name, f"{name}rep"] if use.text.endswith("rep") else [name]:
            state.assign(f"title {each}", words[-1].lower())


def _new_switch(state: State, use: Token) -> None:
    name = _command(state)
    state.assign(name, state.meaning(r"\iffalse"))
    for value in ("true", "false"):
        state.assign(f"\\{name[3:]}{value}", Macro((), (r"\let", name, rf"\if{value}")))


def _items(tokens: Sequence[Token]) -> list[str]:
    """A list of words, in which A,...,Z is every letter between."""

    def between(ends: re.Match[str]) -> str:
        return ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1)))

    listing = "".join(text_of(tokens).split())
    items = re.sub(r"\b([a-zA-Z]),\.\.\.,([a-zA-Z])\b", between, listing).split(",")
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
_OTHER_COMMANDS = ("commandx", "commandtwoopt", "mathcommand")
DEFINITIONS = {
    rf"\{name}": Primitive(act)
    for act, names in (
        (_def, ["def", "gdef", "edef", "xdef"]),
        (_global, ["global"]),
        (_let, ["let"]),
        (_copy, ["LetLtxMacro", *(f"{verb}CommandCopy" for verb in _VERBS)]),
        (_new_command, ["newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"]),
        (_new_command, ["newrobustcmd", "renewrobustcmd", "providerobustcmd"]),
        (_new_command, [f"{v}new{kind}" for v in ("", "re") for kind in _OTHER_COMMANDS]),
        (_with_suffix, ["WithSuffix"]),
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
        (_new_theorem, ["newmdtheoremenv", "newtheoremrep", "newshadetheorem"]),
        (_new_switch, ["newif"]),
        (_loop, ["foreach", "@for", "@tfor"]),
        (_for_each_item, ["forcsvlist"]),
    )
    for name in names
}
