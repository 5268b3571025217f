"""One random case for each seed: a question to boundcalc's public calls, and mpmath's judgement."""

import contextlib
import random
import re
import traceback
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import mpmath

import boundcalc as bc
from boundcalc import errors

from .formulas import (
    NUMBERS,
    binder,
    containing,
    formula,
    from_sympy,
    latex,
    names_in,
    plain,
    to_sympy,
)
from .limits import ends, holds
from .oracle import Doubt, Patience, Undefined, is_exact, real, trust, value

# A disagreement counts only if it persists at each of these numbers of digits.
PRECISIONS = [60, 400, 2500]
SECONDS = 0.3
VALUES = [*NUMBERS, Fraction(0), Fraction(-1), Fraction(-5, 2), Fraction(7), Fraction(12345)]
ORDERS = ["<=", ">=", "<=", ">=", "<", ">"]
HAIR = Fraction(1, 10**15)
NO_ANSWER = (errors.UndecidedError, errors.InputError, errors.NoSolutionError)


class Wrong(Exception):
    """boundcalc and mpmath disagree."""


class Outcome(NamedTuple):
    kind: str
    result: str  # agreed, unjudged, unanswered or wrong
    detail: str = ""


class Case:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.form = ["plain", "latex", "sympy"][seed % 3]
        self.asked = ""

    def enter(self, tree):
        """What boundcalc is given, and what that means."""
        given = f"${latex(tree)}$" if self.form == "latex" else plain(tree)
        if self.form == "sympy":
            try:
                given = to_sympy(tree, evaluate=self.rng.random() < 0.5)
                tree = from_sympy(given)
            except (KeyError, TypeError, ValueError, ZeroDivisionError):
                given = plain(tree)
        self.asked += f"{given if isinstance(given, str) else 'SymPy: ' + plain(tree)}  "
        return given, tree

    def values(self, names, choices):
        at = {name: self.rng.choice(choices) for name in sorted(names)}
        self.asked += " ".join(f"{name}={number}" for name, number in at.items())
        return at

    def relation(self, unknown, others, depth):
        sides = [containing(self.rng, unknown, others, depth)]
        sides.append(formula(self.rng, [unknown, *others][self.rng.random() < 0.6 :], 1, 0))
        self.rng.shuffle(sides)
        return (self.rng.choice(ORDERS), *sides)


def expect(condition, message):
    if not condition:
        raise Wrong(message)


def figure(text):
    exponent = int(text.lower().partition("e")[2] or 0)
    return Fraction(Decimal(text)) if abs(exponent) < 5000 else mpmath.mpf(text)


def judge_value(tree, at, shown, digits, upwards):
    """`shown` is None where boundcalc says that there is no value."""
    try:
        true = value(tree, at)
    except Undefined:
        return expect(shown is None, f"gave {shown} where there is no value")
    expect(shown is not None, f"gave no value for {mpmath.nstr(real(true), 20)}")
    given = real(figure(shown))
    error, size = given - real(true), abs(real(true))
    unit = size and mpmath.mpf(10) ** (mpmath.floor(mpmath.log10(size) + 1e-30) + 1 - digits)
    low, high = (-unit * 1e-20, unit) if upwards else (-unit / 2, unit / 2)
    message = f"gave {shown} for {mpmath.nstr(real(true), digits + 5)}"
    return expect(low * (1 + 1e-12) <= error <= high * (1 + 1e-12), message)


def ask_eval(case):
    digits, upwards = case.rng.choice([3, 20, 20, 25]), case.rng.random() < 0.25
    tree = formula(case.rng, ["x", "y", "eps"], case.rng.randint(2, 4), rare=0.3)
    given, tree = case.enter((">=", "z", tree) if upwards else tree)
    tree = tree[2] if upwards else tree
    at = case.values(names_in(tree), VALUES)
    try:
        shown = bc.evaluate(given, at, digits=digits).to_json()["value"]
    except errors.UndefinedError:
        shown = None
    return lambda: judge_value(tree, at, shown, digits, upwards)


