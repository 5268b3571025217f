"""Certified solving and evaluation beside SymPy, in CPU time.

    python benchmarks/solver.py [CHECKOUT]

Given a checkout of another version, whose dependencies must be installed, the README's `solve`
is timed in both as a whole process.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import sympy
from grid import aligned
from timing import in_turns

import boundcalc as bc

COMMAND = "solve thm12 --for m --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05"

m, n, d_H, eps, delta = sympy.symbols("m n d_H eps delta", positive=True)
BOUND_49 = 64 / eps**2 * (d_H * sympy.log(2 * sympy.E * m / d_H) + sympy.log(4 / delta) / n)
SYMBOLS = {symbol.name: symbol for symbol in BOUND_49.free_symbols}
FIXED = {d_H: 66, eps: sympy.Rational(1, 20), delta: sympy.Rational(1, 10**6)}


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


def process(checkout: Path, bytecode: str, *arguments: str) -> Callable[[int], object]:
    """With its bytecode kept, as an installed program has it."""
    settings = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *arguments]
    return lambda _: subprocess.run(
        command, cwd=checkout, env=settings, check=True, capture_output=True
    )


def main(other: Path | None) -> None:
    assert our_solve(10**4) == sympy_solve(10**4)
    assert abs(float(our_value(point(10**4))) / float(sympy_value(point(10**4))) - 1) < 1e-15
    times = {"solve (49); nsolve": in_turns([our_solve, sympy_solve], [200, 20])}
    for label, at in (("all values new", point), ("only n new", nearby_point)):
        sides = [lambda i, f=f, at=at: f(at(i)) for f in (our_value, sympy_value)]
        times[f"evaluate (49), {label}; subs + evalf"] = in_turns(sides, [1000, 40])

    here, solve = Path(__file__).parent.parent, ["-m", "boundcalc", *COMMAND.split()]
    peers = {"import sympy": (here, ["-c", "import sympy"])}
    peers |= {"the other checkout": (other, solve)} if other else {}
    with tempfile.TemporaryDirectory() as bytecode:
        for label, (checkout, arguments) in peers.items():
            sides = [process(here, bytecode, *solve), process(checkout, bytecode, *arguments)]
            times[f"the solve command; {label}"] = in_turns(sides, [1, 1])
    rows = [
        [label, f"{1e3 * ours:.3f}", f"{1e3 * theirs:.3f}", f"{theirs / ours:.1f}"]
        for label, (ours, theirs) in times.items()
    ]
    print(aligned(["ms", "boundcalc", "peer", "times as fast"], rows))

    for exponent in (2, 50, 1250):
        values = {"d_H": 66, "eps": f"1e-{exponent}", "delta": 1e-6}

        def size(tasks: int, values: dict[str, Any] = values) -> Any:
            return bc.solve("eq49", "m", values, printed=True, n=tasks)["m"]

        print(f"an answer of {len(str(size(1))):,} digits: {in_turns([size], [5])[0] * 1e3:.3f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
