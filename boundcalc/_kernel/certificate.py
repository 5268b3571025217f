"""Proofs as JSON. Whatever is read out of a file is what the rules are then checked with."""

import dataclasses
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, get_args, get_origin

from flint import fmpz

from boundcalc._formula import tree
from boundcalc._formula.functions import FUNCTIONS
from boundcalc._formula.reading import read
from boundcalc._formula.text import to_text
from boundcalc._kernel import atoms
from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import Goal, context
from boundcalc._kernel.enclosure import ALLOWED
from boundcalc._kernel.proofs import RULES, Proof, blaming, check
from boundcalc._kernel.rules import Lemma, Rule, insist
from boundcalc._kernel.statement import Reduction, Statement, Target, read_limit
from boundcalc._kernel.terms import CACHE_SIZE, Base, Poly, Term, Unworkable, add, number, variable
from boundcalc._stored import Format
from boundcalc._words import clipped
from boundcalc.errors import FormulaError

FORMAT = Format("boundcalc-proof", 2, fix="Save one with check --certificate FILE.")

Json = Any

_ARITY = {"pi": 0, "max": 2, "pow": 2, "binomial": 2, "log": 1, "exp": 1, "abs": 1, "floor": 1}
_NODES: dict[str, Callable[..., tree.Formula]]
_NODES = {"add": tree.Add, "mul": tree.Mul, "pow": tree.Power, "and": tree.All}
_NAME = re.compile(r"[A-Za-z][^#]*")  # names with # are the kernel's own
_NUMBER = re.compile(r"(-?[0-9]+)(?:/([0-9]+))?")
_MAX_DERIVATIVE = 64


def described(statement: Statement) -> dict[str, Json]:
    return {
        "claim": to_text(statement.claim),
        "where": [to_text(hypothesis) for hypothesis in statement.where],
        "integers": list(statement.integers),
        **({"limit": str(statement.limit)} if statement.limit else {}),
    }


def statement_in(document: Json) -> Statement:
    """The statement that `described` wrote."""
    where, integers = (field(tuple[str, ...], document, key) for key in ("where", "integers"))
    claim, *hypotheses = map(read, (field(str, document, "claim"), *where))
    limit = read_limit(field(str, document, "limit")) if "limit" in document else None
    statement = Statement(claim, tuple(hypotheses), integers, limit)
    require_conditions(claim, *hypotheses)
    if not set(integers) <= set(statement.variables):
        raise Unworkable('"integers" names something that is not one of its variables')
    return statement


def require_conditions(*formulas: tree.Formula) -> None:
    for formula in formulas:
        if not tree.is_condition(formula):
            raise FormulaError(
                f"'{clipped(to_text(formula))}' compares nothing. Write it as in x >= 0."
            )


def write(proof: Proof) -> Json:
    """The goal of the first step is the statement, which stands as text."""
    assert isinstance(proof.goal, Statement)
    first = {key: value for key, value in _encode(proof).items() if key != "goal"}
    return FORMAT.stamped({**described(proof.goal), "proof": first})


def replay(document: Json) -> Proof:
    """The proof in a certificate of the present version. Raises if a step is invalid."""
    with blaming("the claim"):
        statement, first = statement_in(document), field(dict, document, "proof")
    proof = _decode_step(first, "1", statement)
    check(proof)
    return proof


def field(kind: Any, holder: Json, key: str) -> Any:
    if key not in holder:
        raise Unworkable(f'"{key}" is missing')
    try:
        return _decode(kind, holder[key])
    except (LookupError, TypeError, ValueError, ArithmeticError):
        raise Unworkable(f'"{key}" is malformed') from None


def rule_in(step: Json) -> tuple[Rule | Reduction, tuple[Lemma, ...]]:
    name = field(str, step, "rule")
    if name not in RULES:
        raise Unworkable(f"there is no rule {clipped(name)!r}")
    values = [field(f.type, step, f.name) for f in dataclasses.fields(RULES[name])]
    return RULES[name](*values), field(tuple[Lemma, ...], {"lemmas": [], **step}, "lemmas")


def _decode_step(step: Json, path: str, statement: Statement | None = None) -> Proof:
    with blaming(f"step {path}"):
        rule, lemmas = rule_in(step)
        kind = Goal if isinstance(rule, Rule) else Statement
        target: Target = statement or field(kind, step, "goal")
        steps = enumerate(field(list, {"premises": [], **step}, "premises"), 1)
        children = tuple(_decode_step(child, f"{path}.{place}") for place, child in steps)
    return Proof(target, rule, children, lemmas)