def ask_binder(case):
    digits = case.rng.choice([4, 12, 20])
    given, tree = case.enter(binder(case.rng, ["a"]))
    at = case.values(names_in(tree), VALUES)
    try:
        shown = bc.evaluate(given, at, digits=digits).to_json()["value"]
    except errors.UndefinedError:
        shown = None

    def judge():
        try:
            low, high = ends(tree, at)
        except Undefined:
            return expect(shown is None, f"gave {shown} where there is no value")
        message = f"gave {shown} for {mpmath.nstr(low, 22)} to {mpmath.nstr(high, 22)}"
        if shown is not None:
            found = real(figure(shown))
            slack = abs(found) * 5.001 * mpmath.mpf(10) ** -digits
            expect(low - slack <= found <= high + slack, message)
        trust(high - low <= 1e-2 * abs(high) + 1e-15)
        return expect(shown is not None, message)

    return judge


def probes(rng, whole, marks):
    """Points of every size, and some close to each mark."""
    points = {Fraction(rng.randint(1, 400), 40) for _ in range(4)}
    points |= {Fraction(rng.randint(10, 99), 10) * Fraction(10) ** k for k in (-6, -2, 0, 1, 3, 9)}
    for mark in marks:
        step = Fraction(1) if whole else mark * HAIR
        points |= {mark - step, mark + step, mark * Fraction(11, 10), mark * 3, mark / 2}
    return sorted({Fraction(int(it)) if whole else it for it in [*points, Fraction(1)]} - {0})


def judge_solution(tree, name, at, data, seed):
    def truth(point):
        with contextlib.suppress(Doubt):
            return holds(tree, {**at, name: point})
        return "doubt"

    whole, certificate = name == "m", data["certificates"].get(name)
    spans = (
        [(certificate["holds_from"], certificate["holds_to"])] if certificate else data["ranges"]
    )
    ranges = [[end and figure(end) for end in span] for span in spans]
    marks = [end for span in ranges for end in span if end]
    trust(is_exact(*marks))
    # Outside the ranges it must fail, except that a certificate is silent on smaller values.
    silent_below = (ranges[0][0] or 0) if certificate else 0
    if certificate:
        answer, is_least = figure(data["answer"][name]), certificate["kind"] == "least"
        expect(answer == 0 or holds(tree, {**at, name: answer}), f"the answer in {spans} fails")
        beyond = answer + (-1 if is_least else 1) * (1 if whole else answer * HAIR)
        hole = answer.limit_denominator(10**6)  # one point without a value ends a range too
        is_cut = not whole and abs(hole - answer) < answer * HAIR and truth(hole) is not True
        expect(beyond <= 0 or is_cut or truth(beyond) is not True, f"{spans} goes on")
    for point in probes(random.Random(seed), whole, marks):
        if point <= silent_below or (
            not whole and any(abs(point / it - 1) < HAIR / 2 for it in marks)
        ):
            continue
        inside = any((low or 0) <= point <= (high or point) for low, high in ranges)
        found = truth(point)
        expect(found == "doubt" or bool(found) == inside, f"{spans}, but {found} at {real(point)}")


def ask_solve(case):
    name = case.rng.choice("mx")
    given, tree = case.enter(case.relation(name, ["a", "b"], case.rng.randint(1, 3)))
    at = case.values(names_in(tree) - {name}, NUMBERS)
    data = bc.solve(given, name, at, timeout=SECONDS).to_json()
    return lambda: judge_solution(tree, name, at, data, case.asked)


def ask_solve_binder(case):
    """The unknown is the upper end, or is in the body."""
    side = None
    while "m" not in names_in(side):
        side = binder(case.rng, *case.rng.choice([([], "m"), (["m"],)]))
    given, tree = case.enter((case.rng.choice(ORDERS), side, case.rng.choice(NUMBERS)))
    data = bc.solve(given, "m", timeout=SECONDS).to_json()
    return lambda: judge_solution(tree, "m", {}, data, case.asked)


