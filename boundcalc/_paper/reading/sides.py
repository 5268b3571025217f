"""Reads one side of a link. What is not scalar arithmetic becomes a thing with a name."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from boundcalc._formula import tree
from boundcalc._formula.letters import looks_like_function
from boundcalc._formula.tex_arithmetic import Piece
from boundcalc._formula.tex_functions import read_function
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_vocabulary import PAIRS
from boundcalc._formula.tree import Formula, Number, Variable
from boundcalc._paper.reading import operators, things
from boundcalc._paper.reading.chains import units_of
from boundcalc._paper.reading.stretches import ACCENTS, LOOSE, StretchReader, number_of
from boundcalc._paper.reading.symbols import ALL_RELATIONS, BIG, CLOSERS, latex_of, letter_of
from boundcalc._paper.reading.things import NOTHING, Dots, Indexed, Order, Value, is_tensor
from boundcalc._paper.reading.verbatim import listed_in, raw, split
from boundcalc.errors import FormulaError

_FENCES = {r"\lvert": "abs", r"\lceil": "ceil", r"\lfloor": "floor"}
_PRODUCTS = {r"\circ", r"\otimes", r"\odot", r"\boxtimes", r"\diamond", r"\oslash"}
_EXTREMES = {r"\wedge": "min", r"\vee": "max"}
_NO_FACTOR = {*ALL_RELATIONS, *CLOSERS, *_PRODUCTS, *_EXTREMES, *LOOSE, r"\over", r"\choose"}
_NO_FACTOR |= {r"\implies", r"\forall", r"\exists", r"\prime", r"\%"}
_OPERANDS = {"number", "letter", "word", "text", "function", "raw", *PAIRS}
_LABELS = {
    "*",
    "+",
    "-",
    r"\prime",
    "'",
    r"\dagger",
    r"\perp",
    r"\circ",
    r"\sharp",
    r"\#",
    "word",
    "text",
}
_ORDERS = {"O", "o", "Omega", "omega", "Theta", "poly", "polylog", "negl"}
_SIZES = {*"ndmkNKTtcpq", r"\epsilon", r"\delta", r"\lambda", r"\alpha", r"\kappa", r"\sigma"}
_DISCOUNTS = {r"\gamma", r"\rho"}
_RATES = {rf"\{name}" for name in ("beta", "gamma", "lambda", "rho", "sigma")}
_OPERATORS = {"Tr", "Var", "Cov", "Re", "Im"}
_MATRICES = {"diag", "Diag", "Hess", "Proj", "proj"}
_PREFIXES = {r"\nabla", r"\partial"}


class SideReader(StretchReader):
    def doubt(self, what: str, one: Formula, other: Formula) -> Formula:
        return one if self.prefers(what, "/" in what) else other

    def check_run(self, left: Piece, start: int, right: Piece) -> None:
        if isinstance(left.formula, Number) and isinstance(right.formula, Number):
            self.prefers("a number beside a number", True)

    def opens_factor(self, atom: Atom) -> bool:
        is_command = atom.kind[0] == "\\" and atom.kind not in _NO_FACTOR
        return is_command or atom.kind in _OPERANDS

    def argument(self, command: str) -> Piece:
        return Piece(self.loosely(self.script()))

    def sum(self) -> Piece:
        total = super().sum()
        if total.formula.op != "add":
            return total
        terms = list(total.formula.args)
        for at, term in enumerate(terms):
            if isinstance(tree.factors_of(term)[-1], Dots) and not term.names:
                around = terms[max(at - 1, 0) : at] + terms[at + 1 : at + 2]
                marks = r" + \dots + ".join(f"#{n + 1}" for n in range(len(around)))
                terms[at] = tree.mul(*tree.factors_of(term)[:-1], Dots(f"({marks})", *around))
        return total._replace(formula=tree.Add(*terms))

    def term(self) -> Piece:
        """Remembered, because an operator reads ahead to find how far it reaches."""
        cursor = self.cursor
        key = id(cursor), cursor.place, self.closer
        if key not in self._terms:
            self._terms[key] = self._term(), cursor.place, cursor
        piece, cursor.place, _ = self._terms[key]
        return piece

    def _term(self) -> Piece:
        cursor = self.cursor
        start, piece = cursor.place, super().term()
        while cursor.at(*_PRODUCTS, *_EXTREMES):
            sign = cursor.take().kind
            other = super().term().formula
            is_whole = cursor.atoms[start - 1].kind not in "+-" and not cursor.at("+", "-")
            if sign in _EXTREMES and is_whole and piece.formula.op != "mul":
                piece = Piece(tree.call(_EXTREMES[sign], piece.formula, other))
            else:
                joint = things.Raw(rf"(#1) {sign} (#2)", piece.formula, other)
                piece = Piece(joint if sign in _EXTREMES else things.tensor(joint))
        return piece

    def product(self, pieces: Iterable[Piece]) -> Formula:
        factors = [factor for piece in pieces for factor in tree.factors_of(piece.formula)]
        for at, factor in enumerate(factors):
            if isinstance(factor, Dots) and not factor.args and 0 < at < len(factors) - 1:
                factors[at - 1 : at + 2] = [Dots(r"#1 \cdots #2", factors[at - 1], factors[at + 1])]
        places = [at for at, factor in enumerate(factors) if is_tensor(factor)]
        for at in range(places[0] + 1, places[-1]) if places else ():
            factors[at] = _between_tensors(factors[at])
        scalars = [factor for factor in factors if not is_tensor(factor)]
        ordered = [factor for factor in factors if is_tensor(factor)]
        if not ordered[1:] or all(map(things.is_column, ordered)):
            return tree.mul(*factors)
        row = 0
        while row < len(ordered):
            # A row, matrices and a column make a number.
            first = ordered[row]
            is_row = isinstance(first, things.Transposed) and things.is_column(first.args[0])
            ends = (at for at in range(row + 1, len(ordered)) if things.is_column(ordered[at]))
            if is_row and (end := next(ends, 0)):
                scalars.append(
                    things.inner(first.args[0], things.word(*ordered[row + 1 : end + 1]))
                )
                del ordered[row : end + 1]
            else:
                row += 1
        return tree.mul(*scalars, *([things.word(*ordered)] if ordered else []))

    def atom(self) -> Piece:
        cursor = self.cursor
        atom = cursor.peek()
        kind = atom.kind
        if (special := operators.read_operator(self)) is not None:
            return Piece(things.shared(special), "call")
        if kind in ("letter", "word", "text", *ACCENTS) or (kind == "number" and atom.font):
            return self._named()
        if kind == "number":
            return Piece(number_of(cursor.take().text), "number")
        if kind == "function":
            return Piece(self._function(), "call")
        if kind in PAIRS:
            return self._bracket(atom)
        if not self.opens_factor(atom):
            raise cursor.unexpected()
        cursor.take()
        if kind == r"\sqrt":
            index = self.loosely(self.held()) if cursor.at("[") else tree.TWO
            return Piece(self._of_tensors(self.argument(kind).formula ** (1 / index)))
        if kind in (r"\frac", r"\binom"):
            return self._stack(atom)
        if kind in (r"\dots", r"\infty"):
            return Piece(Dots(kind) if kind == r"\dots" else things.INFINITY)
        if kind == "raw":
            return Piece(things.tensor(raw([atom])) if "matrix" in atom.text else raw([atom]))
        return self._command(cursor.place - 1)

    def _function(self) -> Formula:
        cursor = self.cursor
        start, is_log = cursor.place, cursor.peek().text == "log" and cursor.peek(1).kind != "_"
        try:
            value = self._of_tensors(read_function(self).formula)
        except FormulaError:
            cursor.place = start + 1
            self.scripts()
            self.script() if not self._at_bracket() else self.held()
            return raw(cursor.atoms[start : cursor.place])
        is_single = cursor.atoms[start].text in ("min", "max") and value.op not in ("min", "max")
        if is_single:
            return raw(cursor.atoms[start : cursor.place])
        return value / tree.log(2) if is_log and self.prefers("the base of log", False) else value

    def _of_tensors(self, formula: Formula) -> Formula:
        """The laws of a function hold for matrices only if they commute."""
        found = list(filter(is_tensor, things.things(formula)))
        if found[1:] and not all(map(things.is_column, found)):
            return things.tensor(things.Raw("#1", formula))
        return formula

    def _bracket(self, opener: Atom) -> Piece:
        cursor, kind = self.cursor, opener.kind
        start, inside = cursor.place, self.held()
        whole = cursor.atoms[start : cursor.place]
        listed = split(inside, (",",))[0]
        if kind == r"\langle" and len(listed) == 2:
            product = things.inner(*map(self.loosely, listed))
            which = self.script() if cursor.skip("_") else []
            return Piece(things.Raw("#1_{#2}", product, raw(which)) if which else product, "bars")
        if whole[-1].kind != PAIRS[kind] or listed[1:] or kind == r"\langle" or not inside:
            return Piece(raw(whole), "bracket")
        if kind == "{" and (name := self._braced_name(inside)):
            return name
        formula = self.loosely(inside)
        if kind == r"\lVert":
            return self._norm(formula)
        if kind == r"\{" and things.is_thing(formula):
            return Piece(raw(whole), "bracket")
        if kind in _FENCES:
            value = tree.call(_FENCES[kind], formula)
            is_matrix = is_tensor(formula) and not things.is_column(formula)
            names = [part for part in things.things(formula) if isinstance(part, Variable)]
            is_set = (
                formula.args and names and all(self.roles.is_near("set", n.name) for n in names)
            )
            is_set = is_set and not things.is_thing(formula) and kind == r"\lvert"
            return Piece(things.Raw("#1", value) if is_matrix or is_set else value, "bars")
        if opener.note:
            self.captions.append((formula, opener))
        if kind == "{" and formula.op == "add" and self.at_factor():
            self.prefers("a sum in braces", True)
        return Piece(formula, "bracket")

    def _braced_name(self, inside: Sequence[Atom]) -> Piece | None:
        r"""Braces that only hold a name together, as in {\hat x}_1(t)."""
        kinds = [atom.kind for atom in inside if atom.kind not in ("{", "}", *ACCENTS)]
        if kinds not in (["letter"], ["word"], ["text"]):
            return None
        self.cursor.place -= len(inside) + 2
        return self._named()

    def _norm(self, formula: Formula) -> Piece:
        scripts = self.scripts()
        value: Formula = things.norm(formula, raw(scripts["_"]) if "_" in scripts else NOTHING)
        index = self.loosely(scripts["_"]) if "_" in scripts else None
        if isinstance(index, Number) and index.value < 1:
            value = things.Raw(r"\|#1\|_{#2}", formula, index)  # It obeys no law of a norm.
        if "^" in scripts:
            value = self._raised(value, scripts["^"])
        return Piece(value, "bars")

    def _stack(self, command: Atom) -> Piece:
        start = self.cursor.place - 1
        top, bottom = self.script(), self.script()
        heads = {part[0].text for part in (top, bottom) if part}
        if heads in ({"d"}, {r"\partial"}) and bottom[1:] and bottom[1].kind not in "+-_^":
            is_operator = not top[1:] or (top[1].kind == "^" and len(units_of(top)) == 3)
            whole = raw(self.cursor.atoms[start : self.cursor.place])
            if is_operator:
                return Piece(Value(r"#1 \left(#2\right)", whole, self.product(self.run())), "call")
            return Piece(self._applied(whole) if self.cursor.at("(") else whole, "call")
        above, below = self.loosely(top), self.loosely(bottom)
        if command.kind == r"\binom":
            return Piece(tree.call("binomial", above, below), "binomial")
        return Piece(self.product([Piece(above), Piece(tree.reciprocal(below))]), "fraction")

    def _command(self, start: int) -> Piece:
        """An unknown command is an operator on what follows it, or else a name."""
        cursor = self.cursor
        while cursor.at("{"):
            self.held()
        self.scripts()
        head: Formula = raw(cursor.atoms[start : cursor.place])
        is_prefix = cursor.atoms[start].kind in _PREFIXES
        if cursor.at("(", "[") and not is_prefix:
            return Piece(self._applied(head), "call")
        if self.at_factor() and cursor.peek().kind not in BIG:
            operand = self._operand() if is_prefix else self.product(self.run())
            head = Value(r"#1 \left(#2\right)" if operand.op == "add" else "#1 #2", head, operand)
        return Piece(things.tensor(head) if is_prefix else head, "call")

    def _operand(self) -> Formula:
        r"""What \nabla acts on: f(x), but not the transpose that follows."""
        if self.cursor.at("letter", "word", *ACCENTS):
            return self._named(is_function=True).formula
        return self.nested(self.atom).formula

    def postfix(self, base: Piece) -> Piece:
        cursor = self.cursor
        formula = base.formula
        while cursor.at("!", "_", "^", "'"):
            mark = cursor.take().kind
            script = self.script() if mark in "_^" else []
            if mark == "!":
                formula = tree.call("factorial", formula)
            elif mark == "'" and is_tensor(formula) and self.at_factor():
                formula = things.transposed(formula)
            elif mark == "^":
                formula = self._raised(formula, script)
            elif latex_of(script) == "+":
                formula = tree.call("max", formula, 0)
            elif mark == "_":
                formula = Indexed(r"\left(#1\right)_{#2}", formula, raw(script))
            else:
                formula = _like(formula, things.Raw(r"\left(#1\right)'", formula))
        return base if formula is base.formula else Piece(formula, base.shape, is_raised=True)

    def _is_transpose(self, script: Sequence[Atom], base: Formula) -> bool:
        if len(script) != 1 or script[0].text not in ("T", r"\top", r"\intercal"):
            return False
        if script[0].text != "T" or script[0].font or is_tensor(base):
            return True
        return self.prefers("^T", self.at_factor() and ("count", "T") not in self.own)

    def _raised(self, base: Formula, script: Sequence[Atom]) -> Formula:
        if self._is_transpose(script, base):
            return things.transposed(base if is_tensor(base) else _as_tensor(base))
        if latex_of(script) == "+" and not is_tensor(base):
            return tree.call("max", base, 0)
        exponent = self.loosely(script)
        if isinstance(exponent, things.Raw) or (script[0].kind == "(" and len(script) == 3):
            return _like(base, Indexed(r"\left(#1\right)^{#2}", base, raw(script)))
        return self._of_tensors(base**exponent) if base.op == "add" else base**exponent

    def _named(self, is_function: bool = False) -> Piece:
        cursor = self.cursor
        start = cursor.place
        atom, letter, lower = self._stem()
        written = cursor.atoms[start : cursor.place]
        is_prefix = letter in (r"\Delta", "d") and not self.roles.is_near("apart", letter)
        if is_prefix and cursor.at("letter") and self.prefers(f"{letter} before a letter", True):
            operand = self._named().formula
            return Piece(_like(operand, Value("#1 #2", raw(written), operand)), "call")
        marks, upper = "", None
        while cursor.at("_", "^", "'"):
            mark = cursor.take().kind
            script = [] if mark == "'" else self.script()
            if mark == "_":
                lower = [*lower, *script]
            elif all(part.kind in _LABELS or part.font == "mathrm" for part in script) and (
                not script or script[0].text != "T"
            ):
                label = latex_of(script).replace(r"\star", "*").replace(" ", "")
                marks += "'" * (label.count("prime") + label.count("'")) or (
                    f"^{{{label}}}" if label else "'"
                )
            else:
                upper = script
        # Statisticians write x'y for an inner product.
        is_row = marks == "'" and not upper and cursor.at("letter", "(", *ACCENTS)
        if is_row and (atom.font == "mathbf" or self.roles.is_tensor(letter_of(atom), bool(lower))):
            marks, upper = "", [Atom(r"\top", r"\top")]
        name: Formula = things.variable(letter + marks)
        if not atom.text:
            name = things.Raw("#1" + marks, raw(written))
        if lower:
            name = Indexed("#1_{#2}", name, self._index(lower))
        elif not marks and (constant := self._constant(atom, letter, upper)):
            return Piece(constant ** self.loosely(upper) if upper else constant, "name")
        plain = letter_of(atom)
        if upper and self._is_index(name, plain, upper):
            name, upper = Indexed("{#1}^{#2}", name, self._index(upper)), None
        shape = "name"
        is_order = atom.text in _ORDERS and (not lower or atom.text in "Oo")
        if is_order and self._at_bracket():
            head = letter + (f"_{{{latex_of(lower)}}}" if lower else "")
            return Piece(Order(rf"{head}\left(#1\right)", self.loosely(self._held_bracket())))
        if self._at_bracket() and (is_function or self._is_applied(atom, upper)):
            is_power = upper and upper[0].kind == "number" and len(upper) == 1
            if upper and not is_power and not self._is_transpose(upper, name):
                name, upper = Indexed("{#1}^{#2}", name, raw(upper)), None
            name, shape = self._applied(name), "call"
        elif atom.kind not in ("letter", "number") and self.at_factor() and not upper:
            is_operator = (
                atom.font == "operatorname" or atom.text.islower() or atom.text in _OPERATORS
            )
            if not self._at_bracket() and self.prefers(f"{letter} as an operator", is_operator):
                name, shape = Value("#1 #2", name, self.product(self.run())), "call"
        is_bold = atom.font == "mathbf" or r"\vec" in letter
        if is_bold or atom.text in _MATRICES or self.roles.is_tensor(plain, bool(lower)):
            name = things.tensor(name)
        name = things.shared(name)
        return Piece(self._raised(name, upper), shape, True) if upper else Piece(name, shape)

    def _stem(self) -> tuple[Atom, str, Sequence[Atom]]:
        """The letter, its LaTeX with any accents, and a subscript that stands under them."""
        cursor = self.cursor
        if not cursor.at("{", *ACCENTS):
            atom = cursor.take()
            letter = letter_of(atom) if atom.kind != "number" else latex_of([atom])
            # The two forms of epsilon are one letter, unless the section uses both.
            is_varied = letter == r"\varepsilon" and not self.roles.is_near("letter", r"\epsilon")
            return atom, r"\epsilon" if is_varied else letter, []
        start = cursor.place
        self.script()
        atoms = cursor.atoms[start : cursor.place]
        accents = [atom.kind for atom in atoms if atom.kind in ACCENTS]
        inside = [atom for atom in atoms if atom.kind not in ("{", "}", *ACCENTS)]
        lowered = (
            units_of([atom for atom in atoms[:-1] if atom.start > inside[0].start])
            if inside
            else []
        )
        is_lowered = [unit[0].kind for unit in lowered if unit[0].kind != "}"][::2] == ["_"]
        if (
            not inside
            or inside[0].kind not in ("letter", "word", "text")
            or (inside[1:] and not is_lowered)
        ):
            return Atom("word", ""), latex_of(atoms), []
        letter = letter_of(inside[0])
        for accent in reversed(accents):
            letter = f"{accent}{{{letter}}}"
        return inside[0], letter, inside[2:]

    def _constant(self, atom: Atom, letter: str, upper: Sequence[Atom] | None) -> Formula | None:
        if letter == "e" and (upper or not self.roles.is_near("tensor", "e")):
            is_index = upper and upper[0].kind == "(" and len(upper) == 3
            return None if is_index or (not upper and self.cursor.at(r"\in")) else tree.E
        if letter != r"\pi" or (upper and upper[0].kind != "number"):
            return None
        is_policy = self.roles.is_known("function", letter) or self.roles.is_known("index", letter)
        after_number = self.cursor.peek(-2).kind == "number"
        return tree.PI if upper or after_number or not is_policy else None

    def _index(self, atoms: Sequence[Atom]) -> Formula:
        """t+1 and 1+t are one index, but ij and ji are two."""
        if atoms[0].kind == "(" and len(units_of(atoms)) == 1 and atoms[1:-1]:
            return things.Raw("(#1)", self._index(atoms[1:-1]))
        listed = split(atoms, (",",))[0]
        if listed[1:] and all(listed):
            return listed_in("", "", [self._index(part) for part in listed], "," * len(listed))
        is_run = any(a.kind == b.kind == "letter" for a, b in pairwise(atoms))
        if len(atoms) == 1 and atoms[0].kind == "letter":
            return things.variable(letter_of(atoms[0]))
        return raw(atoms) if is_run else self.loosely(atoms)

    def _is_index(self, name: Formula, letter: str, upper: Sequence[Atom]) -> bool:
        """Whether a superscript is an index, where it might be a power."""
        kinds = [unit[0].kind for unit in units_of(upper)]
        if self.roles.said.get(letter) == "index" or "," in kinds:
            return True
        is_discount = (
            letter in _DISCOUNTS
            and isinstance(name, Variable)
            and not self.roles.is_near("tensor", letter)
        )
        if kinds == ["("]:
            is_worked = "-" in (atom.kind for atom in upper) and upper[1].kind == "number"
            return not (is_worked or (is_discount and upper[3:]))
        if kinds == ["number"]:
            return upper[0].text in ("0", "1")
        is_shift = kinds[:1] == ["letter"] and kinds[1:] in ([], ["+", "number"], ["-", "number"])
        if not is_shift or self._is_transpose(
            upper, things.tensor(name) if upper[0].font else name
        ):
            return False
        if upper[0].text == "T" and self.roles.is_known("tensor", letter):
            return False
        is_plain = isinstance(name, Variable) and not self.roles.is_near("tensor", letter)
        is_number = is_plain and ("base", letter) in self.own and not self._at_bracket()
        is_size = is_plain and letter in _SIZES and self.roles.is_near("base", letter)
        is_number |= is_discount or (is_size and not self._at_bracket())
        is_rate = letter in _RATES and not self.roles.is_near("tensor", f"{letter}_")
        if is_rate and isinstance(name, Indexed) and not self._at_bracket():
            is_number = not any(index.islower() for index in name.args[1].names)
        return self.prefers(f"the superscript of {letter}", not is_number)

    def _at_bracket(self) -> bool:
        cursor = self.cursor
        is_wrapped = cursor.at("{") and cursor.bracket()[0] in (["("], ["["], [r"\{"])
        return is_wrapped or cursor.at("(", "[", r"\{")

    def _held_bracket(self) -> Sequence[Atom]:
        return self.held()[1:-1] if self.cursor.at("{") else self.held()

    def _is_applied(self, atom: Atom, upper: Sequence[Atom] | None) -> bool:
        """Whether the name before a bracket is a function, where it might be a factor."""
        cursor, roles, letter = self.cursor, self.roles, letter_of(atom)
        inside, after = cursor.bracket(cursor.at("{"))
        if not {",", ";", r"\mid", *ALL_RELATIONS}.isdisjoint(inside):
            return True
        if atom.kind != "letter":
            is_sum = "+" in inside[1:] or "-" in inside[1:]
            return not (is_sum and ("number", letter) in self.own)
        if roles.said.get(letter) in ("function", "number"):
            return roles.said[letter] == "function"
        if atom.text in ("mu", "nu") and cursor.at("[") and self.prefers("a measure", True):
            return True
        is_needed = "+" in inside[1:] or "-" in inside[1:] or bool(BIG & {*inside})
        is_needed |= after == "^" and inside not in (["letter"], ["letter", "^", "letter"])
        is_called, is_alone = ("function", letter) in self.own, ("number", letter) in self.own
        if is_called and not is_alone:
            return True
        if is_alone and not is_called:
            likelier = False
        elif is_called:
            likelier = not is_needed
        else:
            is_customary = looks_like_function(atom.text) or bool(atom.font) or atom.text in "hF"
            is_function = roles.is_near("function", letter) or (
                not roles.is_near("number", letter)
                and (is_customary or roles.is_known("function", letter))
            )
            is_function |= is_customary and roles.is_known("function", letter)
            likelier = is_function and not (
                upper and upper[0].kind == "number" and not is_customary
            )
        return self.prefers(f"{letter} before a bracket", likelier)

    def _applied(self, head: Formula) -> Formula:
        is_round = self.cursor.peek(self.cursor.at("{")).kind == "("
        arguments, separators = split(self._held_bracket(), (",", ";", r"\mid"))
        opener, closer = ("(", ")") if is_round else ("[", "]")
        marks = [separator.kind for separator in separators]
        listed = listed_in(opener, closer, list(map(self.loosely, arguments)), marks)
        return Value("#1#2", head, listed)


def _between_tensors(factor: Formula) -> Formula:
    """There, a capital letter is a matrix."""
    base, *power = factor.args if isinstance(factor, tree.Power) else (factor,)
    if not things.letter(base).lstrip("\\")[:1].isupper():
        return factor
    return tree.rebuild(factor, [things.tensor(base), *power]) if power else things.tensor(base)


def _like(base: Formula, formula: Formula) -> Formula:
    return things.tensor(formula) if is_tensor(base) else formula


def _as_tensor(formula: Formula) -> Formula:
    """What is transposed is no number. In a product, it is the last factor that is not."""
    if formula.op == "add":
        return tree.add(*map(_as_tensor, formula.args))
    *scalars, last = tree.factors_of(formula)
    return tree.mul(*scalars, things.tensor(last))