def _encode(value: object) -> Json:
    match value:
        case Proof(target, rule, children, lemmas):
            fields = {f.name: getattr(rule, f.name) for f in dataclasses.fields(rule)}
            fields |= {key: v for key, v in (("lemmas", lemmas), ("premises", children)) if v}
            named = {"goal": target, "rule": type(rule).__name__, **fields}
            return {key: _encode(item) for key, item in named.items()}
        case Goal(known, fact):
            facts = sorted(known.given, key=lambda each: (each.term.rank, each.relation))
            return {"fact": _encode(fact), "where": _encode(facts), "whole": sorted(known.whole)}
        case Statement(claim, where, integers, limit):
            parts = {"claim": _encode(claim), "where": _encode(where), "whole": list(integers)}
            return parts | ({"limit": str(limit)} if limit else {})
        case tree.Formula():
            return _encode_formula(value)
        case Term():
            return _encode_term(value)
        case tuple() | list():
            return [_encode(item) for item in value]
    return value


@lru_cache(CACHE_SIZE)
def _encode_term(term: Term) -> Json:
    parts = [
        _encode_base(base) if exponent == 1 else ["^", _encode_base(base), str(exponent)]
        for base, exponent in term.factors
    ]
    if term.coefficient != 1 or not parts:
        parts.insert(0, str(term.coefficient))
    return parts[0] if len(parts) == 1 else ["*", *parts]


def _encode_base(base: Base) -> Json:
    if isinstance(base, Poly):
        return ["+", *map(_encode_term, base.summands)]
    if base.kind == "var":
        return base.label
    return [base.kind, *map(_encode_term, base.args), *[base.label] * (base.kind == "gamma")]


def _decode(kind: Any, data: Json) -> Any:
    if kind is Term:
        return _decode_term(_frozen(data))
    if kind is Fact:
        term, relation = data
        insist(relation in ALLOWED)
        return Fact(_decode(Term, term), relation)
    if kind is Goal:
        where, whole = _decode(tuple[Fact, ...], data["where"]), data["whole"]
        return Goal(context(where, _decode(tuple[str, ...], whole)), _decode(Fact, data["fact"]))
    if kind is tree.Formula:
        return _decode_formula(data)
    if kind is Statement:
        claim, *given = map(_decode_formula, (data["claim"], *data["where"]))
        limit = read_limit(_decode(str, data["limit"])) if "limit" in data else None
        return Statement(claim, tuple(given), _decode(tuple[str, ...], data["whole"]), limit)
    if hasattr(kind, "_fields") and type(data) is list:
        kinds = kind.__annotations__.values()
        return kind(*(_decode(*pair) for pair in zip(kinds, data, strict=True)))
    if get_origin(kind) is tuple and type(data) is list:
        return tuple(_decode(get_args(kind)[0], item) for item in data)
    if type(data) is not kind or (kind is str and "#" in data):
        raise TypeError
    return data


def _encode_formula(formula: tree.Formula) -> Json:
    """The tree as it stands, since text would be read back in a shape of the reader's choosing."""
    if isinstance(formula, tree.Variable | tree.Number):
        return formula.name if isinstance(formula, tree.Variable) else str(formula.value)
    index = [formula.index] if isinstance(formula, tree.Binder) else []
    return [formula.op, *index, *map(_encode_formula, formula.args)]


def _decode_formula(data: Json) -> tree.Formula:
    if type(data) is str:
        return tree.Variable(data) if _NAME.fullmatch(data) else tree.Number(_decode_number(data))
    head, *rest = data
    parts = [_decode_formula(part) for part in rest]
    if head in get_args(tree.BinderKind):
        index, body, low, high = parts
        insist(isinstance(index, tree.Variable))
        return tree.Binder(head, body, rest[0], low, high)
    if head in tree.MIRRORED:
        left, right = parts
        return tree.Relation(left, head, right)
    if head in _NODES:
        return _NODES[head](*parts)
    if head in ("e", "pi", "oo"):
        return tree.Constant(head)
    record = FUNCTIONS[head]
    insist(len(parts) == len(record.parameters) or (record.variadic and len(parts) > 1))
    return tree.Call(head, *parts)


def _frozen(data: Json) -> Json:
    return tuple(map(_frozen, data)) if type(data) is list else data


def _decode_number(text: str) -> Fraction:
    match = _NUMBER.fullmatch(text)
    if not match:
        raise ValueError
    return Fraction(int(fmpz(match[1])), int(fmpz(match[2] or "1")))


@lru_cache(CACHE_SIZE)
def _decode_term(data: Json) -> Term:
    if type(data) is str:
        return variable(data) if _NAME.fullmatch(data) else number(_decode_number(data))
    head, *rest = data
    if head == "^":
        return atoms.raised(_decode_term(rest[0]), _decode_number(rest[1]))
    if head == "gamma":
        insist(0 <= _decode(int, rest[1]) <= _MAX_DERIVATIVE)
        return atoms.gamma(_decode_term(rest[0]), rest[1])
    args = tuple(map(_decode_term, rest))
    if head in ("+", "*"):
        return add(*args) if head == "+" else reduce(Term.__mul__, args)
    insist(len(args) == (_ARITY[head] if head in _ARITY else len(atoms.record_of(head).parameters)))
    return atoms.apply(head, args)
