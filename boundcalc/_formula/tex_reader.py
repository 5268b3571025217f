"""Reads a typeset expression: its atoms, their scripts, and what a bracket makes of a name."""

from boundcalc._formula import language, tree
from boundcalc._formula.decimals import decimal_number
from boundcalc._formula.language import INVERSES, Doubt
from boundcalc._formula.letters import ASYMPTOTIC, is_letter, looks_like_function
from boundcalc._formula.tex_arithmetic import Arithmetic, Piece
from boundcalc._formula.tex_functions import READERS, SEPARATORS, lambert_branch
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_names import Name, at_name, read_marks, read_name
from boundcalc._formula.tex_vocabulary import ACCENTS, BRACKETS, PAIRS, RELATIONS, asymptotic
from boundcalc._formula.tree import Formula
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_FENCES = {"|": "abs", r"\lvert": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_FENCE_MACROS = (r"\abs", r"\ceil", r"\floor")
_STACKS = (r"\frac", r"\binom", r"\sqrt")
_OPENERS = {"number", "letter", "word", *_STACKS, *READERS, *BRACKETS, *_FENCES, *_FENCE_MACROS}
_OPENERS.update(ACCENTS)


class Reader(Arithmetic):
    def opens_factor(self, atom: Atom) -> bool:
        return atom.kind in _OPENERS

    def atom(self) -> Piece:
        cursor = self.cursor
        kind = cursor.peek().kind
        if at_name(cursor):
            return self.named()
        if kind in BRACKETS:
            return self._braced() if kind == "{" else Piece(self.group().formula, "bracket")
        if cursor.skip(r"\infty"):
            return Piece(tree.INFINITY)
        if kind in READERS:
            return READERS[kind](self)
        if kind in _FENCES:
            return Piece(tree.call(_FENCES[kind], self.group().formula), "bars")
        if kind not in _OPENERS:
            raise cursor.unexpected()
        if kind == "number":
            return Piece(decimal_number(cursor.take().text), "number")
        cursor.take()
        if kind in _FENCE_MACROS:
            cursor.skip("*")
            return Piece(tree.call(kind[1:], self.argument(kind).formula), "bars")
        if kind == r"\sqrt":
            index = self.group().formula if cursor.at("[") else tree.TWO
            return Piece(self.argument(kind).formula ** (1 / index))
        start = cursor.place
        top = self.argument(kind).formula
        if kind == r"\frac":
            self._refuse_derivative(start)
        bottom = self.argument(f"{kind}{{...}}").formula
        if kind == r"\frac":
            return Piece(top / bottom, "fraction")
        return Piece(tree.call("binomial", top, bottom), "binomial")

    def _braced(self) -> Piece:
        """A brace under a sum is no bracket, but may be meant as one."""
        cursor = self.cursor
        before, opener = cursor.peek(-1), cursor.peek()
        piece = self.group()
        is_loose = before.kind in ("end", "+", ",", *RELATIONS, *PAIRS) and not (
            self.at_factor() or cursor.at("*", "/", "^", "!")
        )
        if opener.text != "{" and piece.shape == "sum" and not is_loose:
            raise AmbiguousFormulaError(
                f"the sum in {opener.text} is ambiguous: write ({piece}) in brackets, "
                "or leave the brace out."
            )
        return piece

    def _refuse_derivative(self, start: int) -> None:
        """Nobody writes a factor d above and below a bar."""
        cursor = self.cursor
        top = [atom for atom in cursor.atoms[start : cursor.place][:5] if atom.kind != "{"]
        bottom = [atom for atom in map(cursor.peek, range(5)) if atom.kind not in ("{", "}")]
        letter = top[0].text
        if letter not in ("d", "Delta") or not cursor.at("{") or bottom[0].text != letter:
            return
        is_sum = any(atom.kind in ("+", "-", "*", "_") for atom in top[1:2])
        is_closed = cursor.bracket()[0] in (["letter"], ["{"])
        if not (is_sum or is_closed) and bottom[1].kind in ("letter", "function", "(", *ACCENTS):
            raise AmbiguousFormulaError(
                rf"a fraction with {letter} above and below is ambiguous: write {letter} \cdot x "
                "for a product, or write a derivative out."
            )

    def argument(self, command: str) -> Piece:
        cursor = self.cursor
        if cursor.at("{", "("):
            return self.group()
        if cursor.at("number"):
            return Piece(decimal_number(cursor.take_digit(command)), "number")
        if cursor.at("letter", "word", *ACCENTS):
            return self.lone_letter()
        if cursor.at(*_STACKS, r"\infty"):
            return self.nested(self.atom)
        if cursor.at("-", "+"):
            raise FormulaError(f"put what follows {command} in braces, as in {command}{{-1}}.")
        raise cursor.unexpected()

    def lone_letter(self) -> Piece:
        """A letter that is a whole argument, so that no script is its own."""
        name = read_name(self.cursor)
        self.scope.alone.add(str(name))
        return self._variable(name)

    def postfix(self, base: Piece) -> Piece:
        cursor = self.cursor
        if cursor.skip("_", "+") or cursor.skip("_", "{", "+", "}"):
            base = Piece(tree.call("max", base.formula, 0))
        if cursor.skip("!"):
            base = base._replace(formula=tree.call("factorial", base.formula))
        if not cursor.skip("^"):
            return base
        exponent = self._power_of(bool(base.formula.names))
        return Piece(base.formula**exponent, base.shape, is_raised=True)

    def _power_of(self, may_be_matrix: bool) -> Formula:
        was_alone = "T" in self.scope.alone
        font = self.cursor.peek(self.cursor.at("{")).font
        exponent = self._exponent()
        if may_be_matrix and tree.Variable("T") in (exponent, -exponent):
            if font not in ("", "mathnormal"):
                raise AmbiguousFormulaError(language.TRANSPOSE.message)
            if not was_alone:
                self.scope.alone.discard("T")
                self.scope.doubts.append(language.TRANSPOSE)
        return exponent

    def _exponent(self) -> Formula:
        cursor = self.cursor
        if cursor.sees("{", "(") and cursor.bracket()[0] == ["("] and self._is_index():
            index = clipped("".join(atom.text for atom in self._ahead(2, -2)))
            raise AmbiguousFormulaError(
                f"'^{{({index})}}' is ambiguous: write ^{{{index}}} for a power "
                f"or _{{{index}}} for an index."
            )
        if cursor.is_latex or cursor.at("{"):
            return self.argument("^").formula
        sign = "-" if self.signs() else ""
        exponent = self.factor()
        if exponent.shape == "number" and cursor.at("letter", "word") and not cursor.peek().gap:
            number, name = f"{sign}{exponent}", clipped(cursor.peek().text)
            raise AmbiguousFormulaError(
                f"the exponent is ambiguous: write ^({number}*{name}) or ^{number}*{name}."
            )
        return -exponent.formula if sign else exponent.formula

    def _ahead(self, first: int, last: int) -> list[Atom]:
        """The atoms of the bracket that opens here, cut as a slice is."""
        cursor = self.cursor
        end = cursor.partners.get(cursor.place, cursor.end)
        return list(cursor.atoms[cursor.place : end + 1][first:last])

    def _is_index(self) -> bool:
        """x^{(t)} and x^{(t+1)} may be iterates, where 2^{(t+1)} is a power."""
        kinds = [atom.kind for atom in self._ahead(2, -2)]
        is_shift = kinds in (["letter", "+", "number"], ["letter", "-", "number"])
        base = self.cursor.peek(-2)
        return len(kinds) == 1 or (is_shift and base.kind == "letter" and base.text != "e")

    def named(self) -> Piece:
        """A variable, with what a bracket after it may make of it."""
        cursor, scope = self.cursor, self.scope
        if branch := lambert_branch(cursor):
            return Piece(scope.call("lambertw", [*self._arguments(), branch]), "call")
        name = read_name(cursor)
        read_marks(cursor, name)
        if name.font == "mathbb" and name.stem in ("E", "P"):
            raise FormulaError(
                rf"\mathbb{{{name.stem}}} is not supported: give the quantity a name of its own."
            )
        is_word = not is_letter(str(name))
        is_operator = is_word and name.font == "operatorname"
        if self._at_bracket() and (
            scope.is_function(str(name)) or is_operator or (is_word and not cursor.is_latex)
        ):
            return Piece(scope.call(str(name), self._arguments()), "call")
        exponent = self._power_of(str(name) != "e") if cursor.skip("^") else None
        read_marks(cursor, name)
        if exponent and cursor.at("^"):
            raise cursor.unexpected()
        if exponent == tree.MINUS_ONE and str(name) in INVERSES and self._at_bracket():
            scope.called.add(str(name))
            return Piece(scope.call(INVERSES[str(name)], self._arguments()), "call")
        if is_operator and self.at_factor():
            raise FormulaError(f"there is no function {clipped(str(name))}.")
        piece = self._variable(name)
        if exponent:
            piece = Piece(piece.formula**exponent, piece.shape, is_raised=True)
        if self._at_bracket() and str(name) != "e":
            self._doubt_product(name, piece)
        elif str(name) == "Delta" and not exponent and at_name(cursor):
            scope.doubts.append(language.INCREMENT)
        else:
            scope.alone.add(str(name))
        return piece

    def _at_bracket(self) -> bool:
        r"""SymPy prints f{\left(x\right)}, with braces that TeX does not show."""
        cursor = self.cursor
        is_wrapped = cursor.sees("{", "(") and cursor.bracket()[0] == ["("]
        return is_wrapped or cursor.at("(", "[", r"\{")

    def _arguments(self) -> list[Formula]:
        is_wrapped = self.cursor.skip("{")
        arguments = [piece.formula for piece in self.enclosed(SEPARATORS)]
        if is_wrapped:
            self.cursor.expect("}")
        return arguments

    def _doubt_product(self, name: Name, piece: Piece) -> None:
        """A product needs brackets round a sum or under a power; f(x) and C(r/16) need none."""
        cursor, text = self.cursor, clipped(str(name))
        if name.stem in ASYMPTOTIC and not name.subscript:
            raise asymptotic(name.stem)
        inside, after = cursor.bracket(cursor.at("{"))
        if any(kind in SEPARATORS for kind in inside):
            raise FormulaError(f"there is no function {text}: give its value a name of its own.")
        is_sum = "+" in inside[1:] or "-" in inside[1:]
        is_raised = after in ("^", "!") and inside != ["letter"]
        is_needed = is_sum or is_raised or "function" in inside or r"\sum" in inside
        is_power = piece.is_raised and not tree.is_reciprocal(piece.formula)
        may_be_number = is_needed or (is_power and not looks_like_function(text))
        known = f"give {text} a value or a hypothesis, or " if may_be_number else ""
        message = (
            f"{piece}(...) is ambiguous: {known}write {piece}*(...) for a product, "
            f"or just {text} for the value of a function."
        )
        self.scope.doubts.append(Doubt(str(name), message, may_be_number))

    def _variable(self, name: Name) -> Piece:
        variable = self.scope.variable(str(name), name.glyph, name.position)
        return Piece(variable, "name" if is_letter(str(name)) else "word")
