"""Trusted. Proofs as JSON, and the checker that replays them."""

import dataclasses
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, get_args, get_origin

from flint import fmpz

from boundcalc._formula.old import to_text
from boundcalc._prove import atoms, boxes, rules, segments
from boundcalc._prove.atoms import Fact
from boundcalc._prove.context import ALLOWED, Goal
from boundcalc._prove.rules import Lemma, Proof, Step
from boundcalc._prove.statement import Statement
from boundcalc._prove.terms import ONE, Base, NoValue, Poly, Term, Unworkable, add, number, variable
from boundcalc._words import clipped
from boundcalc.errors import CertificateError, FileError, InputError

FORMAT, VERSION = "boundcalc-proof", 1

Json = Any

_RULES: dict[str, type[rules.Rule]] = {
    rule.__name__: rule
    for rule in (
        *(rules.Evident, rules.Restate, rules.Cases, rules.Sum, rules.Product, rules.Sides),
        *(rules.Equal, rules.Rename, rules.NameFloor, rules.Contrapose, rules.Stirling),
        *(segments.Forget, segments.Monotone, segments.Concave),
        *(segments.Induction, boxes.Subdivide),
    )
}
_ARITY = {"pi": 0, "max": 2, "pow": 2, "binomial": 2}
_ARITY |= dict.fromkeys(["log", "exp", "abs", "erfc", "floor"], 1)
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_NUMBER = re.compile(r"(-?[0-9]+)(?:/([0-9]+))?")
_MALFORMED = (ArithmeticError, LookupError, TypeError, ValueError, RecursionError)


def write(statement: Statement, proofs: list[Proof]) -> Json:
    return {
        "format": FORMAT,
        "version": VERSION,
        "claim": to_text(statement.claim),
        "where": [to_text(hypothesis) for hypothesis in statement.where],
        "integers": list(statement.integers),
        "proofs": [_encode(proof) for proof in proofs],
    }


