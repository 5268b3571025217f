"""The worker's side: read a request, do the job within its time, write the answer."""

import faulthandler
import gc
import json
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

from boundcalc._formula import tree
from boundcalc._formula.names import canonical_name
from boundcalc._formula.reading import read, read_together
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Add, Binder, Formula, Mul, Number, Variable
from boundcalc._kernel.balls import BITS
from boundcalc._kernel.certificate import described
from boundcalc._kernel.rules import NotEvident
from boundcalc._kernel.statement import Statement
from boundcalc._kernel.terms import Unworkable
from boundcalc._numeric.precision import precision
from boundcalc._prove import explain
from boundcalc._prove.budget import Budget, OutOfTime
from boundcalc._prove.decide import DEFAULT_SECONDS
from boundcalc._prove.express import relation_of
from boundcalc._prove.migration import replayed
from boundcalc._prove.plans.inquiry import shown_by
from boundcalc._prove.settling import inquiry_into, statement_of
from boundcalc._prove.threshold import best_constant
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import BoundcalcError, CertificateError, LimitError, UnknownNameError

Request = dict[str, Any]

_SECONDS_TO_WRAP_UP = 0.15
_SECONDS_BEFORE_GIVING_UP = 5


def _statement(request: Request) -> Statement:
    integers = list(dict.fromkeys(map(canonical_name, request["integers"])))
    claim, *where = read_together(
        [request["claim"], *request["where"]], numbers=integers, let=request["let"]
    )
    if not request.get("is_typed"):
        return statement_of(claim, where, integers, request["limit"])
    counts = [name for part in (claim, *where) for name in _counts(part)]
    statement = statement_of(claim, where, integers + counts, request["limit"])
    for name in integers:
        _require_variable(statement, name)
    return statement


def _counts(formula: Formula) -> Iterator[str]:
    """The variables of ends such as n and 2*n - k + 1, at which a whole index stops."""
    for part in tree.walk(formula):
        for end in part.args[1:] if isinstance(part, Binder) and part.is_discrete else ():
            if all(map(_keeps_whole, tree.walk(end))):
                yield from tree.variables(end)


def _keeps_whole(part: Formula) -> bool:
    return part.q == 1 if isinstance(part, Number) else isinstance(part, Variable | Add | Mul)


def _between_counts(statement: Statement, witness: dict[str, str]) -> list[str]:
    """A note, if the witness puts a fraction where the user may have meant a count."""
    calls = (p for p in tree.walk(statement.claim) if p.op in ("factorial", "binomial"))
    names = dict.fromkeys(name for call in calls for name in tree.variables(call))
    broken = [name for name in names if not witness.get(name, "0").lstrip("-").isdigit()]
    option = f"--integer {','.join(broken)}"
    return [f"Variables are real unless named. If counts are meant, add {option}."] * bool(broken)


def _require_variable(statement: Statement, name: str) -> None:
    if name not in statement.variables:
        hint = did_you_mean(name, statement.variables) or " Name one variable at a time."
        raise UnknownNameError(f"'{clipped(name)}' is not a variable of the claim.{hint}")


def _decide(request: Request, budget: Budget) -> object:
    statement = _statement(request)
    result = inquiry_into(statement).settle(budget)
    if request.get("is_typed") and "left" in result:
        result["notes"] += _between_counts(statement, result["witness"])
    return result


def _verify(request: Request, budget: Budget) -> object:
    try:
        proof = replayed(request["certificate"])
    except CertificateError as error:
        cause = error.__cause__
        if not isinstance(cause, NotEvident):
            raise
        condition = clipped(to_text(relation_of(cause.fact, cause.known)), 200)
        raise CertificateError(f"{str(error).rstrip('.')}: {condition}.") from None
    statement = proof.goal
    assert isinstance(statement, Statement)
    # Anything follows from contradictory hypotheses, so `check` would not call that a proof.
    notes = inquiry_into(statement).check_domain(budget.at_most(DEFAULT_SECONDS))
    return {"verdict": "proved", **described(statement), **shown_by(proof), "notes": notes}


def _explain(request: Request, budget: Budget) -> object:
    return explain.written(replayed(request["certificate"]), request["format"])


def _tighten(request: Request, budget: Budget) -> object:
    statement, name = _statement(request), canonical_name(request["name"])
    _require_variable(statement, name)
    return best_constant(statement, name, request["tolerance"], budget)


_JOBS: dict[str, Callable[[Request, Budget], object]] = {
    "start": lambda request, budget: None,
    "decide": _decide,
    "verify": _verify,
    "explain": _explain,
    "tighten": _tighten,
}


def _interrupt(*_: object) -> None:
    raise OutOfTime


def _set_alarm(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, _interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _answer(job: str, request: Request, seconds: float) -> dict[str, object]:
    try:
        try:
            _set_alarm(seconds + _SECONDS_TO_WRAP_UP)
            budget = Budget(request.get("work") or seconds, time.monotonic() + seconds)
            return {"result": _JOBS[job](request, budget)}
        finally:
            _set_alarm(0)
    except OutOfTime:
        return {"error": "Overrun", "message": f"the limit of {seconds:g} s was reached."}
    except BoundcalcError as error:
        kind = next(k for k in type(error).__mro__ if k.__module__ == BoundcalcError.__module__)
        return {"error": kind.__name__, "message": str(error)}
    except Unworkable as error:
        return {"error": "Overrun", "message": f"the prover gave up: {error}."}
    except (RecursionError, MemoryError):
        return {
            "error": LimitError.__name__,
            "message": "the input is too deeply nested or too large.",
        }
    except Exception as error:  # a fault of ours settles nothing, and must not pass unseen
        return {"error": "Overrun", "message": f"the prover met an internal error: {error!r}."}


def _listen(requests: "SimpleQueue[tuple[bytes, str, Request, float]]") -> None:
    """The pipe closes when the caller ends, however it ends, and that stops a job under way."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.set_int_max_str_digits(0)
    sys.setrecursionlimit(5000)
    requests: SimpleQueue[tuple[bytes, str, Request, float]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    read("x > 0")  # builds the parser's tables before any claim is timed
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)
    while True:
        mark, job, request, seconds = requests.get()
        # A call into C that hangs would keep the listener from running.
        faulthandler.dump_traceback_later(seconds + _SECONDS_BEFORE_GIVING_UP, exit=True)
        with precision(BITS):
            answer = _answer(job, request, seconds)
        faulthandler.cancel_dump_traceback_later()
        replies.write(b"\n" + mark + json.dumps(answer).encode() + b"\n")
        replies.flush()