def ask_table(case):
    digits, solved = case.rng.choice([2, 4, 20]), case.rng.random() < 0.3
    tree = containing(case.rng, "a", [], 1 if solved else 3, 0.3)
    if solved:
        tree = (case.rng.choice(ORDERS), containing(case.rng, "m", ["a"], 2), tree)
    given, tree = case.enter(tree)
    column = case.rng.sample(sorted(set(NUMBERS if solved else VALUES)), 3)
    unknown = ["m"] if solved else []
    table = bc.table(given, *unknown, vary={"a": column}, digits=digits, timeout=SECONDS).to_json()
    marks = {gap["row"]: gap["mark"] for gap in table["gaps"]}

    def judge():
        for row, (a, cells) in enumerate(zip(column, table["rows"], strict=True)):
            case.asked += f" a={a}"
            if not solved and marks.get(row, "n/a") == "n/a":
                shown = cells[1]
                judge_value(tree, {"a": a}, shown, digits, upwards=False)
            elif solved and cells[1] is not None:
                for m in re.findall(r"\d[\d.e+]*", cells[1]):  # one number, or the ends of ranges
                    expect(holds(tree, {"a": a, "m": figure(m)}), f"m = {cells[1]} fails")
            elif marks[row] == "none":
                judge_solution(tree, "m", {"a": a}, {"certificates": {}, "ranges": []}, row)

    return judge


def isolable(rng):
    """A relation that holds x once, in a quadratic, or beside its own logarithm."""

    shared = (rng.choice("+-"), "a", rng.choice(["b", *NUMBERS[:4]]))

    def constant():
        return shared if rng.random() < 0.3 else formula(rng, ["a", "b"], rng.choice([0, 0, 1]), 0)

    side = rng.choice(["x"] * 4 + [("^", "x", Fraction(2)), ("log", "x")])
    if side != "x":
        side = (rng.choice("+-"), ("*", constant(), side), ("*", constant(), "x"))
    for _ in range(rng.randint(1, 3) if side == "x" else 0):
        operands = rng.sample([side, constant()], 2)
        choices = [(sign, *operands) for sign in "+-*//"] + [("^", side, Fraction(2))]
        side = rng.choice([*choices, (rng.choice(["log", "exp", "sqrt", "neg"]), side)])
    return (rng.choice(ORDERS), side, constant())


def all_hold(conditions, at):
    return all(
        {"and": all, "or": any}[it[0]](all_hold([part], at) for part in it[1:])
        if it[0] in ("and", "or")
        else holds(it, at)
        for it in conditions
    )


def ask_symbolic(case):
    given, tree = case.enter(isolable(case.rng))
    form = bc.solve_symbolic(given, "x")
    relations, provisos = ([*map(from_sympy, it)] for it in (form.relations, form.provisos))
    points = [{"a": case.rng.choice(NUMBERS), "b": case.rng.choice(NUMBERS)} for _ in range(3)]

    def judge():
        for at in points:
            with contextlib.suppress(Doubt, Undefined):
                judge_at(at)

    def judge_at(at):
        where = f"{[*map(plain, relations)]} at {at}"
        if not all_hold([it for it in provisos if "x" not in names_in(it)], at):
            return
        bounds = [real(value(it[2], at)) for it in relations if it[1] == "x"]
        near = [bound * (1 + step) for bound in bounds for step in (1e-9, -1e-9)]
        for x in [*near, *(2 * it for it in bounds), mpmath.mpf("0.0137"), mpmath.mpf("41.3")]:
            here = {**at, "x": x}
            truth = holds(tree, here) if x > 0 and all_hold(provisos, here) else None
            if truth is not None and (all_hold(relations, here) or x in near):
                expect(truth == all_hold(relations, here), f"{where} is wrong at x = {x}")

    return judge


def ask_simplify(case):
    given, tree = case.enter(containing(case.rng, "x", ["y", "n"], case.rng.randint(2, 3), 0.05))
    law = bc.simplify(given, timeout=SECONDS).bounds[0]
    forms = [from_sympy(law.formula.rhs)]
    if law.a is not None and law.floor is None:
        forms.append(("+", from_sympy(law.a), ("/", from_sympy(law.b), "n")))
    points = [
        {"x": case.rng.choice(NUMBERS), "y": case.rng.choice(NUMBERS), "n": Fraction(n)}
        for n in (1, 2, 7, 30)
    ]

    def judge():
        for at in points:
            with contextlib.suppress(Doubt, Undefined):
                true = real(value(tree, at))
                for form in forms:
                    try:
                        agrees = mpmath.almosteq(real(value(form, at)), true, 1e-25, 0)
                    except Undefined:
                        agrees = False
                    expect(agrees, f"{plain(form)} differs at {at}")

    return judge


