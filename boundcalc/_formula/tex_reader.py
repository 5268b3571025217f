"""Reads a typeset expression by recursive descent, and writes it in the plain language."""

from collections.abc import Collection

from boundcalc._formula import tex_functions, tex_pieces
from boundcalc._formula.language import ARGUMENT_COUNTS, MAX_BRACKETS, SYNONYMS, too_deep
from boundcalc._formula.names import ASYMPTOTIC, NAME, is_letter, looks_like_function, split_name
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_functions import ROOT_SIGNS
from boundcalc._formula.tex_names import ACCENTS, Name, at_name, read_marks, read_name
from boundcalc._formula.tex_pieces import Piece, ambiguous, call, power, product, quotient
from boundcalc._formula.tex_tokens import Token
from boundcalc._formula.tex_vocabulary import BRACKETS, LETTER_FONTS, asymptotic
from boundcalc._formula.text import Strength
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_FENCES = {
    "|": ("|", "abs"),
    r"\lvert": (r"\rvert", "abs"),
    r"\lceil": (r"\rceil", "ceil"),
    r"\lfloor": (r"\rfloor", "floor"),
}
_FENCE_MACROS = (r"\abs", r"\ceil", r"\floor")
_OPENERS = {
    *("number", "letter", "word", "function", r"\frac", r"\binom", r"\sqrt", r"\sum", r"\Pr"),
    *(*BRACKETS, *_FENCES, *_FENCE_MACROS, *ROOT_SIGNS, *ACCENTS),
}


