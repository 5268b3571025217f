"""Random formulas in the oracle's form, and their spelling as plain text, LaTeX and SymPy."""

from fractions import Fraction

import sympy

from .oracle import BINDERS, INFINITIES

NUMBERS = [Fraction(whole) for whole in (1, 1, 2, 2, 2, 3, 3, 4, 5, 8, 10, 16, 100)]
NUMBERS += map(Fraction, ["1/2", "1/2", "1/3", "3/2", "1/10", "1/20", "1/1000"])
EXPONENTS = [*map(Fraction, [2, 2, 2, 3, 4, -1, -2, "1/2", "1/3", "3/2", "-1/2", 0])]
COMMON = ["log", "log", "log", "sqrt", "sqrt", "exp", "neg", "abs", "max", "min", "log2"]
RARE = ["cosh", "sinh", "tanh", "erf", "erfc", "floor", "ceil", "factorial", "lambertw"]
RARE += ["binomial", "kl", "sin", "cos", "tan", "asin", "acos", "atan", "Phi", "Phi_inv"]
RARE += ["erfinv", "gamma_fn", "kl_inv"]
BINARY = {"max", "min", "binomial", "kl", "kl_inv"}
OF_CHANCES = {"kl", "kl_inv", "asin", "acos", "Phi_inv", "erfinv"}
INVERSES = [
    ("log", lambda _: "e"),
    ("log", lambda u: ("exp", u)),
    ("exp", lambda u: ("log", u)),
    ("sqrt", lambda u: ("^", u, Fraction(2))),
]


def formula(rng, names, depth, rare=0.15, earlier=None):
    """`rare` is the share of calls that are to the less usual functions.

    Rewrites go wrong where something cancels, so `earlier` parts recur and inverses meet.
    """
    earlier = [] if earlier is None else earlier

    def part():
        if earlier and rng.random() < 0.12:
            return rng.choice(earlier)
        earlier.append(formula(rng, names, depth - rng.choice([1, 1, 2]), rare, earlier))
        return earlier[-1]

    if depth > 0 and rng.random() < 0.08:
        outer, inner = rng.choice(INVERSES)
        return (outer, (rng.choice("*//+"), *rng.sample([part(), inner(part())], 2)))
    draw = rng.random()
    if depth <= 0:
        if draw < 0.55 and names:
            return rng.choice(names)
        return rng.choice(NUMBERS) if draw < 0.88 else rng.choice(["e", "e", "pi"])
    if draw < 0.52:
        return (rng.choice("++-**//"), part(), part())
    if draw < 0.62:
        return ("^", part(), rng.choice(EXPONENTS))
    if draw < 0.67:
        return ("^", rng.choice([part(), "e", Fraction(2)]), formula(rng, names, 0))
    name = rng.choice(RARE if rng.random() < rare else COMMON)
    operands = [part() for _ in range(2 if name in BINARY else 1)]
    if name in OF_CHANCES and rng.random() < 0.8:
        operands = [("/", Fraction(1), ("+", Fraction(1), it)) for it in operands]
    return (name, *operands)


def binder(rng, names, top=None):
    """Mostly one that has a value. `top` is its upper end, or else one of `names` may be."""
    kind = rng.choice(["sum", "sum", "integral", "integral", "product", "inf", "sup"])
    index = "i" if kind in ("sum", "product") else "t"
    body = containing(rng, index, names, rng.choice([1, 1, 2]), 0.25)
    low = Fraction(rng.choice([0, 1, 1, 1, 2, 3]))
    high = top or rng.choice(["oo", "oo", low + 1, low + 4, low + 30])
    if index == "i" and high != "oo":
        return (kind, body, index, low, top or low + rng.choice([-1, 0, 5, 40, 1200]))
    if kind in ("inf", "sup"):
        wall = rng.choice([("^", index, Fraction(2)), ("+", index, ("/", _ONE, index))])
        body = rng.choice([body, ("+" if kind == "inf" else "-", body, wall)])
    elif high == "oo":
        dampers = [("^", Fraction(2), index), ("exp", ("^", index, Fraction(2)))]
        dampers += [("^", ("+", _ONE, index), Fraction(p)) for p in (1, "3/2", 2, 4)]
        if kind == "sum":
            dampers += [("factorial", index), ("*", ("^", -_ONE, index), ("^", index, Fraction(2)))]
        body = ("/", body, rng.choice(dampers))
        body = ("+", _ONE, body) if kind == "product" else body
    is_two_sided = index == "t" and rng.random() < 0.15
    return (kind, body, index, ("-oo" if high == "oo" else -_ONE) if is_two_sided else low, high)


