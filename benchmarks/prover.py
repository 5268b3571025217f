"""Claims settled at 5 s each, beside SymPy and Z3 in the same run.

    python benchmarks/prover.py [--no-peers] [CLAIMS.jsonl ...]

Each claim has a "truth" label, and a "tier" or a "batch" by which the results are grouped.
"""

import argparse
import json
import multiprocessing
import operator
import statistics
import time
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import sympy
import z3
from boundcalc._formula.old import Formula, parse
from grid import aligned

import boundcalc as bc
from boundcalc._formula import old_tree as tree

SECONDS = 5
CLAIMS = Path(__file__).parent.parent / "tests" / "cases" / "claims.jsonl"
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

Case = dict[str, Any]
Prover = Callable[[Case], str]


def ours(case: Case) -> str:
    return bc.check(case["claim"], case["where"], case["integers"], SECONDS).verdict


def with_sympy(case: Case) -> str:
    """`solveset` for one real variable, and otherwise `ask` under the hypotheses."""

    def evaluated(part: Formula) -> Formula:
        if part.is_Symbol:
            kind = "integer" if part.name in case["integers"] else "real"
            return sympy.Symbol(part.name, **{kind: True})
        return part.func(*map(evaluated, tree.arguments_of(part))) if part.args else part

    claim = evaluated(parse(case["claim"]))
    where = sympy.And(*(evaluated(parse(text)) for text in case["where"]))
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

    def translated(part: Formula) -> Any:
        if part.is_Symbol:
            is_whole = part.name in case["integers"]
            return z3.ToReal(z3.Int(part.name)) if is_whole else z3.Real(part.name)
        if part.is_Rational:
            return z3.Q(part.p, part.q)
        args = [translated(argument) for argument in tree.arguments_of(part)]
        if part.is_Relational:
            return COMPARISONS[part.rel_op](*args)
        if part.is_Pow and part.exp.is_Rational and part.exp.q <= 4:
            base = args[0]
            if part.exp.q > 1:
                base = z3.FreshReal()
                solver.add(base >= 0, z3.Product([base] * part.exp.q) == args[0])
            power = z3.Product([base] * abs(part.exp.p))
            return power if part.exp.p > 0 else 1 / power
        return {
            sympy.Add: lambda: z3.Sum(args),
            sympy.Mul: lambda: z3.Product(args),
            sympy.And: lambda: z3.And(args),
            sympy.Abs: lambda: z3.Abs(*args),
            sympy.floor: lambda: z3.ToReal(z3.ToInt(*args)),
            sympy.ceiling: lambda: -z3.ToReal(z3.ToInt(-args[0])),
            sympy.Max: lambda: reduce(lambda a, b: z3.If(a > b, a, b), args),
            sympy.Min: lambda: reduce(lambda a, b: z3.If(a < b, a, b), args),
        }[part.func]()

    solver.add(*(translated(parse(text)) for text in case["where"]))
    solver.add(z3.Not(translated(parse(case["claim"]))))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")


def report_to(pipe: Any, prover: Prover, case: Case) -> None:
    try:
        pipe.send(prover(case))
    except Exception:  # a peer that cannot take a claim has not settled it
        pipe.send("unknown")


def isolated(prover: Prover) -> Prover:
    """The peer in a forked process, which is killed at the time limit."""

    def run(case: Case) -> str:
        reader, writer = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=report_to, args=(writer, prover, case))
        process.start()
        verdict = reader.recv() if reader.poll(SECONDS) else "unknown"
        process.kill()
        process.join()
        return str(verdict)

    return run


def group_of(case: Case) -> str:
    return str(case.get("tier") or f"batch {case.get('batch', 1)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[CLAIMS])
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    cases = [json.loads(line) for path in args.files for line in path.read_text().splitlines()]
    peers = {"SymPy": isolated(with_sympy), "Z3": isolated(with_z3)}
    provers = {"boundcalc": ours, **({} if args.no_peers else peers)}
    groups = {g: [c for c in cases if group_of(c) == g] for g in sorted(set(map(group_of, cases)))}
    groups["all true"] = [case for case in cases if case["truth"]]
    groups["all false"] = [case for case in cases if not case["truth"]]
    labels = [*groups, "wrong", "median seconds"]
    columns = [labels, [*(str(len(members)) for members in groups.values()), "", ""]]
    bc.check("1 > 0")  # starts the worker
    z3.Solver().check()  # and each fork inherits a started Z3
    parse("1 > 0")
    missed = []
    for prover in provers.values():
        right, wrong, times = set(), 0, []
        for case in cases:
            start = time.perf_counter()
            verdict = prover(case)
            times.append(time.perf_counter() - start)
            if verdict == ("proved" if case["truth"] else "refuted"):
                right.add(case["id"])
            else:
                wrong += verdict != "unknown"
                missed += [case["id"]] if prover is ours else []
        counts = [sum(case["id"] in right for case in members) for members in groups.values()]
        columns.append([*map(str, counts), str(wrong), f"{statistics.median(times):.3f}"])
    print(aligned(["", "claims", *provers], zip(*columns, strict=True)))
    print("Not settled by boundcalc:", ", ".join(missed) or "none")


if __name__ == "__main__":
    main()
