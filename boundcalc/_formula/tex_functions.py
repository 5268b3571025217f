"""Reads functions and their arguments, which in print often stand without brackets."""

from collections.abc import Callable

from boundcalc._formula import tree
from boundcalc._formula.language import INVERSES
from boundcalc._formula.tex_arithmetic import Arithmetic, Piece
from boundcalc._formula.tex_binders import read_extreme, read_integral, read_sum
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_lexer import Gap
from boundcalc._formula.tex_vocabulary import BRACKETS
from boundcalc._formula.tree import MINUS_ONE, ONE, Formula, Number, Variable
from boundcalc.errors import AmbiguousFormulaError, FormulaError

ROOT_SIGNS = {"√": 2, "∛": 3, "∜": 4}
SEPARATORS = (",", ";", r"\|")

_Apply = Callable[[Formula], Formula]


def read_function(reader: Arithmetic) -> Piece:
    r"""\log_2^3 n, \exp(x), \max\{a, b\} and their like."""
    cursor = reader.cursor
    if cursor.peek().text in ("min", "max") and cursor.peek(1).kind == "_":
        return read_extreme(reader)
    name = cursor.take().text
    base, exponent = _scripts(reader, name)
    if exponent == MINUS_ONE:
        name, exponent = INVERSES[name], ONE

    def apply(*arguments: Formula) -> Formula:
        return reader.scope.call(name, [*arguments, *base]) ** exponent

    is_extreme = name in ("min", "max")
    if not cursor.at(*BRACKETS):
        if is_extreme:
            raise FormulaError(rf"{name} needs a list in brackets, as in \{name}\{{a, b\}}.")
        return Piece(_bare_argument(reader, name, apply), "call")
    is_invisible = cursor.at("{") and cursor.peek(1).kind not in BRACKETS
    is_wrapped = cursor.at("{") and not is_invisible and cursor.bracket(1)[1] == "}"
    if is_wrapped:
        cursor.take()
    arguments = reader.enclosed(SEPARATORS)
    if is_wrapped:
        cursor.expect("}")
    value = apply(*(argument.formula for argument in arguments))
    # Nobody brackets one letter to raise it, so \ln(m)^4 is a power of the logarithm.
    is_single = arguments[0].shape in ("number", "name", "word") and not arguments[0].is_raised
    is_clear = not cursor.is_latex or arguments[1:] or (is_single and not is_invisible)
    if cursor.at("^", "!") and not is_clear:
        # A placeholder takes the power, so that it can be put in both places.
        after = reader.postfix(Piece(Variable("#"))).formula
        inside = apply(tree.substitute(after, {"#": arguments[0].formula}))
        value = reader.doubt(f"the reach of {name}", inside, tree.substitute(after, {"#": value}))
    return Piece(value, "call")


def _scripts(reader: Arithmetic, name: str) -> tuple[list[Formula], Formula]:
    """The base, if there is one, and the exponent."""
    cursor = reader.cursor
    base: list[Formula] = []
    exponent: Formula = ONE
    while cursor.at("_", "^"):
        if not base and cursor.skip("_"):
            if name != "log":
                raise FormulaError(
                    f"{name} with a subscript is not supported: write its value in closed form."
                )
            base = [reader.argument("_").formula]
        elif exponent == ONE and cursor.skip("^"):
            if cursor.at("*") or cursor.sees("{", "*") or cursor.sees("{", "("):
                raise FormulaError(f"an iterated {name} is not supported: write each {name} out.")
            exponent = reader.argument("^").formula
            if exponent == MINUS_ONE and name not in INVERSES:
                raise AmbiguousFormulaError(
                    f"{name}^{{-1}} is ambiguous: write 1/{name}(x), or the inverse function."
                )
        else:
            raise cursor.unexpected()
    return base, exponent


def _at_operand(reader: Arithmetic) -> bool:
    return reader.at_factor() and not reader.cursor.at("function")