def names_in(formula):
    if isinstance(formula, tuple) and formula[0] in BINDERS:
        return names_in(("+", *formula[1:])) - {formula[2], *INFINITIES}
    if isinstance(formula, tuple):
        return set().union(*map(names_in, formula[1:]))
    return {formula} - {"e", "pi"} if isinstance(formula, str) else set()


def containing(rng, name, others, depth, rare=0.1):
    while name not in names_in(found := formula(rng, [name, name, *others], depth, rare)):
        pass
    return found


_RANKS = {"+": 1, "-": 1, "neg": 1, "*": 2, "/": 2, "^": 3}
_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\geq"}


def _rank(formula):
    if isinstance(formula, Fraction):
        return 1 if formula < 0 else 4 if formula.denominator in (1, 10, 20, 1000) else 2
    return _RANKS.get(formula[0], 4) if isinstance(formula, tuple) else 4


def plain(formula, least=0):
    """With only the brackets that precedence needs."""
    if _rank(formula) < least:
        return f"({plain(formula)})"
    if isinstance(formula, Fraction) and formula.denominator in (10, 20, 1000):
        return str(float(formula))
    if not isinstance(formula, tuple):
        return str(formula)
    head, *parts = formula
    if head in _SIGNS:
        return f"{plain(parts[0])} {head} {plain(parts[1])}"
    if head == "neg":
        return f"-{plain(parts[0], 2)}"
    if head in _RANKS:
        rank = _RANKS[head]
        return (
            f"{plain(parts[0], rank + (head == '^'))}{head}{plain(parts[1], rank + (head != '^'))}"
        )
    return f"{head}({', '.join(map(plain, parts))})"


_TEMPLATES = {
    "/": r"\frac{#}{#}",
    "sqrt": r"\sqrt{#}",
    "log": r"\ln\left(#\right)",
    "log2": r"\log_2\left(#\right)",
    "abs": r"\left|#\right|",
    "floor": r"\lfloor #\rfloor",
    "ceil": r"\left\lceil #\right\rceil",
    "max": r"\max\{#, #\}",
    "min": r"\min\left(#, #\right)",
    "factorial": r"\left(#\right)!",
    "binomial": r"\binom{#}{#}",
    **{name: rf"\{name}(#)" for name in ("exp", "cosh", "sinh", "tanh", "sin", "cos", "tan")},
    **{f"a{name}": rf"\arc{name}(#)" for name in ("sin", "cos", "tan")},
    "Phi": r"\Phi(#)",
    "Phi_inv": r"\Phi^{-1}(#)",
    "gamma_fn": r"\Gamma(#)",
    "kl_inv": r"\mathrm{kl}^{-1}(#, #)",
}
_BINDER_TEMPLATES = {
    "sum": r"\sum_{{{1}={2}}}^{{{3}}} {0}",
    "product": r"\prod_{{{1}={2}}}^{{{3}}} {0}",
    "integral": r"\int_{{{2}}}^{{{3}}} {0} \,d{1}",
    "inf": r"\inf_{{{1} \in ({2}, {3})}} {0}",
    "sup": r"\sup_{{{1} \in ({2}, {3})}} {0}",
}
_SYMBOLS = {"pi": r"\pi ", "eps": r"\varepsilon ", "oo": r"\infty", "-oo": r"-\infty"}


