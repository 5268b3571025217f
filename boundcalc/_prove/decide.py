"""The prover's entry point. It imports no SymPy unless it is handed some."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from boundcalc._prove import worker
from boundcalc._prove.verdict import Verdict
from boundcalc._values import seconds
from boundcalc._words import clipped
from boundcalc.errors import InputError

if TYPE_CHECKING:
    from boundcalc._formula.reading import FormulaLike, Let

DEFAULT_SECONDS = 5.0


def decide(
    claim: FormulaLike,
    where: Iterable[FormulaLike] = (),
    integers: Iterable[str] = (),
    timeout: float = DEFAULT_SECONDS,
    *,
    is_typed: bool = False,
    work: float | None = None,
    limit: str | None = None,
    let: Let = (),
) -> Verdict:
    """Prove or refute a claim. Raises `UndefinedError` or `VacuousError` for a bad one.

    If it `is_typed` by a user, a variable that ends a sum is whole, and a name in `integers` that
    the claim does not use is an error. With `work`, the search ends after that much processor
    time, which does not depend on the load.
    """
    request = as_request(claim, where, integers, limit, let)
    try:
        options = {"is_typed": is_typed, "work": work}
        result = worker.call("decide", request | options, seconds(timeout))
    except worker.Overrun as error:
        note = str(error)
        del request["let"]
        result = {"verdict": "unknown", **request, "notes": [note[0].upper() + note[1:]]}
        result |= {"left_open": ["the whole domain"], "seconds": seconds(timeout)}
    return Verdict(**result)


def as_request(
    claim: FormulaLike, where: object, integers: Iterable[str], limit: str | None, let: Let
) -> dict[str, Any]:
    """The statement as text, with what SymPy's symbols assume among the hypotheses."""
    texts: list[str] = []
    implied: list[str] = []
    names = list(integers)
    sources = [claim, *_hypotheses(where)]
    for place, source in enumerate(sources):
        if isinstance(source, str):
            texts.append(source)
            continue
        from boundcalc._formula.reading import assumed, read
        from boundcalc._formula.text import to_text

        if place and str(source) == "True":
            if not any(isinstance(each, str) for each in sources):
                continue  # the symbols that made it so are at hand, with all that they assume
            raise InputError(
                "a hypothesis is just True: SymPy settled it from what its symbols assume, and "
                "what it said is lost. Write it as text, or use symbols that assume nothing."
            )
        texts.append(to_text(read(source)))
        conditions, whole = assumed(source)
        implied += map(to_text, conditions)
        names += whole
    hypotheses = list(dict.fromkeys([*texts[1:], *implied]))
    if not isinstance(limit, str | None):
        raise InputError(f"limit must be text, such as 'n -> oo'; got {clipped(repr(limit))}.")
    request = {"claim": texts[0], "where": hypotheses, "integers": list(dict.fromkeys(names))}
    return {**request, "limit": limit, "let": [let] if isinstance(let, str) else list(let)}


def _hypotheses(given: object) -> list[Any]:
    """A list, whether given as one, as a single item or as None."""
    if given is None:
        return []
    if isinstance(given, str) or hasattr(given, "args"):
        return [given]
    if not isinstance(given, Iterable) or isinstance(given, dict | bytes):
        raise InputError(f"where must be a list; got {clipped(repr(given))}.")
    return list(given)