def _bare_argument(reader: Arithmetic, name: str, apply: _Apply) -> Formula:
    r"""The argument runs over a product of letters, as in \log 2nm, up to the next function."""
    cursor, reach = reader.cursor, f"the reach of {name}"
    factors = [reader.factor()]
    while _at_operand(reader):
        is_apart = cursor.peek().gap >= Gap.PRINTED
        following = reader.factor()
        joins = factors[-1].shape in ("number", "name") and following.shape in ("name", "bars")
        if is_apart or not joins:
            outside = apply(reader.product(factors)) * following.formula
            return reader.doubt(reach, apply(reader.product([*factors, following])), outside)
        factors.append(following)
    argument = reader.product(factors)
    is_closed = not factors[1:] and factors[0].shape in ("fraction", "call")
    if is_closed or not cursor.at("/") or cursor.peek(1).kind == "function":
        return apply(argument)
    # log(n/n) and log(1)/x are zero, which nobody writes so: the other reading is meant.
    is_log, slash = name.startswith(("log", "ln")), cursor.place
    cursor.take()
    divisor = reader.factor().formula
    if is_log and isinstance(argument, Variable) and argument in (divisor, *divisor.args[:1]):
        cursor.place = slash
        return apply(argument)
    value = apply(argument / divisor)
    if not (is_log and argument == ONE):
        return reader.doubt(reach, value, apply(argument) / divisor)
    # What follows \log 1/x might stand under the 1 as well.
    is_divided = cursor.skip("/")
    if not is_divided and not _at_operand(reader):
        return value
    more = reader.factor().formula
    outside = value / more if is_divided else value * more
    return reader.doubt(reach, apply(1 / (divisor * more)), outside)


def read_root_sign(reader: Arithmetic) -> Piece:
    """Pasted text has lost the bar of √, which showed how far the root reached."""
    cursor = reader.cursor
    sign = cursor.take().kind
    exponent = Number(1, ROOT_SIGNS[sign])
    if cursor.at(*BRACKETS):
        return Piece(reader.group().formula ** exponent)
    radicand = reader.factor().formula
    if cursor.skip("/"):
        following = tree.reciprocal(reader.factor().formula)
    elif reader.at_factor() and not cursor.at(*ROOT_SIGNS):
        following = reader.factor().formula
    else:
        return Piece(radicand**exponent)
    inside, outside = (radicand * following) ** exponent, radicand**exponent * following
    return Piece(reader.doubt(f"the reach of {sign}", inside, outside))


def read_binomial_tail(reader: Arithmetic) -> Piece:
    r"""\Pr\{\mathrm{Bin}(m, p) \le k\}."""
    cursor = reader.cursor
    opener, name, bracket = (cursor.peek(ahead) for ahead in (1, 2, 3))
    if not (opener.kind in BRACKETS and name.text == "Bin" and bracket.kind == "("):
        raise cursor.unexpected()
    cursor.place += 3
    parameters = [piece.formula for piece in reader.enclosed()]
    cursor.expect("<=")
    most = reader.sum().formula
    cursor.expect(BRACKETS[opener.kind], opener)
    return Piece(reader.scope.call("binomial_cdf", [most, *parameters]), "call")


def lambert_branch(cursor: Cursor) -> Formula | None:
    r"""Pass over \mathrm{W}_{0} or W_{-1} before a bracket, and give the branch."""
    if cursor.peek().text != "W":
        return None
    if cursor.peek(4).text == "1" and cursor.sees("letter", "_", "{", "-", "number", "}", "("):
        cursor.skip("letter", "_", "{", "-", "number", "}")
        return MINUS_ONE
    is_upright = cursor.peek().font in ("mathrm", "operatorname")
    for script in (["_", "{", "number", "}"], ["_", "number"]):
        is_zero = cursor.peek(1 + script.index("number")).text == "0"
        if is_upright and is_zero and cursor.sees("letter", *script, "("):
            cursor.skip("letter", *script)
            return tree.ZERO
    return None


READERS = {
    "function": read_function,
    **dict.fromkeys([r"\sum", r"\prod"], read_sum),
    **dict.fromkeys([r"\inf", r"\sup"], read_extreme),
    r"\int": read_integral,
    r"\Pr": read_binomial_tail,
    **dict.fromkeys(ROOT_SIGNS, read_root_sign),
}
