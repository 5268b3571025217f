"""The one parser from text to a formula. Nothing in the text is evaluated or run."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import lark
import sympy
from flint import fmpz
from sympy import Integer, Rational, S

from boundcalc._formula import old_tree as tree
from boundcalc._formula.language import (
    ARGUMENT_COUNTS,
    MAX_BRACKETS,
    MAX_DEPTH,
    MAX_LENGTH,
    NUMBER,
    RESERVED,
    SYNONYMS,
    too_deep,
    too_long,
)
from boundcalc._formula.names import NAME, canonical_name, is_letter
from boundcalc._formula.old_tree import Formula
from boundcalc._formula.text import to_text
from boundcalc._formula.typeset import is_latex, is_typeset, plain_text
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import AmbiguousFormulaError, FormulaError

# Past this exponent a literal such as 1e-1000000 stays a power of ten, and is never multiplied out.
_MAX_EXPANDED_EXPONENT = 5_000

CONSTANTS = {"e": S.Exp1, "pi": S.Pi}
RELATIONS = {
    "<=": sympy.Le,
    ">=": sympy.Ge,
    "<": sympy.Lt,
    ">": sympy.Gt,
    "=": sympy.Eq,
    "==": sympy.Eq,
    "!=": sympy.Ne,
}

_GRAMMAR = rf"""
    start: chain (_AND chain)*
    chain: sum (RELATION sum)*
    sum: product (SIGN product)*
    product: signed (TIMES signed)*
    signed: SIGN* power+
    power: postfix (_POWER exponent)?
    exponent: SIGN* power
    postfix: atom BANG?
    ?atom: NUMBER -> number
         | NAME -> name
         | CALLED "(" sum ("," sum)* ")" -> call
         | "(" sum ")" -> bracket

    _AND.3: /and\b/
    CALLED.2: /{NAME.pattern}(?=\s*\()/
    NAME: /{NAME.pattern}/
    NUMBER: /{NUMBER.pattern}/
    RELATION: /<=|>=|==|!=|<|>|=/
    SIGN: /[-+]/
    _POWER.2: /\^|\*\*/
    TIMES: /[*\/]/
    BANG: /!(?!=)/
    %ignore /\s+/
"""
_HINTS = (
    (r"\d,\d{3}\b", " Write numbers without commas, as in 1000000 or 1e6."),
    (r"\d,\d", " Write decimals with a point, as in 0.05."),
    (r"%", " Write a percentage as a fraction: 5% is 0.05."),
    (r"\|", " Write |x| as abs(x)."),
    (r"[\[\]{}]", " Use round brackets, or put LaTeX between $ signs."),
    (r"=[<>]", " Write >= or <=."),
)
# Text that might parse, but not as it was meant.
_MISLEADING = (
    (
        re.compile(r"[\a\x08\f\v][a-z]|\t(imes|ext|frac|heta|ilde)|\r(ight|ceil|floor|vert)"),
        "a backslash has become a control character. In Python, write LaTeX as r'...'.",
    ),
    (re.compile(r"\d,0\d\d\b"), "write numbers without commas, as in 1000000 or 0.005."),
)
_WORDS_OF_A_CONDITION = ("for", "if", "when", "whenever", "where", "with", "provided")
# Names whose nearest spelling is another function altogether.
_FALSE_FRIENDS = {
    **dict.fromkeys(("lg", "lb", "ld"), " Write log2 or log10; log is the natural logarithm."),
    **dict.fromkeys(("sin", "cos", "tan", "cot"), " Circular functions are not supported."),
    "log1p": " Write log(1 + x).",
    "expm1": " Write exp(x) - 1.",
}
_EQUATION_NUMBER = re.compile(r"(?:\b\d++|\))\s++(\(\d{1,3}(?:\.\d{1,2})?\))\s*+$")
_STACKED = re.compile(r"[\w)](?<!\band)[^\S\n]*+\n\s*+(?!and\b)[\w(√]")


def parse(text: str, functions: Collection[str] = ()) -> Formula:
    """Read an expression or a chain of relations. `functions` are symbolic, such as C(r)."""
    if len(text) > MAX_LENGTH:
        raise too_long()
    formula, called = _parse(text, frozenset(functions))
    for name in called:
        if name not in functions:
            hint = "" if is_letter(name) else did_you_mean(name, [*ARGUMENT_COUNTS, *functions])
            hint = _FALSE_FRIENDS.get(name, hint)
            fix = hint or f" For a product, write {clipped(name)}*(...)."
            raise FormulaError(f"there is no function {clipped(name)}.{fix}")
    return formula


def exact_number(literal: str) -> Formula:
    """The exact value of a decimal literal."""
    digits, _, exponent_digits = literal.lower().partition("e")
    whole, _, fraction = digits.partition(".")
    # fmpz reads any number of digits; int stops at 4300.
    mantissa = int(fmpz(whole + fraction))
    exponent = int(fmpz(exponent_digits.lstrip("+") or "0")) - len(fraction)
    if abs(exponent) > _MAX_EXPANDED_EXPONENT + len(literal):
        return tree.mul(Integer(mantissa), tree.power(Integer(10), Integer(exponent)))
    return Rational(mantissa * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))


def check_depth(formula: Formula) -> None:
    level = [formula]
    for _ in range(MAX_DEPTH):
        level = list({id(a): a for part in level for a in tree.arguments_of(part)}.values())
        if not level:
            return
    raise too_deep()


@lru_cache(maxsize=2048)
def _parse(text: str, functions: frozenset[str]) -> tuple[Formula, tuple[str, ...]]:
    _refuse_misleading(text)
    source = plain_text(text, functions).strip()
    if not source:
        raise FormulaError("the formula is empty. Write one such as 'm >= 100*log(m)'.")
    depths = list(accumulate((c == "(") - (c == ")") for c in source))
    if max(depths) > MAX_BRACKETS:
        raise too_deep()
    if depths[-1] or min(depths) < 0:
        raise FormulaError(f"the brackets in '{clipped(source)}' do not match.")
    _refuse_loose_exponent(source)
    try:
        formula: Formula = _parser().parse(source)
    except lark.UnexpectedInput as error:
        raise _syntax_error(source, error) from None
    except RecursionError:
        raise too_deep() from None
    check_depth(formula)
    calls = (part for part in tree.walk(formula) if not part.is_Symbol)
    return formula, tuple(name for name in map(tree.name_of, calls) if name)


def _refuse_misleading(text: str) -> None:
    for pattern, message in _MISLEADING:
        if pattern.search(text):
            raise FormulaError(message)
    if not is_latex(text) and _STACKED.search(text):
        raise AmbiguousFormulaError(
            "a line break between two factors is ambiguous, as text copied from a PDF loses its "
            "fraction bars: write a*b or a/b."
        )
    if not is_typeset(text) and (label := _EQUATION_NUMBER.search(text)):
        raise AmbiguousFormulaError(
            f"the last '{label[1]}' is ambiguous: put * before a factor, "
            "or leave out an equation's number."
        )


def _refuse_loose_exponent(source: str) -> None:
    loose = rf"(?:\^|\*\*)\s*+([-+]?\s*+(?>{NUMBER.pattern}))({NAME.pattern})"
    for found in re.finditer(loose, source):
        number, name = clipped(found[1]), clipped(found[4])
        raise AmbiguousFormulaError(
            f"'^{number}{name}' is ambiguous: write ^({number}*{name}) or ^{number}*{name}."
        )


def _syntax_error(source: str, error: lark.UnexpectedInput) -> FormulaError:
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, source)), "")
    if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
        return FormulaError(f"'{clipped(source)}' ends too early: something is missing after it.")
    position = error.pos_in_stream or 0
    return FormulaError(
        f"cannot read '{clipped(source)}': unexpected '{clipped(source[position:], 12)}' "
        f"at character {position + 1}.{hint}"
    )


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


class _Factor(NamedTuple):
    """A factor, with the number or name that opens it when that stands outside brackets."""

    formula: Formula
    opener: lark.Token | None = None


def _with_signs(signs: list[Any], formula: Formula) -> Formula:
    return tree.neg(formula) if signs.count("-") % 2 else formula


def _check_implied_product(run: list[_Factor]) -> None:
    """Allow 2 e m and 3rate, but neither 1 000 nor the words in 'x > 0 for all x'."""
    previous = None
    for index, (_, token) in enumerate(run):
        if token is not None:
            touching = previous is not None and previous.end_pos == token.start_pos
            is_word = token.type == "NAME" and not is_letter(canonical_name(token))
            if (is_word and not touching) or (token.type == "NUMBER" and index):
                fix = "Write * for a product"
                if token in _WORDS_OF_A_CONDITION:
                    fix = "Give the conditions separately, as with --where"
                raise FormulaError(f"an operator is missing beside '{clipped(token)}'. {fix}.")
        previous = token


def _apply(name: str, arguments: list[Formula]) -> Formula:
    counts = ARGUMENT_COUNTS[name]
    if len(arguments) not in counts:
        more = {1: "", 2: f" or {counts[-1]}"}.get(len(counts), " or more")
        noun = "argument" if counts[-1] == 1 else "arguments"
        raise FormulaError(f"{name} takes {counts[0]}{more} {noun}; got {len(arguments)}.")
    if name == "sqrt":
        return tree.power(arguments[0], S.Half)
    if name in ("log2", "log10"):
        name, arguments = "log", [*arguments, Integer(int(name[3:]))]
    if name == "log" and len(arguments) == 2:
        return tree.div(*map(tree.log, arguments))
    if name == "lambertw" and arguments[1:] not in ([], [S.Zero], [S.NegativeOne]):
        raise FormulaError("the second argument of lambertw is its branch: 0 or -1.")
    return tree.call(tree.FUNCTIONS[name], *arguments)


class _Builder(lark.Transformer[lark.Token, Any]):
    """One method for each rule of the grammar."""

    def start(self, chains: list[Formula]) -> Formula:
        if len(chains) == 1:
            return chains[0]
        if not all(map(tree.is_condition, chains)):
            raise FormulaError("'and' must stand between two inequalities.")
        return tree.all_of(chains)

    def chain(self, items: list[Any]) -> Formula:
        links = zip(items[0::2], items[1::2], items[2::2], strict=False)
        relations = [tree.call(RELATIONS[sign], left, right) for left, sign, right in links]
        return tree.all_of(relations) if relations else items[0]

    def sum(self, items: list[Any]) -> Formula:
        signed = zip(items[1::2], items[2::2], strict=True)
        return tree.add(items[0], *(_with_signs([sign], term) for sign, term in signed))

    def product(self, items: list[Any]) -> Formula:
        factors = list(items[0])
        for operator, run in zip(items[1::2], items[2::2], strict=True):
            if operator == "/" and len(run) > 1:
                top = tree.mul(*factors)
                below = clipped(to_text(tree.div(top, tree.mul(*run))))
                beside = clipped(to_text(tree.mul(tree.div(top, run[0]), *run[1:])))
                raise AmbiguousFormulaError(
                    f"a product after / is ambiguous: write {below} or {beside}."
                )
            factors += run if operator == "*" else [tree.reciprocal(run[0])]
        return tree.mul(*factors) if len(factors) > 1 else factors[0]

    def signed(self, items: list[Any]) -> list[Formula]:
        """The factors of an implied product such as 2 e m."""
        signs = [item for item in items if isinstance(item, lark.Token)]
        run = items[len(signs) :]
        if len(run) > 1:
            _check_implied_product(run)
        return [_with_signs(signs, run[0].formula), *(factor.formula for factor in run[1:])]

    def power(self, items: list[Any]) -> _Factor:
        base: _Factor = items[0]
        return base._replace(formula=tree.power(base.formula, items[1])) if items[1:] else base

    def exponent(self, items: list[Any]) -> Formula:
        return _with_signs(items[:-1], items[-1].formula)

    def postfix(self, items: list[Any]) -> _Factor:
        atom: _Factor = items[0]
        return atom._replace(formula=_apply("factorial", [atom.formula])) if items[1:] else atom

    def number(self, items: list[lark.Token]) -> _Factor:
        return _Factor(exact_number(items[0]), items[0])

    def name(self, items: list[lark.Token]) -> _Factor:
        name = canonical_name(items[0])
        if name in RESERVED:
            raise FormulaError(f"{name} is a function. Put its argument in brackets: {name}(x).")
        return _Factor(CONSTANTS[name] if name in CONSTANTS else sympy.Symbol(name), items[0])

    def call(self, items: list[Any]) -> _Factor:
        name = SYNONYMS.get(items[0], canonical_name(items[0]))
        if name in ARGUMENT_COUNTS:
            return _Factor(_apply(name, items[1:]))
        return _Factor(tree.call(sympy.Function(name), *items[1:]))

    def bracket(self, items: list[Formula]) -> _Factor:
        return _Factor(items[0])