def interval(case):
    low, high = sorted(case.rng.sample(sorted(set(NUMBERS)), 2))
    case.asked += f"for {low} <= x <= {high} "
    points = [low + (high - low) * Fraction(step, 12) for step in range(13)]
    return f"{low} <= x <= {high}", points


def judge_claim(tree, at, points):
    for x in points:
        with contextlib.suppress(Doubt):
            expect(holds(tree, {**at, "x": x}), f"proved for {at}, but fails at x = {x}")


def judge_witness(tree, at, witness, points):
    try:
        x = Fraction(witness.get("x", points[0]))
    except ValueError:
        raise Doubt from None
    is_false = points[0] <= x <= points[-1] and holds(tree, {**at, "x": x}) is False
    expect(is_false, f"refuted for {at}, but not at x = {x}")


def ask_tighten(case):
    given, tree = case.enter(("<=", containing(case.rng, "x", [], 2, 0.05), "c"))
    where, points = interval(case)
    data = bc.tighten(given, "c", where=[where], timeout=SECONDS, tolerance=1e-2).to_json()
    if data["proved_at"] is None and data["refuted_at"] is None:
        raise errors.UndecidedError("no enclosure")

    def judge():
        if data["proved_at"] is not None:
            judge_claim(tree, {"c": Fraction(data["proved_at"])}, points)
        if data["refuted_at"] is not None:
            judge_witness(tree, {"c": Fraction(data["refuted_at"])}, data["witness"], points)

    return judge


def ask_check(case):
    return checked(case, case.relation("x", [], 2), *interval(case))


def ask_check_binder(case):
    side, bound = binder(case.rng, ["x"], "x"), formula(case.rng, ["x"], 1, 0)
    case.asked += "for whole x >= 4 "
    claim, points = (case.rng.choice(ORDERS), side, bound), [*map(Fraction, (4, 5, 9, 60, 10**99))]
    return checked(case, claim, "x >= 4", points, integers=["x"])


def checked(case, claim, where, points, integers=()):
    given, tree = case.enter(claim)
    verdict = bc.check(given, where=[where], integers=integers, timeout=SECONDS)
    if verdict.verdict == "unknown":
        raise errors.UndecidedError("unknown")
    if verdict.verdict == "proved":
        return lambda: judge_claim(tree, {}, points)
    return lambda: judge_witness(tree, {}, verdict.witness, points)


# Each kind's share of 200 seeds in a row. The dear kinds are the rarer.
KINDS = {
    "eval": (ask_eval, 114),
    "binder": (ask_binder, 6),
    "solve": (ask_solve, 30),
    "solve sum": (ask_solve_binder, 1),
    "table": (ask_table, 20),
    "symbolic": (ask_symbolic, 16),
    "simplify": (ask_simplify, 6),
    "check": (ask_check, 4),
    "check sum": (ask_check_binder, 1),
    "tighten": (ask_tighten, 2),
}
_CYCLE = [kind for kind, (_, share) in KINDS.items() for _ in range(share)]


def kind_of(seed):
    return _CYCLE[seed % len(_CYCLE)]


def run_case(seed):
    kind, case = kind_of(seed), Case(seed)
    try:
        judge = KINDS[kind][0](case)
    except NO_ANSWER as error:
        return Outcome(kind, "unanswered", f"{case.asked}: {error}")
    except Exception:
        return Outcome(kind, "wrong", f"{case.asked}: {traceback.format_exc(-3)}")
    for digits in PRECISIONS:
        Patience.left = 20_000
        try:
            with mpmath.workdps(digits):
                judge()
            return Outcome(kind, "agreed")
        except Doubt:
            return Outcome(kind, "unjudged", case.asked)
        except Wrong as error:
            detail = f"{case.asked}: {error}"
        except Exception:  # the judge's own fault, which must not end a long run
            return Outcome(kind, "wrong", f"{case.asked}: {traceback.format_exc(-3)}")
    return Outcome(kind, "wrong", detail)