class Reader:
    def __init__(self, cursor: Cursor, functions: Collection[str]) -> None:
        self.cursor = cursor
        self._functions = {*functions, *ARGUMENT_COUNTS, *SYNONYMS}
        self._depth = 0
        self._closer = ""
        self._fonts: dict[str, str] = {}

    def sum(self) -> Piece:
        first = self._term()
        texts = [first.text]
        while self.cursor.at("+", "-"):
            texts += [self.cursor.take().kind, self._term().within(Strength.PRODUCT)]
        return Piece(" ".join(texts), Strength.SUM, "sum") if texts[1:] else first

    def _term(self) -> Piece:
        is_negative = self._signs()
        term = product(self._run())
        while self.cursor.at("*", "/"):
            operator = self.cursor.take().kind
            is_negative ^= self._signs()
            run = self._run()
            if operator == "/" and run[1:]:
                beside = product([quotient(term, run[0]), *run[1:]])
                raise ambiguous("a product after /", quotient(term, product(run)), beside)
            term = quotient(term, run[0]) if operator == "/" else product([term, *run])
        return tex_pieces.negative(term) if is_negative else term

    def _signs(self) -> bool:
        """Whether the signs in front make a minus."""
        is_negative = False
        while self.cursor.at("+", "-"):
            is_negative ^= self.cursor.take().kind == "-"
        return is_negative

    def _run(self) -> list[Piece]:
        """The factors of an implied product."""
        run = [self.factor()]
        while self.at_factor():
            opener = self.cursor.peek()
            is_label = opener.gap and self.cursor.sees("(", "number", ")", "end")
            run.append(self.factor())
            if is_label:
                raise AmbiguousFormulaError(
                    f"the last '({clipped(run[-1].text)})' is ambiguous: put * before a factor, "
                    "or leave out an equation's number."
                )
            self._check_neighbours(run[-2], opener, run[-1])
        return run

    def _check_neighbours(self, left: Piece, opener: Token, right: Piece) -> None:
        if left.text.isdigit() and left.shape == "number" and right.shape == "fraction":
            if right.text.replace("/", "", 1).isdigit():
                mixed = Piece(f"{left.text} + {right.text}")
                raise ambiguous("a number before a fraction", mixed, product([left, right]))
            return
        is_latex = self.cursor.is_latex
        # A script that was flattened in copying, unlike the power in n2^n.
        is_flat = left.strength is right.strength is Strength.ATOM
        if is_flat and left.shape == "name" and opener.kind == "number":
            raised, lowered = power(left, right), Piece(f"{left.text}_{opener.text}")
            raise ambiguous("a number after a letter", raised, lowered)
        is_prose = not is_latex and opener.gap and "word" in (left.shape, right.shape)
        is_split = left.shape == "number" and left.strength is Strength.ATOM
        if is_prose or (opener.kind == "number" and (is_split or not is_latex)):
            stray = clipped((left if left.shape == "word" else right).text)
            raise FormulaError(f"an operator is missing beside '{stray}'. Write * for a product.")

    def at_factor(self) -> bool:
        """A bar after a factor closes the bar that is open, if one is."""
        kind = self.cursor.peek().kind
        return kind in _OPENERS and kind != self._closer

    def factor(self) -> Piece:
        self._descend()
        factor = self.postfix(self._atom())
        self._depth -= 1
        return factor

    def _descend(self) -> None:
        if self._depth > MAX_BRACKETS:
            raise too_deep()
        self._depth += 1

    def postfix(self, base: Piece) -> Piece:
        cursor = self.cursor
        if cursor.skip("_", "+") or cursor.skip("_", "{", "+", "}"):
            base = call("max", base, Piece("0"), shape="")
        if cursor.skip("!"):
            base = call("factorial", base, shape=base.shape)
        return power(base, self._exponent()) if cursor.skip("^") else base

    def _exponent(self) -> Piece:
        cursor = self.cursor
        if cursor.sees("{", "(") and (cursor.peek(3).kind, cursor.peek(4).kind) == (")", "}"):
            index = clipped(cursor.peek(2).text)
            raise AmbiguousFormulaError(
                f"'^{{({index})}}' is ambiguous: write ^{{{index}}} for a power "
                f"or _{{{index}}} for an index."
            )
        if cursor.is_latex or cursor.at("{"):
            return self.argument("^")
        is_negative = self._signs()
        exponent = self.factor()
        signed = tex_pieces.negative(exponent) if is_negative else exponent
        if exponent.shape == "number" and cursor.at("letter", "word") and not cursor.peek().gap:
            name = Piece(cursor.peek().text)
            inside = Piece(f"^({product([signed, name]).text})")
            raise ambiguous("the exponent", inside, Piece(f"^{signed.text}*{name.text}"))
        return signed

    def argument(self, command: str, is_last: bool = True) -> Piece:
        """What TeX gives to a command or a script: a group, or else one token."""
        cursor = self.cursor
        if cursor.at("{", "("):
            return self.group()
        if cursor.at("number"):
            return Piece(cursor.take_digit(command, is_last), shape="number")
        if cursor.at("letter", "word", *ACCENTS):
            return self._variable(read_name(cursor))
        if cursor.at(r"\frac", r"\sqrt", r"\binom"):
            self._descend()
            atom = self._atom()
            self._depth -= 1
            return atom
        if cursor.at("-", "+"):
            raise FormulaError(f"put what follows {command} in braces, as in {command}{{-1}}.")
        raise cursor.unexpected()

    def group(self) -> Piece:
        return self._enclosed(BRACKETS[self.cursor.take().kind])[0]

    def arguments(self, separators: tuple[str, ...] = (",",)) -> list[Piece]:
        return self._enclosed(BRACKETS[self.cursor.take().kind], separators)

    def _enclosed(self, closer: str, separators: tuple[str, ...] = ()) -> list[Piece]:
        cursor = self.cursor
        outer, self._closer = self._closer, closer
        pieces = [self.stacked()]
        while cursor.at(*separators):
            cursor.take()
            pieces.append(self.sum())
        cursor.expect(closer)
        self._closer = outer
        return pieces

    def stacked(self) -> Piece:
        r"""A sum, or two with \over or \choose between them."""
        top = self.sum()
        if self.cursor.skip(r"\over"):
            return quotient(top, self.sum(), "fraction")
        if self.cursor.skip(r"\choose"):
            return call("binomial", top, self.sum(), shape="binomial")
        return top

    def _atom(self) -> Piece:
        cursor = self.cursor
        kind = cursor.peek().kind
        if at_name(cursor):
            return self._named()
        if kind in BRACKETS:
            return self.group() if kind == "{" else self.group()._replace(shape="bracket")
        if kind in ROOT_SIGNS:
            return tex_functions.read_root_sign(self)
        if kind in tex_functions.READERS:
            return tex_functions.READERS[kind](self)
        if kind not in _OPENERS:
            raise cursor.unexpected()
        token = cursor.take()
        if kind == "number":
            return Piece(token.text, shape="number")
        if kind in _FENCES:
            closer, function = _FENCES[kind]
            return call(function, *self._enclosed(closer), shape="bars")
        if kind in _FENCE_MACROS:
            cursor.skip("*")
            return call(kind[1:], self.argument(kind), shape="bars")
        if kind == r"\sqrt":
            index = self.group() if cursor.at("[") else Piece("2")
            return tex_pieces.root(self.argument(kind), index)
        top = self.argument(kind, is_last=False)
        bottom = self.argument(f"{kind}{{...}}")
        if kind == r"\frac":
            return quotient(top, bottom, "fraction")
        return call("binomial", top, bottom, shape="binomial")

    def _named(self) -> Piece:
        """A variable, with what a bracket after it may make of it."""
        cursor = self.cursor
        if branch := tex_functions.lambert_branch(cursor):
            return call("lambertw", *self.arguments(), Piece(branch))
        name = read_name(cursor)
        read_marks(cursor, name)
        exponent = self._exponent() if cursor.skip("^") else None
        read_marks(cursor, name)
        variable = self._variable(name)
        if name.font == "mathbb" and name.stem in ("E", "P"):
            raise FormulaError(
                rf"\mathbb{{{name.stem}}} is not supported: give the quantity a name of its own."
            )
        raised = power(variable, exponent) if exponent else variable
        if exponent and cursor.at("^"):
            raise cursor.unexpected()
        is_operator = name.font == "operatorname" and variable.shape == "word"
        if is_operator and self.at_factor() and not cursor.at(*BRACKETS):
            raise FormulaError(f"there is no function {clipped(variable.text)}.")
        if not cursor.at("(", "[", r"\{") or variable.text in ("e", "pi"):
            return raised
        is_word = is_operator or (variable.shape == "word" and not cursor.is_latex)
        if not exponent and (variable.text in self._functions or is_word):
            return call(variable.text, *self.arguments((",", ";", r"\|")))
        if split_name(name.stem)[0] in ASYMPTOTIC and not name.subscript:
            raise asymptotic(name.stem)
        is_suspect = looks_like_function(variable.text) or name.font in LETTER_FONTS
        if is_suspect or not (exponent or self._bracket_is_factor()):
            raise self._call_or_product(raised)
        return raised

    def _bracket_is_factor(self) -> bool:
        """A product needs brackets round a sum or under a power; f(x) and C(r/16) need none."""
        inside, after = self.cursor.bracket()
        if "," in inside or ";" in inside:
            return False
        is_sum = "+" in inside[1:] or "-" in inside[1:]
        is_raised = after in ("^", "!") and inside != ["letter"]
        return is_sum or is_raised or "function" in inside or r"\sum" in inside

    def _call_or_product(self, variable: Piece) -> FormulaError:
        arguments = self.arguments((",", ";", r"\|"))
        written = clipped(call(variable.text, *arguments).text)
        name = clipped(NAME.findall(variable.text)[0])
        if arguments[1:]:
            return FormulaError(f"there is no function {name}: give {written} a name of its own.")
        return AmbiguousFormulaError(
            f"{written} is ambiguous: write {clipped(product([variable, *arguments]).text)} for a "
            f"product, or just {name} for the value of a function."
        )

    def _variable(self, name: Name) -> Piece:
        text = str(name)
        font = name.font if name.font in LETTER_FONTS else ""
        if self._fonts.setdefault(text, font) != font:
            shown = clipped(text)
            raise AmbiguousFormulaError(
                f"{shown} stands in two fonts, which is ambiguous: write {shown} both times for "
                f"one variable, or {shown} and {shown}_2 for two."
            )
        return Piece(text, shape="name" if is_letter(text) else "word")
