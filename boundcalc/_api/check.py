"""Prove or refute inequalities, find their best constants, and replay proofs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from boundcalc._api.keywords import with_options
from boundcalc._api.names import names_of
from boundcalc._document import Document, Result, joined
from boundcalc._files import PathLike, read_text
from boundcalc._formula.letters import GREEK
from boundcalc._progress import Progress, silent
from boundcalc._prove import worker
from boundcalc._prove.decide import DEFAULT_SECONDS, as_request, decide
from boundcalc._prove.verdict import Verdict, shown, shown_point, written_out
from boundcalc._values import seconds
from boundcalc._words import clipped, nearest
from boundcalc.errors import CertificateError, FileError, InputError, RangeError

if TYPE_CHECKING:
    from boundcalc._audit.verdict import ResultVerdict
    from boundcalc._formula.reading import FormulaLike, Let
    from boundcalc._model import Catalog, Statement

__all__ = ["Verdict", "assert_proved", "check", "check_file", "tighten", "verify"]

_SKIPPED = ("#", "//", "```")
_MAY_BE_A_NAME = re.compile(r"[\w .'()-]+")
_LONG_NAME = re.compile(r"(?<![\w\\{])[A-Za-z][\w.]{3,}+(?!\s*\()")
_KEYS = ("id", "claim", "where", "integers", "limit", "let")


@with_options
def check(
    claim: FormulaLike,
    where: Iterable[FormulaLike] = (),
    integers: Iterable[str] = (),
    timeout: float | None = None,
    *,
    limit: str | None = None,
    let: Let = (),
    repaired: bool = False,
    printed: bool = False,
    catalog: Catalog | None = None,
) -> Verdict | ResultVerdict:
    """Prove the claim for all values that satisfy `where`, or find one at which it fails.

    Variables are real unless they are named in `integers`, or end a sum or a product.
    Raises `UndefinedError` if the claim has no value somewhere in that domain, and
    `VacuousError` if the hypotheses contradict each other.
    With a `limit` such as "n -> oo", the claim need only hold in the end.
    The name of a result gets the audit's finding on it. `timeout` is 5 s, or 30 s for a result.
    """
    statement = _named_result(claim, catalog)
    if statement is None:
        if repaired or printed:
            raise InputError("only a result of the catalog has a repaired form, or a printed one.")
        timeout = DEFAULT_SECONDS if timeout is None else timeout
        return check_claim(claim, where, integers, timeout, limit=limit, let=let, catalog=catalog)
    if where or integers or limit or let:
        raise InputError(f"{statement.id} has its own hypotheses. Leave out --where and --integer.")
    from boundcalc._api.audit import check_result

    return check_result(statement, repaired, printed, timeout, catalog)


def _named_result(claim: FormulaLike, catalog: Catalog | None) -> Statement | None:
    # A typed claim is parsed in the prover's own process, so this one need not load SymPy for it.
    if isinstance(claim, str) and not _MAY_BE_A_NAME.fullmatch(claim):
        return None
    from boundcalc._api.targets import named_result

    return named_result(claim, catalog)


def check_claim(
    claim: FormulaLike,
    where: Iterable[FormulaLike],
    integers: Iterable[str],
    timeout: float,
    *,
    limit: str | None = None,
    let: Let = (),
    catalog: Catalog | None = None,
) -> Verdict:
    _refuse_results_as_variables(claim, catalog)
    return decide(claim, where, names_of(integers), timeout, is_typed=True, limit=limit, let=let)


def _refuse_results_as_variables(claim: FormulaLike, catalog: Catalog | None) -> None:
    words = _LONG_NAME.findall(claim) if isinstance(claim, str) else []
    for word in (word for word in words if word not in {*GREEK.values(), "epsilon"}):
        from boundcalc._api.targets import catalog_or_default

        if word in catalog_or_default(catalog):
            raise InputError(
                f"{word} is a result, and cannot stand in an inequality. Write out its formula, "
                f"which boundcalc show {word} prints, or compare results with boundcalc table."
            )


@with_options
def assert_proved(
    claim: FormulaLike,
    where: Iterable[FormulaLike] = (),
    integers: Iterable[str] = (),
    timeout: float = 30,
    *,
    limit: str | None = None,
    let: Let = (),
) -> Verdict:
    """For test suites: unless the claim is proved, raise `AssertionError` with the verdict."""
    __tracebackhide__ = True
    verdict = check_claim(claim, where, integers, timeout, limit=limit, let=let)
    if verdict.verdict != "proved":
        raise AssertionError(str(verdict))
    return verdict


@dataclass(frozen=True)
class CheckedLine:
    """One line of a batch: its `result`, or else the `error` that kept it from being checked."""

    line: int
    id: object
    result: Verdict | None = None
    error: str | None = None

    @property
    def verdict(self) -> str | None:
        return None if self.result is None else self.result.verdict

    def to_json(self) -> dict[str, Any]:
        body = {"error": self.error} if self.result is None else self.result.to_json()
        return {"id": self.id, "line": self.line, **body}

    def __str__(self) -> str:
        name = f"line {self.line}" if self.id is None else clipped(str(self.id))
        if self.result is None:
            return f"error    {self.error}" if self.id is None else f"error    {name}: {self.error}"
        at = (
            f"   at {clipped(written_out(self.result.witness), 200)}" if self.result.witness else ""
        )
        return f"{self.result.verdict:<8} {name}{at}"


def check_file(
    path: PathLike, timeout: float = DEFAULT_SECONDS, progress: Progress = silent
) -> list[CheckedLine]:
    """Check a JSON Lines file, whose keys are "id" and the arguments of `check`."""
    return list(checked_lines(path, timeout, progress))


def checked_lines(path: PathLike, timeout: float, progress: Progress) -> Iterator[CheckedLine]:
    seconds(timeout)
    unit, entries = _numbered(read_text(path))
    if not entries:
        raise FileError(f'{path} holds no claims. Write one a line, as in {{"claim": "x^2 >= 0"}}.')
    for done, (number, line) in enumerate(entries):
        progress(done, len(entries))
        entry: dict[str, Any] = {}
        try:
            entry = _entry(line)
            yield CheckedLine(
                number, entry.get("id"), check_claim(**_arguments(entry), timeout=timeout)
            )
        except InputError as error:
            yield CheckedLine(number, entry.get("id"), error=f"{unit} {number}: {error}")
    progress(len(entries), len(entries))


def _numbered(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The lines that should hold a claim, or else the items of a file that is one JSON array."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            items = json.loads(text, object_pairs_hook=_without_repeats)
            return "item", list(enumerate(map(json.dumps, items), 1))
    lines = enumerate((line.strip("\ufeff \t\xa0,") for line in text.split("\n")), 1)
    return "line", [(n, line) for n, line in lines if line and not line.startswith(_SKIPPED)]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    for key in _KEYS:
        if keys.count(key) > 1:
            raise FileError(f'"{key}" is given twice. Keep one.')
    return dict(pairs)


def _entry(line: str) -> dict[str, Any]:
    try:
        entry = json.loads(line, object_pairs_hook=_without_repeats, parse_constant=str)
    except FileError:
        raise
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg}, column {error.colno}" if hasattr(error, "colno") else "too large"  # type: ignore[union-attr]
        raise FileError(f"this is not JSON ({cause}). Write one object a line.") from None
    if not isinstance(entry, dict):
        raise FileError('expected one object, as in {"claim": "x^2 >= 0"}.')
    return entry


def _arguments(entry: dict[str, Any]) -> dict[str, Any]:
    for key in entry:  # a misspelt "where" would silently change the claim
        meant = nearest(key, _KEYS[1:]) if key not in _KEYS else None
        if meant and meant not in entry:
            raise FileError(f'there is no key "{clipped(key)}". Did you mean "{meant}"?')
    if not isinstance(entry.get("claim"), str):
        raise FileError('"claim" must be given, as text.')
    arguments = {"claim": entry["claim"], "limit": entry.get("limit") or None}
    for key in ("where", "integers", "let"):
        value = [] if entry.get(key) in (None, "") else entry[key]
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise FileError(f'"{key}" must be a list of strings.')
        arguments[key] = items
    return arguments


@dataclass(frozen=True)
class BestConstant(Result):
    """It lies between `lower` and `upper`: the claim holds at one and fails at the other."""

    name: str
    claim: str
    lower: str
    upper: str
    is_tight: bool
    """Whether the two are as close as was asked."""
    proved_at: str
    refuted_at: str
    proof: Verdict
    refutation: Verdict

    def to_json(self) -> dict[str, Any]:
        plain = {key: v for key, v in vars(self).items() if not isinstance(v, Verdict)}
        return {**plain, "witness": self.refutation.witness}

    def document(self) -> Document:
        whole = (f"whole {name}" for name in self.proof.integers)
        domain = joined([*map(shown, self.proof.where), *whole], ", ")
        proved, refuted = (shown_point({self.name: at}) for at in (self.proved_at, self.refuted_at))
        body = [
            "Claim: " + shown(self.claim),
            joined(["Proved for " + proved, domain], ", with ") + ".",
            joined(["Refuted for " + refuted, shown_point(self.refutation.witness)], ", at ") + ".",
        ]
        headline = "The best " + shown(self.name) + f" lies between {self.lower} and {self.upper}."
        notes = [] if self.is_tight else ["No closer value was proved in the time given."]
        return Document(headline, body, notes)


@with_options
def tighten(
    claim: FormulaLike,
    name: str,
    where: Iterable[FormulaLike] = (),
    integers: Iterable[str] = (),
    timeout: float = 30,
    tolerance: float = 1e-7,
    *,
    let: Let = (),
) -> BestConstant:
    """Enclose the value of the constant `name` at which the claim turns from false to true."""
    if not isinstance(tolerance, int | float | Fraction) or not 1e-30 <= tolerance <= 1:
        raise RangeError(f"tolerance must lie between 1e-30 and 1; got {clipped(str(tolerance))}.")
    _refuse_results_as_variables(claim, None)
    request = as_request(claim, where, names_of(integers), None, let)
    request |= {"name": str(name), "tolerance": str(tolerance)}
    result = worker.call("tighten", {**request, "is_typed": True}, seconds(timeout))
    return BestConstant(**result | {key: Verdict(**result[key]) for key in ("proof", "refutation")})


def verify(certificate: PathLike | dict[str, Any], timeout: float = 60) -> Verdict:
    """Replay a proof, from a file or `Verdict.certificate`, and return the claim that it proves.

    Raises `CertificateError` if any step is invalid.
    """
    document = certificate
    if not isinstance(certificate, dict):
        text = read_text(certificate)
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            raise FileError(
                f"{certificate} is not a boundcalc proof. Save one with check --certificate FILE."
            ) from None
    try:
        result = worker.call("verify", {"certificate": document}, seconds(timeout))
    except (TypeError, RecursionError):
        raise CertificateError("the proof does not replay: it is malformed.") from None
    return Verdict(**result | {"certificate": document})
