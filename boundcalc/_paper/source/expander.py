"""Reads a document as TeX would, as far as its macros, files and environments go."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources
from itertools import pairwise

from boundcalc._formula.source import Token
from boundcalc._paper.source.conditionals import CONDITIONALS, UNDECIDED, is_foreign_conditional
from boundcalc._paper.source.definitions import DEFINITIONS, EXPL3, is_defined
from boundcalc._paper.source.folder import Folder
from boundcalc._paper.source.lexer import PARAGRAPH, is_answer, tokens_of
from boundcalc._paper.source.macros import REQUIRED, STAR, Macro, body_of, placed
from boundcalc._paper.source.state import (
    MAX_TOKENS_FROM_ONE_USE,
    MODE,
    Meaning,
    Primitive,
    RunawayError,
    State,
)
from boundcalc._paper.source.stream import END_OF_FILE, UnfinishedError, text_of
from boundcalc._words import clipped
from boundcalc.errors import FileError, LimitError

MAX_FILE_DEPTH = 50

_DISPLAY = re.compile(
    r"(equation|(fl|x)?align(at)?|gather|multline|(IEEE)?eqnarray|(display)?math|dmath|empheq)\*?"
)
_PLACED = re.compile("aligned(at)?|gathered|multlined|array")
_MODES = {r"\(": "$", r"\[": "$$", r"\)": "", r"\]": "", PARAGRAPH: ""}
_TEXT = re.compile(r"\\(text(rm|it|bf|up|sf|normal)?|[mhf]box|(short)?intertext|tagged)")
_SIZES = re.compile(r"\\(tiny|(script|footnote|normal)size|small|[lL]arge|normalfont|upshape)")
_STYLED = re.compile(
    r"(?:\\(?:text)?(?:bf|rm|sf|sc|it|tt)(?:series|family|shape)?|\\usefont(?:\{\w*\}){4})"
    r"\s*\{?(\w+)\}?"
)
# The formula reader knows what these define, so a copy that lies with the paper is not read.
_STANDARD = re.compile(
    "ams(math|opn|symb|fonts|thm|bsy|text)|mathtools|bm|breqn|nicefrac"
    "|x?color|xparse|etoolbox|x?ifthen|hyperref|cleveref|natbib|lineno|xspace|mleftright"
)
_NO_TEXT = re.compile(r".*\.(bbl|pgf|tikz|pdf_tex|pdf_t|eps_tex|pstex_t)|glyphtounicode(\.tex)?")
_SILENT = frozenset([r"\relax", r"\protect", r"\noexpand"])
_SPECIAL = frozenset([*"{}$", "$$", END_OF_FILE, *_MODES, *_SILENT])
# These take a macro as one argument, however many tokens it stands for.
_ARGUMENTS = {
    **dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac", "nicefrac", "binom", "dbinom"], 2),
    **dict.fromkeys(["sqrt", "hat", "bar", "tilde", "widehat", "widetilde", "overline", "vec"], 1),
}


class Expander(State):
    """`notes` says what could not be read."""

    def __init__(self, folder: Folder | None, meanings: dict[str, Meaning]) -> None:
        super().__init__(meanings)
        self.folder = folder
        self.notes: list[str] = []
        self._open_files: list[str] = []
        self._import_folders: list[str] = []
        self._environments: list[tuple[str, str]] = []
        self._has_begun = False
        self._postponed: list[Token] = []

    def read(self, tokens: Sequence[Token], name: str) -> list[Token]:
        self.in_body = not any(token.text == r"\documentclass" for token in tokens)
        self._enter(tokens, name)
        stack, output, meanings = self.stack, self.output, self.meanings
        while stack:
            token = stack.pop()
            text = token.text
            if text[0] != "\\" and text not in _SPECIAL:
                output.append(token)
                continue
            meaning = meanings.get(text, text)
            if not isinstance(meaning, str):
                self._command(token, meaning)
            elif stack and is_foreign_conditional(meaning, self.peek()):
                self._command(token, UNDECIDED)
            else:
                self._final(token if meaning is text else token._replace(text=meaning))
        return output

    def _enter(self, tokens: Sequence[Token], name: str) -> None:
        self._open_files.append(name)
        self.push([*tokens, Token(END_OF_FILE, name, 0)])
        self._floor = len(self.stack)
        self.work_allowed = self.work + len(tokens) + MAX_TOKENS_FROM_ONE_USE
        self.spend(len(tokens))

    def _command(self, token: Token, meaning: Macro | Primitive) -> None:
        if len(self.stack) < self._floor:
            # It comes from the file itself, and not from another macro.
            self._floor, self._origin = len(self.stack), (token, len(self.output))
            self.work_allowed = self.work + MAX_TOKENS_FROM_ONE_USE
        try:
            if self._needs_internals(meaning) or not self.carry_out(token, meaning):
                self.output.append(token)
        except (RunawayError, RecursionError):
            self._abandon(meaning)

    def _needs_internals(self, meaning: Meaning, depth: int = 3) -> bool:
        """A macro built on parts of LaTeX that are not known here is better left as it stands."""
        if not (self.in_body and isinstance(meaning, Macro) and depth):
            return False
        return any(
            name not in self.meanings or self._needs_internals(self.meanings[name], depth - 1)
            for name in _internals(meaning.body)
        )

    def _abandon(self, meaning: Macro | Primitive) -> None:
        """A plain macro that never ends stops TeX too. One that tests things may be our failing."""
        use, start = self._origin
        cause = (
            f"{use.file}:{use.line}: {clipped(use.text)} expands past the limit of "
            f"{MAX_TOKENS_FROM_ONE_USE:,} tokens"
        )
        body = meaning.body if isinstance(meaning, Macro) else ["@"]
        if self.in_body and not any(re.match(r"\\if|.*@", str(piece)) for piece in body):
            raise LimitError(f"{cause}. Is it defined by itself?")
        if self.in_body:
            self.notes.append(f"{cause}, and is left as it stands.")
        ends = [token for token in self.stack[self._floor :] if token.text == END_OF_FILE]
        self.stack[self._floor :], self.output[start:] = ends, [use]
        self.meanings.pop(use.text, None)
        self.work_allowed = self.work + MAX_TOKENS_FROM_ONE_USE

    def _final(self, token: Token) -> None:
        text, mode = token.text, self.meanings.get(MODE)
        if text == END_OF_FILE:
            del self._open_files[-1:]
            if token.file.endswith((".sty", ".cls")):
                self.meanings.pop(EXPL3, None)
            return
        if text in _SILENT:
            return
        if text == "{":
            self.open_group()
            if mode and self.output and _TEXT.fullmatch(self.output[-1].text):
                self.assign(MODE, "")
        elif text == "}":
            self.close_group()
        elif text[0] == "$" and not (text == "$$" and mode == "$"):
            self.assign(MODE, "" if mode else text)
        elif text in _MODES:
            self.assign(MODE, _MODES[text])
        elif text[1:] in _ARGUMENTS:
            self._brace_macros(_ARGUMENTS[text[1:]])
        self.output.append(token)

    def _brace_macros(self, count: int) -> None:
        place, depth = len(self.stack) - 1, 0
        for _ in range(500):
            token = self.stack[place]
            if not count or token.text == END_OF_FILE:
                return
            depth += (token.text == "{") - (token.text == "}")
            meaning = self.meaning(token.text)
            if not depth and isinstance(meaning, Macro) and not meaning.parameters:
                self.stack[place : place + 1] = placed(["}", token.text, "{"], token)
            size = 1 if token.text[0] == "\\" else len(token.text.replace(" ", ""))
            count, place = count if depth else max(0, count - size), place - 1

    def begin(self, use: Token) -> Sequence[Token]:
        name = shown = self.name()
        if is_defined(self, f"hidden {name}"):
            self.environment_body(name)
            return placed([rf"\{name}"], use) if self.in_maths else []
        if name == "document":
            return self._begin_document(use)
        title: list[Token] = []
        if name.startswith("restatable"):
            shown, title = self._restatable(name, use)
        if _PLACED.fullmatch(name):
            start = len(self.taken)
            if text_of(self.optional()) not in ("t", "b", "c"):
                self.put_back(start)
        macro = self.meaning(f"begin {name}")
        if isinstance(macro, Macro):
            title = macro.filled(use, macro.arguments(use, self))
            shown = "" if self.in_maths else name
        shown = str(self.meanings.get(f"title {shown}", shown))
        self._environments.append((name, shown))
        self.open_group()
        if _DISPLAY.fullmatch(name):
            self.assign(MODE, "$$")
        self.output += placed([r"\begin", "{", shown, "}"] if shown else [], use)
        return title

    def _restatable(self, name: str, use: Token) -> tuple[str, list[Token]]:
        """Its command states the theorem again, as an appendix does before the proof."""
        option, kind, command = self.optional(), self.name(), "\\" + self.name()
        title = [*placed("[", use), *option, *placed("]", use)] if option else []
        start = len(self.taken)
        stated = body_of([*title, *self.environment_body(name)])
        self.put_back(start)
        again = (r"\begin", "{", kind, "}", *stated, r"\end", "{", kind, "}")
        self.meanings[command] = Macro((STAR._replace(is_numbered=False),), again)
        return kind, title

    def _begin_document(self, use: Token) -> Sequence[Token]:
        if self._postponed:
            self.push(placed([r"\begin", "{", "document", "}"], use))
            self._enter(self._postponed, self._open_files[-1])
            self._postponed = []
            return []
        if not self._has_begun:
            self.output[:] = [token for token in self.output if is_answer(token.text)]
            self.assign(MODE, "")
        self._has_begun = self.in_body = True
        return []

    def postpone(self, use: Token) -> None:
        self._postponed += self.argument()

    def end(self, use: Token) -> Sequence[Token]:
        name = self.name()
        if name == "document":
            self.stack.clear()
        macro = self.meaning(f"end {name}")
        closing = macro.filled(use, []) if isinstance(macro, Macro) else []
        return [*closing, *placed([r"\end@", "{", name, "}"], use)] if self.stack and name else []

    def close(self, use: Token) -> None:
        name = shown = text_of(self.argument())
        if any(name == opened for opened, _ in self._environments[-5:]):
            opened = ""
            while opened != name:
                opened, shown = self._environments.pop()
                self.close_group()
        self.output += placed([r"\end", "{", shown, "}"] if shown else [], use)

    def input(self, use: Token) -> None:
        if use.text.endswith(("import", "from")):
            self.accept("*")
            within = self._import_folders[-1:] if use.text.startswith(r"\sub") else []
            folder = self.name()
            self._import_folders += [posixpath.join(*within, folder), folder]
        self.skip_spaces()
        if self.peek() == "{":
            name = self.name()
        else:
            name = ""
            while len(self.expand_next()) == 1 and self.peek() not in " \t}":
                name += self.single().text
        name = name.strip('"')
        # What a package asks for comes with TeX.
        is_required = not use.file.endswith((".sty", ".cls")) and use.text != r"\@input"
        if not _NO_TEXT.fullmatch(name):
            self._open(use, [f"{name}.tex", name], is_required)

    def load(self, use: Token) -> None:
        """A package or a class is read if it lies with the paper."""
        options, names = text_of(self.optional()).split(","), self.name().split(",")
        suffix = ".cls" if "class" in use.text.lower() else ".sty"
        for option in options:
            self.meanings[f"loaded option {option.strip()}"] = "yes"
        for name in filter(None, map(str.strip, reversed(names))):
            if not is_defined(self, f"loaded {name}{suffix}"):
                self.meanings[f"loaded {name}"] = self.meanings[f"loaded {name}{suffix}"] = "yes"
                if is_defined(self, known := rf"\package@{posixpath.basename(name)}"):
                    self.push(placed([known], use))
                elif not _STANDARD.fullmatch(posixpath.basename(name)):
                    self._open(use, [name.removesuffix(suffix) + suffix], is_required=False)

    def _open(self, use: Token, names: Sequence[str], is_required: bool) -> None:
        assert self.folder
        main, current = (posixpath.dirname(self._open_files[i]) for i in (0, -1))
        imports = [
            posixpath.join(base, f)
            for f in self._import_folders[:-3:-1]
            for base in (main, current)
        ]
        try:
            found = self.folder.find(names, [*imports, main, current], is_required)
            if found in self._open_files or len(self._open_files) > MAX_FILE_DEPTH:
                raise FileError(f"{clipped(names[0])} includes itself, and is read only once.")
            if found:
                self._enter(_without_preamble(self.folder.tokens(found)), found)
        except FileError as error:
            self.notes.append(f"{use.file}:{use.line}: {error}")

    def end_input(self, use: Token) -> None:
        while self.peek() != END_OF_FILE:
            self.stack.pop()


@lru_cache(maxsize=4096)
def _internals(body: tuple[str | int, ...]) -> frozenset[str]:
    """The commands with an @ that a macro uses, and does not define for itself."""
    named = {piece for piece in body if re.fullmatch(r"\\(?=.*@)[\w@]{2,}", str(piece))}
    own = {name for before, name in pairwise(body) if re.fullmatch(r"\\(.?def|let)", str(before))}
    return frozenset(map(str, named - own - {r"\@undefined", r"\@nil"}))


def _without_preamble(tokens: list[Token]) -> list[Token]:
    """A subfile is a document too. A file that only opens or closes the document is not one."""
    marks = [
        i
        for i, token in enumerate(tokens[2:])
        if token.text == "document" and tokens[i].text in (r"\begin", r"\end")
    ]
    is_document = len(marks) >= 2 and any(t.text == r"\documentclass" for t in tokens[: marks[0]])
    return tokens[marks[0] + 4 : marks[1]] if is_document else tokens


def _ensure_maths(state: State, use: Token) -> Sequence[Token]:
    dollar = [] if state.in_maths else placed("$", use)
    return [*dollar, *state.argument(), *dollar]


def _unboxed(state: State, use: Token) -> Sequence[Token]:
    """A formula that is put in a box, to scale it, is still part of its display."""
    inside = [token for token in state.argument() if token.text != PARAGRAPH]
    dollars = [token for token in inside if token.text == "$"]
    is_formula = state.in_maths and len(dollars) == 2 and text_of(inside)[0] == text_of(inside)[-1]
    return [token for token in inside if not (is_formula and token.text == "$")]


def _text_box(state: State, use: Token) -> Sequence[Token]:
    r"""In a formula, \mbox{$x$} and \mbox{\bf E} set a symbol, and no words."""
    state.skip_spaces()
    if not state.in_maths or state.peek() != "{":
        raise UnfinishedError
    inside = [token for token in state.argument() if not _SIZES.fullmatch(token.text)]
    text, dollars = text_of(inside), [at for at, t in enumerate(inside) if t.text == "$"]
    if len(dollars) == 2 and (found := re.fullmatch(r"(\\boldmath)?\s*\$.*\$", text)):
        font, inside = (
            r"\boldsymbol" if found[1] else r"\mathord",
            inside[dollars[0] + 1 : dollars[1]],
        )
    elif found := _STYLED.fullmatch(text):
        font = r"\mathbb" if "usefont" in text else r"\mathbf" if "bf" in text else r"\mathrm"
        inside = placed([found[1]], use)
    else:
        state.output.append(use)
        return [*placed("{", use), *inside, *placed("}", use)]
    return [*placed([font, "{"], use), *inside, *placed("}", use)]


def _on_expander(method: str) -> Primitive:
    return Primitive(lambda state, use: getattr(state, method)(use))


_FILES = """input @input include subfile subfileinclude import subimport inputfrom includefrom
    subinputfrom"""
_PACKAGES = "usepackage RequirePackage documentclass LoadClass LoadClassWithOptions"
_STRUCTURE: dict[str, Meaning] = {
    **{rf"\{name}": _on_expander("input") for name in _FILES.split()},
    **{rf"\{name}": _on_expander("load") for name in _PACKAGES.split()},
    **dict.fromkeys([r"\AtBeginDocument", r"\AtEndPreamble"], _on_expander("postpone")),
    r"\endinput": _on_expander("end_input"),
    r"\begin": _on_expander("begin"),
    r"\end": _on_expander("end"),
    r"\end@": _on_expander("close"),
    r"\begingroup": Primitive(lambda state, use: state.open_group()),
    r"\endgroup": Primitive(lambda state, use: state.close_group()),
    **dict.fromkeys(
        [r"\text", r"\textnormal", r"\textrm", r"\mbox", r"\hbox"], Primitive(_text_box)
    ),
    r"\@unboxed": Primitive(_unboxed),
    # A tag often gives the reason for its row, so it is kept as a remark.
    r"\tag": Macro((STAR, REQUIRED), (r"\tagged", "{", 1, "}")),
    r"\ensuremath": Primitive(_ensure_maths),
}


@cache
def _built_in() -> dict[str, Meaning]:
    expander = Expander(None, {**DEFINITIONS, **CONDITIONALS, **_STRUCTURE})
    prelude = resources.files(__package__).joinpath("prelude.tex").read_text()
    expander.read(tokens_of(prelude, "prelude"), "prelude")
    return expander.meanings


def expand(folder: Folder, main: str) -> tuple[list[Token], list[str]]:
    """The body of the document with its macros expanded, and what could not be read."""
    expander = Expander(folder, dict(_built_in()))
    return expander.read(folder.tokens(main), main), expander.notes