def latex(formula, least=0):
    is_call = isinstance(formula, tuple) and formula[0] not in _RANKS
    if _rank(formula) < least or (least == 4 and is_call):
        return rf"\left({latex(formula)}\right)"
    if isinstance(formula, Fraction) and _rank(formula) == 2:
        return rf"\tfrac{{{formula.numerator}}}{{{formula.denominator}}}"
    if not isinstance(formula, tuple):
        return _SYMBOLS.get(formula) or plain(formula)
    head, *parts = formula
    if head in _SIGNS:
        return f"{latex(parts[0])} {_SIGNS[head]} {latex(parts[1])}"
    if head in BINDERS:
        return _BINDER_TEMPLATES[head].format(latex(parts[0], 2), *map(latex, parts[1:]))
    if head == "neg":
        return f"-{latex(parts[0], 2)}"
    if head in "+-":
        return f"{latex(parts[0], 1)} {head} {latex(parts[1], 2)}"
    if head == "*":
        is_implied = _rank(parts[0]) == 4 and isinstance(parts[0], Fraction)
        is_implied &= isinstance(parts[1], str)
        return latex(parts[0], 2) + (r"\," if is_implied else r" \cdot ") + latex(parts[1], 2)
    if head == "^":
        return f"{latex(parts[0], 4)}^{{{latex(parts[1])}}}"
    template = _TEMPLATES.get(head) or rf"\operatorname{{{head}}}({', '.join('#' * len(parts))})"
    first, *pieces = template.split("#")
    return first + "".join(latex(part) + piece for part, piece in zip(parts, pieces, strict=True))


_CLASSES = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "^": sympy.Pow,
    "max": sympy.Max,
    "min": sympy.Min,
    "abs": sympy.Abs,
    "ceil": sympy.ceiling,
    "lambertw": sympy.LambertW,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    "==": sympy.Eq,
    "!=": sympy.Ne,
    "and": sympy.And,
    "or": sympy.Or,
    **{name: getattr(sympy, name) for name in ("log", "exp", "cosh", "sinh", "tanh", "floor")},
    **{name: getattr(sympy, name) for name in ("erf", "erfc", "factorial", "binomial", "erfinv")},
    **{name: getattr(sympy, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    "gamma_fn": sympy.gamma,
    "sum": sympy.Sum,
    "product": sympy.Product,
    "integral": sympy.Integral,
}
_CONSTANTS = {"e": sympy.E, "pi": sympy.pi, "oo": sympy.oo, "-oo": -sympy.oo}
_HEADS = {kind: head for head, kind in _CLASSES.items()}
_ONE = Fraction(1)


def _in_sympys_terms(head, a, b=None):
    match head:
        case "-":
            return ("+", a, ("neg", b))
        case "neg":
            return ("*", -_ONE, a)
        case "/":
            return ("*", a, ("^", b, -_ONE))
        case "sqrt":
            return ("^", a, _ONE / 2)
        case "log2":
            return ("/", ("log", a), ("log", 2 * _ONE))
    if head != "kl":
        raise KeyError(head)
    ones = [("-", _ONE, it) for it in (a, b)]
    return ("+", *(("*", p, ("log", ("/", p, q))) for p, q in [(a, b), ones]))


def to_sympy(formula, evaluate):
    """With `evaluate`, SymPy rewrites the arithmetic as it does for users, and so may change it."""
    if isinstance(formula, Fraction):
        return sympy.Rational(formula)
    if isinstance(formula, str):
        return _CONSTANTS.get(formula) or sympy.Symbol(formula)
    head, *parts = formula
    if head not in _CLASSES:
        return to_sympy(_in_sympys_terms(head, *parts), evaluate)
    operands = [to_sympy(part, evaluate) for part in parts]
    if head in BINDERS:
        return _CLASSES[head](operands[0], tuple(operands[1:]))
    return _CLASSES[head](*operands, evaluate=evaluate and head in ("+", "*", "^", "exp", "log"))


def from_sympy(expression):
    """Raises KeyError for what is not a real formula, such as SymPy's complex infinity."""
    if expression.is_Rational:
        return Fraction(expression.p, expression.q)
    if expression.is_Symbol:
        return expression.name
    if not expression.args:
        return {theirs: name for name, theirs in _CONSTANTS.items()}[expression]
    if _HEADS.get(expression.func) in BINDERS:
        body, limits = expression.args
        return (_HEADS[expression.func], *map(from_sympy, [body, *limits]))
    head, (result, *others) = _HEADS.get(expression.func), map(from_sympy, expression.args)
    head = head or {name: name for name in RARE}[expression.func.__name__]
    if head not in "+*":
        return (head, result, *others)
    for other in others:
        result = (head, result, other)
    return result
