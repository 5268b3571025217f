"""Certified solving and evaluation beside SymPy, in one run. Each time is the best of several."""

import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import sympy

import boundcalc as bc

ROUNDS = 7
COMMAND = "solve thm12 --for m --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05"

m, n, d_H, eps, delta = sympy.symbols("m n d_H eps delta", positive=True)
BOUND_49 = 64 / eps**2 * (d_H * sympy.log(2 * sympy.E * m / d_H) + sympy.log(4 / delta) / n)
SYMBOLS = {symbol.name: symbol for symbol in BOUND_49.free_symbols}
FIXED = {d_H: 66, eps: sympy.Rational(1, 20), delta: sympy.Rational(1, 10**6)}


def seconds(job: Callable[[int], object], calls: int) -> float:
    """Each call gets a number of tasks that neither side has seen, so no cache can answer it."""
    times = []
    for round in range(ROUNDS):
        start = time.perf_counter()
        for tasks in range(round * calls + 1, (round + 1) * calls + 1):
            job(tasks)
        times.append((time.perf_counter() - start) / calls)
    return min(times)


def our_solve(tasks: int) -> int:
    return int(bc.solve("eq49", "m", printed=True, n=tasks, d_H=66, eps=0.05, delta=1e-6)["m"])


def sympy_solve(tasks: int) -> int:
    root = sympy.nsolve(m - BOUND_49.subs({**FIXED, n: tasks}), m, 25_000_000, prec=60)
    return int(root) + 1


def point(step: int) -> dict[str, int | Fraction]:
    """Every value is new at each step."""
    whole = {"m": 10**6 + step, "n": step, "d_H": 66 + step}
    return {**whole, "eps": Fraction(1, 20 + step), "delta": Fraction(1, 10**6 + step)}


def nearby_point(step: int) -> dict[str, int | Fraction]:
    """Only n is new, so SymPy's cache holds most of its work."""
    return {**FIRST_POINT, "n": step}


FIRST_POINT = point(1)


def our_value(values: dict[str, int | Fraction]) -> Any:
    return bc.evaluate("eq49", values, printed=True).value


def sympy_value(values: dict[str, int | Fraction]) -> Any:
    return BOUND_49.subs({SYMBOLS[name]: value for name, value in values.items()}).evalf(20)


def process(*command: str) -> Callable[[int], object]:
    return lambda _: subprocess.run(command, check=True, capture_output=True)


def report(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job}: {ours * 1e3:.3f} ms; {peer}: {theirs * 1e3:.3f} ms; ratio {theirs / ours:.2f}")


def main() -> None:
    assert our_solve(10**4) == sympy_solve(10**4)
    assert abs(float(our_value(point(10**4))) / float(sympy_value(point(10**4))) - 1) < 1e-15
    report("solve (49)", seconds(our_solve, 200), "nsolve", seconds(sympy_solve, 20))
    for label, at in (("all values new", point), ("only n new", nearby_point)):
        ours = seconds(lambda step, at=at: our_value(at(step)), 500)
        theirs = seconds(lambda step, at=at: sympy_value(at(step)), 40)
        report(f"evaluate (49), {label}", ours, "subs + evalf", theirs)

    program = str(Path(sys.executable).with_name("boundcalc"))
    importing = seconds(process(sys.executable, "-c", "import sympy"), 1)
    report(
        "solve command", seconds(process(program, *COMMAND.split()), 1), "import sympy", importing
    )
    report("--help", seconds(process(program, "--help"), 1), "import sympy", importing)

    for exponent in (2, 10, 50, 250, 1250):
        values = {"d_H": 66, "eps": f"1e-{exponent}", "delta": 1e-6}
        size = bc.solve("eq49", "m", values, printed=True, n=1)["m"]
        taken = seconds(
            lambda tasks, values=values: bc.solve("eq49", "m", values, printed=True, n=tasks), 5
        )
        print(f"an answer of {len(str(size)):,} digits: {taken * 1e3:.3f} ms")


if __name__ == "__main__":
    main()
