"""Claims settled at 5 s each, by suite, beside SymPy and Z3 in the same run.

    python benchmarks/claims.py [--no-peers | --peer NAME] [--suite NAME] [--show] [FILE.jsonl ...]

A line has the keys of `check --batch`, a "truth" label, and a "suite" or "tier" to be grouped by.
"""

import argparse
import json
import multiprocessing
import operator
import signal
import statistics
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import sympy
import z3
from grid import aligned

import boundcalc as bc
from boundcalc._formula import tree
from boundcalc._formula.reading import read_together
from boundcalc._formula.sympy_view import to_sympy

SECONDS = 5
CLAIMS = Path(__file__).parent.parent / "tests" / "cases" / "claims.jsonl"
Z3_OPERATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "add": z3.Sum,
    "mul": z3.Product,
    "and": z3.And,
    "abs": z3.Abs,
    "floor": lambda x: z3.ToReal(z3.ToInt(x)),
    "ceil": lambda x: -z3.ToReal(z3.ToInt(-x)),
    "max": lambda *args: reduce(lambda a, b: z3.If(a > b, a, b), args),
    "min": lambda *args: reduce(lambda a, b: z3.If(a < b, a, b), args),
}

Case = dict[str, Any]
Prover = Callable[[Case], str]


def ours(case: Case) -> str:
    try:
        arguments = case["claim"], case["where"], case["integers"], SECONDS
        return bc.check(*arguments, limit=case.get("limit")).verdict
    except bc.errors.InputError:
        return "unknown"


def formulas(case: Case) -> list[tree.Formula]:
    if case.get("limit"):
        raise NotImplementedError
    return list(read_together([case["claim"], *case["where"]]))


def with_sympy(case: Case) -> str:
    """`solveset` for one real variable, and otherwise `ask` under the hypotheses."""

    def evaluated(part: Any) -> Any:
        if part.is_Symbol:
            kind = "integer" if part.name in case["integers"] else "real"
            return sympy.Symbol(part.name, **{kind: True})
        return part.func(*map(evaluated, part.args)) if part.args else part

    claim, *given = (evaluated(to_sympy(each)).doit() for each in formulas(case))
    where = sympy.And(*given)
    names = claim.free_symbols | where.free_symbols
    if claim in (sympy.true, sympy.false):
        holds = bool(claim)
    elif len(names) == 1 and not case["integers"]:
        domain = where.as_set() if where.free_symbols else sympy.S.Reals
        holds = sympy.solveset(~claim, *names, domain).is_empty
    else:
        holds = sympy.ask(claim, where)
    return {True: "proved", False: "refuted", None: "unknown"}[holds]


def with_z3(case: Case) -> str:
    """Z3 has no exp or log, so it gets the algebraic claims, with roots as new variables."""
    solver = z3.Solver()

    def translated(part: tree.Formula) -> Any:
        match part:
            case tree.Variable(name):
                return z3.ToReal(z3.Int(name)) if name in case["integers"] else z3.Real(name)
            case tree.Number(value):
                return z3.Q(value.numerator, value.denominator)
            case tree.Power(inside, exponent):
                base, ratio = translated(inside), z3.simplify(translated(exponent)).as_fraction()
                if ratio.denominator > 1:
                    whole, base = base, z3.FreshReal()
                    solver.add(base >= 0, z3.Product([base] * ratio.denominator) == whole)
                power = z3.Product([z3.Q(1, 1), *[base] * abs(ratio.numerator)])
                return power if ratio >= 0 else 1 / power
        return Z3_OPERATIONS[part.op](*map(translated, part.args))

    claim, *given = map(translated, formulas(case))
    solver.add(z3.Not(claim), *given)
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")


def report_to(pipe: Any, prover: Prover, case: Case) -> None:
    signal.setitimer(signal.ITIMER_PROF, SECONDS)  # which ends the process
    try:
        pipe.send(prover(case))
    except Exception:  # a peer that cannot take a claim has not settled it
        pipe.send("unknown")


def isolated(prover: Prover) -> Prover:
    """The peer in a forked process, with a limit on processor time, which load does not use up."""

    def run(case: Case) -> str:
        reader, writer = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=report_to, args=(writer, prover, case))
        process.start()
        process.join()
        return str(reader.recv()) if reader.poll() else "unknown"

    return run


def suite_of(case: Case) -> str:
    return str(case.get("suite") or case.get("tier") or "other")


def column(prover: Prover, groups: dict[str, list[Case]], show: bool) -> list[str]:
    """How many it settles in each group, how many it gets wrong, and its median time."""
    right, wrong, times = [], 0, []
    for case in groups["all"]:
        start = time.perf_counter()
        verdict = prover(case)
        times.append(time.perf_counter() - start)
        if verdict == ("proved" if case["truth"] else "refuted"):
            right.append(case)
        else:
            wrong += verdict != "unknown"
            if show or (prover is ours and verdict != "unknown"):
                print(f"{case['id']}: {verdict}  {case['claim'][:80]}", flush=True)
    counts = [sum(case in right for case in members) for members in groups.values()]
    return [*map(str, counts), str(wrong), f"{statistics.median(times):.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[CLAIMS])
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--peer", choices=["SymPy", "Z3"], help="run only this peer")
    parser.add_argument("--suite", action="append", help="run only this suite")
    parser.add_argument("--show", action="store_true", help="list what boundcalc does not settle")
    args = parser.parse_args()
    lines = (line for path in args.files for line in path.read_text().splitlines() if line.strip())
    cases = [{"id": "", "where": [], "integers": [], **json.loads(line)} for line in lines]
    cases = [case for case in cases if not args.suite or suite_of(case) in args.suite]
    groups = {s: [c for c in cases if suite_of(c) == s] for s in sorted(set(map(suite_of, cases)))}
    groups["true"] = [case for case in cases if case["truth"]]
    groups["false"] = [case for case in cases if not case["truth"]]
    groups["all"] = cases
    peers = {"SymPy": isolated(with_sympy), "Z3": isolated(with_z3)}
    peers = {name: peer for name, peer in peers.items() if args.peer in (None, name)}
    provers = {"boundcalc": ours, **({} if args.no_peers else peers)}
    bc.check("1 > 0")  # starts the worker
    z3.Solver().check()  # and each fork inherits a started Z3
    columns = [[*groups, "wrong", "median seconds"]]
    columns.append([*(str(len(members)) for members in groups.values()), "", ""])
    columns += [column(each, groups, args.show and each is ours) for each in provers.values()]
    print(aligned(["", "claims", *provers], zip(*columns, strict=True)))


if __name__ == "__main__":
    main()