def replay(document: Json) -> tuple[Statement, list[Proof]]:
    """The statement that a certificate proves, and its proofs. Raises if a step is invalid."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise FileError("this is not a boundcalc proof. Save one with check --certificate FILE.")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise FileError("the proof has no valid format version. Save it again.")
    if version > VERSION:
        raise FileError(f"the proof's format is newer than version {VERSION}. Upgrade boundcalc.")
    with _blaming("the claim"):
        lists = (list(_field(tuple[str, ...], document, key)) for key in ("where", "integers"))
        statement = Statement.read(_field(str, document, "claim"), *lists)
        if not set(statement.integers) <= set(statement.variables):
            raise Unworkable('"integers" names something that is not one of its variables')
        obligations, trouble = statement.obligations()
        if trouble is not None:
            raise Unworkable(trouble)
        goals = [obligation.goal for obligation in obligations]
        steps = _field(list, document, "proofs")
    proofs = list(_decode_steps(steps, ""))
    check(goals, proofs)
    return statement, proofs


def check(goals: list[Goal], proofs: list[Proof], path: str = "") -> None:
    """Steps are named by their places in the tree: 2.1 is the first premise of the second proof."""
    with _blaming(f"step {path[:-1]}" if path else "the claim"):
        if len(goals) != len(proofs):
            raise Unworkable(f"the steps given number {len(proofs)}, and the goals {len(goals)}")
    for place, (target, proof) in enumerate(zip(goals, proofs, strict=True), 1):
        with _blaming(f"step {path}{place} ({type(proof.step.rule).__name__})"):
            premises = [premise.goal for premise in proof.step.premises(target)]
            check(premises, list(proof.children), f"{path}{place}.")


@contextmanager
def _blaming(part: str) -> Iterator[None]:
    """Turn any failure into a rejection that says where it happened."""
    try:
        yield
    except (*_MALFORMED, InputError) as error:
        is_worded = isinstance(error, Unworkable | NoValue | InputError)
        reason = str(error).rstrip(".") if is_worded else "it is malformed"
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else reason
        raise CertificateError(f"the proof does not replay: in {part}, {reason}.") from error


def _field(kind: Any, holder: Json, key: str) -> Any:
    if key not in holder:
        raise Unworkable(f'"{key}" is missing')
    try:
        return _decode(kind, holder[key])
    except (LookupError, TypeError, ValueError, ArithmeticError):
        raise Unworkable(f'"{key}" is malformed') from None


def _decode_steps(steps: list[Json], path: str) -> Iterator[Proof]:
    for place, data in enumerate(steps, 1):
        with _blaming(f"step {path}{place}"):
            data = {"lemmas": [], "premises": [], **data}
            name = _field(str, data, "rule")
            if name not in _RULES:
                raise Unworkable(f"there is no rule {clipped(name)!r}")
            values = [_field(f.type, data, f.name) for f in dataclasses.fields(_RULES[name])]
            step = Step(_RULES[name](*values), _field(tuple[Lemma, ...], data, "lemmas"))
            children = tuple(_decode_steps(_field(list, data, "premises"), f"{path}{place}."))
        yield Proof(step, children)


def _encode(value: Any) -> Json:
    if isinstance(value, Proof):
        rule = value.step.rule
        fields = {field.name: getattr(rule, field.name) for field in dataclasses.fields(rule)}
        extras = {"lemmas": value.step.lemmas, "premises": value.children}
        fields |= {key: items for key, items in extras.items() if items}
        return {"rule": type(rule).__name__, **{key: _encode(v) for key, v in fields.items()}}
    if isinstance(value, tuple):
        return [_encode(item) for item in value]
    if not isinstance(value, Term):
        return value
    parts = [
        _encode_base(base) if exponent == 1 else ["^", _encode_base(base), str(exponent)]
        for base, exponent in value.factors
    ]
    if value.coefficient != 1 or not parts:
        parts.insert(0, str(value.coefficient))
    return parts[0] if len(parts) == 1 else ["*", *parts]


def _encode_base(base: Base) -> Json:
    if isinstance(base, Poly):
        return ["+", *map(_encode, base.summands)]
    if base.kind == "var":
        return base.label
    return [base.kind, *map(_encode, base.args), *([base.label] if base.kind == "gamma" else [])]


def _decode(kind: Any, data: Json) -> Any:
    if kind is Term:
        return _decode_term(data)
    if kind is Fact:
        term, relation = data
        rules.insist(relation in ALLOWED)
        return Fact(_decode_term(term), relation)
    if kind is Lemma:
        place, fact = data
        return Lemma(_decode(str, place), _decode(Fact, fact))
    if get_origin(kind) is tuple and type(data) is list:
        return tuple(_decode(get_args(kind)[0], item) for item in data)
    if type(data) is not kind or (kind is str and "#" in data):  # such names are the checker's own
        raise TypeError
    return data


def _decode_number(text: str) -> Fraction:
    match = _NUMBER.fullmatch(text)
    if not match:
        raise ValueError
    return Fraction(int(fmpz(match[1])), int(fmpz(match[2] or "1")))


def _decode_term(data: Json) -> Term:
    """Whatever term comes out is the one that the rule is checked with."""
    if type(data) is str:
        return variable(data) if _NAME.fullmatch(data) else number(_decode_number(data))
    head, *rest = data
    if head == "^":
        return atoms.raised(_decode_term(rest[0]), _decode_number(rest[1]))
    if head == "gamma":
        rules.insist(0 <= _decode(int, rest[1]) <= 64)
        return atoms.gamma(_decode_term(rest[0]), rest[1])
    args = tuple(map(_decode_term, rest))
    if head == "+":
        return add(*args)
    if head == "*":
        result = ONE
        for factor in args:
            result *= factor
        return result
    rules.insist(len(args) == _ARITY[head])
    return atoms.apply(head, args)
