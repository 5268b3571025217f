"""Reads functions and their arguments, which in print often stand without brackets."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from boundcalc._formula.names import NAME
from boundcalc._formula.tex_cursor import Cursor
from boundcalc._formula.tex_pieces import Piece, ambiguous, call, power, product, quotient, root
from boundcalc._formula.tex_tokens import Gap
from boundcalc._formula.tex_vocabulary import BRACKETS, unsupported
from boundcalc._formula.text import Strength
from boundcalc.errors import AmbiguousFormulaError, FormulaError

if TYPE_CHECKING:
    from boundcalc._formula.tex_reader import Reader

ROOT_SIGNS = {"√": "2", "∛": "3", "∜": "4"}

_Apply = Callable[[Piece], Piece]


def read_function(reader: Reader) -> Piece:
    r"""\log_2^3 n, \exp(x), \max\{a, b\} and their like."""
    cursor = reader.cursor
    name = cursor.take().text
    base, exponent = _scripts(reader, name)

    def apply(*arguments: Piece) -> Piece:
        value = call("log", *arguments, base) if base else call(name, *arguments)
        return power(value, exponent) if exponent else value

    if not cursor.at(*BRACKETS):
        if name in ("min", "max"):
            raise FormulaError(rf"{name} needs a list in brackets, as in \{name}\{{a, b\}}.")
        return _bare_argument(reader, name, apply)
    is_invisible = cursor.at("{") and cursor.peek(1).kind not in BRACKETS
    is_braced_bracket = cursor.at("{") and not is_invisible and cursor.bracket(1)[1] == "}"
    if name in ("min", "max") and is_braced_bracket:
        return _braced_list(reader, apply)
    arguments = reader.arguments()
    # Nobody brackets one letter to raise it, so \ln(m)^4 is a power of the logarithm.
    is_single = arguments[0].text.isdigit() or NAME.fullmatch(arguments[0].text)
    is_clear = not cursor.is_latex or arguments[1:] or (is_single and not is_invisible)
    if cursor.at("^", "!") and not is_clear:
        # A placeholder takes the power, so that it can be shown in both places.
        after = reader.postfix(Piece("#")).text
        inside = Piece(after.replace("#", arguments[0].within(Strength.ATOM)))
        outside = Piece(after.replace("#", f"({apply(*arguments).text})"))
        raise ambiguous(f"the reach of {name}", apply(inside), outside)
    return apply(*arguments)


def _braced_list(reader: Reader, apply: Callable[..., Piece]) -> Piece:
    reader.cursor.expect("{")
    arguments = reader.arguments()
    reader.cursor.expect("}")
    return apply(*arguments)


def _scripts(reader: Reader, name: str) -> tuple[Piece | None, Piece | None]:
    cursor = reader.cursor
    base = exponent = None
    while cursor.at("_", "^"):
        if base is None and cursor.skip("_"):
            if name != "log":
                raise FormulaError(
                    f"{name} with a subscript is not supported: write its value in closed form."
                )
            base = reader.argument("_")
        elif exponent is None and cursor.skip("^"):
            if cursor.at("*") or cursor.sees("{", "*") or cursor.sees("{", "("):
                raise FormulaError(f"an iterated {name} is not supported: write each {name} out.")
            exponent = reader.argument("^")
            if exponent.text == "-1":
                raise AmbiguousFormulaError(
                    f"{name}^{{-1}} is ambiguous: write 1/{name}(x), or the inverse function."
                )
        else:
            raise cursor.unexpected()
    return base, exponent


def _bare_argument(reader: Reader, name: str, apply: _Apply) -> Piece:
    r"""The argument runs over a product of letters, as in \log 2nm, up to the next function."""
    cursor = reader.cursor
    factors = [reader.factor()]
    while reader.at_factor() and not cursor.at("function"):
        is_apart = cursor.peek().gap is Gap.PRINTED
        following = reader.factor()
        joins = factors[-1].shape in ("number", "name") and following.shape in ("name", "bars")
        if is_apart or not joins:
            inside = apply(product([*factors, following]))
            outside = product([apply(product(factors)), following])
            raise ambiguous(f"the reach of {name}", inside, outside)
        factors.append(following)
    argument = product(factors)
    is_closed = argument.shape in ("fraction", "call")
    if is_closed or not cursor.at("/") or cursor.peek(1).kind == "function":
        return apply(argument)
    # log(n/n) and log(1)/x are zero, which nobody writes so: the other reading is meant.
    is_log = name.startswith(("log", "ln"))
    if is_log and cursor.peek(1).kind == "letter" and cursor.peek(1).text == argument.text:
        is_whole_name = cursor.peek(2).kind not in ("_", "'")
        if is_whole_name:
            return apply(argument)
    divisor = _divisor(reader)
    if not (is_log and argument.text == "1"):
        inside, outside = apply(quotient(argument, divisor)), quotient(apply(argument), divisor)
        raise ambiguous(f"the reach of {name}", inside, outside)
    return _closed_reciprocal(reader, name, apply, divisor)


def _closed_reciprocal(reader: Reader, name: str, apply: _Apply, divisor: Piece) -> Piece:
    r"""\log 1/x, unless more follows that might stand under the 1 as well."""
    value = apply(quotient(Piece("1"), divisor))
    is_divided = reader.cursor.skip("/")
    if not is_divided and (not reader.at_factor() or reader.cursor.at("function")):
        return value
    following = reader.factor()
    inside = apply(quotient(Piece("1"), product([divisor, following])))
    outside = quotient(value, following) if is_divided else product([value, following])
    raise ambiguous(f"the reach of {name}", inside, outside)


def _divisor(reader: Reader) -> Piece:
    reader.cursor.expect("/")
    return reader.factor()


def read_root_sign(reader: Reader) -> Piece:
    """Pasted text has lost the bar of √, which showed how far the root reached."""
    cursor = reader.cursor
    sign = cursor.take().kind
    index = Piece(ROOT_SIGNS[sign])
    if cursor.at(*BRACKETS):
        return root(reader.group(), index)
    radicand = reader.factor()
    if cursor.at("/"):
        divisor = _divisor(reader)
        inside, outside = quotient(radicand, divisor), quotient(root(radicand, index), divisor)
    elif reader.at_factor() and not cursor.at(*ROOT_SIGNS):
        following = reader.factor()
        inside = product([radicand, following])
        outside = product([root(radicand, index), following])
    else:
        return root(radicand, index)
    raise ambiguous(f"the reach of {sign}", root(inside, index), outside)


def read_binomial_sum(reader: Reader) -> Piece:
    r"""\sum_{i=0}^{d} \binom{m}{i}, also with i \le d beneath."""
    cursor = reader.cursor
    if not (cursor.skip(r"\sum", "_", "{") and cursor.at("letter")):
        raise unsupported(r"\sum")
    index = cursor.take().text
    if cursor.skip("<="):
        most = reader.sum()
        cursor.expect("}")
    elif cursor.peek(1).text == "0" and cursor.skip("=", "number", "}", "^"):
        most = reader.argument("^")
    else:
        raise unsupported(r"\sum")
    term = reader.factor()
    total = term.text.removeprefix("binomial(").removesuffix(f", {index})")
    is_alone = term.shape == "binomial" and not (reader.at_factor() or cursor.at("*", "/"))
    is_plain = term.text == f"binomial({total}, {index})"
    if not (is_alone and is_plain) or index in NAME.findall(f"{total} {most.text}"):
        raise unsupported(r"\sum")
    return call("binomial_sum", Piece(total), most)


def read_binomial_tail(reader: Reader) -> Piece:
    r"""\Pr\{\mathrm{Bin}(m, p) \le k\}."""
    cursor = reader.cursor
    cursor.take()
    if not (cursor.at(*BRACKETS) and cursor.peek(1).text == "Bin" and cursor.peek(2).kind == "("):
        raise unsupported(r"\Pr")
    closer = BRACKETS[cursor.take().kind]
    cursor.take()
    parameters = reader.arguments()
    cursor.expect("<=")
    most = reader.sum()
    cursor.expect(closer)
    return call("binomial_cdf", most, *parameters)


def lambert_branch(cursor: Cursor) -> str | None:
    r"""Pass over \mathrm{W}_{0} or W_{-1} before a bracket, and give the branch."""
    if cursor.peek().text != "W":
        return None
    if cursor.peek(4).text == "1" and cursor.sees("letter", "_", "{", "-", "number", "}", "("):
        cursor.skip("letter", "_", "{", "-", "number", "}")
        return "-1"
    is_upright = cursor.peek().font in ("mathrm", "operatorname")
    for script in (["_", "{", "number", "}"], ["_", "number"]):
        is_zero = cursor.peek(1 + script.index("number")).text == "0"
        if is_upright and is_zero and cursor.sees("letter", *script, "("):
            cursor.skip("letter", *script)
            return "0"
    return None


READERS = {"function": read_function, r"\sum": read_binomial_sum, r"\Pr": read_binomial_tail}
