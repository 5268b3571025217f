"""The result of `solve`. Its words are put together only when they are asked for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from boundcalc._document import Block, Display, Document, Result, Section, letter, pretty, prose
from boundcalc._formula.names import canonical_name
from boundcalc._model.binding import Binding
from boundcalc._model.statement import Statement
from boundcalc._numeric import Real
from boundcalc._solve import wording
from boundcalc._solve.explanation import binding_terms, why_no_answer
from boundcalc._solve.finding import Finding, Value
from boundcalc._words import listed
from boundcalc.errors import BoundcalcError, NoSolutionError, UnknownNameError


@dataclass(frozen=True, repr=False)
class Certificate:
    """Why one value can be believed.

    The conditions hold from `holds_from` to `holds_to`, where None is the end of the variable's
    range. `fails_at` is the next whole number past the answer, if that is in range. `binding`
    names the terms of a max or min that decide the answer.
    """

    kind: Literal["least", "greatest", "only"]
    holds_from: int | Real | None
    holds_to: int | Real | None
    fails_at: int | None
    binding: tuple[str, ...]
    text: str

    def to_json(self) -> dict[str, Any]:
        ends = {name: getattr(self, name) for name in ("holds_from", "holds_to", "fails_at")}
        return {
            "kind": self.kind,
            **{name: _json_end(end) for name, end in ends.items()},
            "binding": list(self.binding),
            "text": self.text,
        }

    def __repr__(self) -> str:
        # Python itself refuses to print a whole number of thousands of digits.
        shown = {
            k: wording.plain(v) if isinstance(v, int) else repr(v) for k, v in vars(self).items()
        }
        return f"Certificate({', '.join(f'{name}={text}' for name, text in shown.items())})"


class Solution(Result):
    """`solution["m"]` is an `int`, or a `Real` rounded to the safe side.

    Where no single value answers, `answer` is None and `reason` says why.
    """

    def __init__(
        self,
        binding: Binding,
        findings: list[Finding],
        solve_repaired: Callable[[], "Solution"] | None,
        raised: Mapping[str, int] | None = None,
    ) -> None:
        self._binding = binding
        self._findings = findings
        self._solve_repaired = solve_repaired
        self._raised = raised or {}

    def __getitem__(self, name: str) -> Value:
        answer = self.answer
        if answer is None:
            raise NoSolutionError(self.reason)
        if name not in answer and canonical_name(name) not in answer:
            raise UnknownNameError(f"{name} was not solved for; the answer has {listed(answer)}.")
        return answer[name if name in answer else canonical_name(name)]

    @property
    def statement(self) -> Statement:
        return self._binding.statement

    @property
    def answer(self) -> dict[str, Value] | None:
        values: dict[str, Value] = dict(self._raised)
        for finding in self._findings:
            if finding.value is None:
                return None
            values.setdefault(finding.problem.variable.name, finding.value)
        return values

    @property
    def has_solutions(self) -> bool:
        """False only where it is certain that no value satisfies the conditions."""
        return self._findings[-1].kind != "none"

    @property
    def ranges(self) -> list[tuple[Value | None, Value | None]]:
        """Where no single value answers: the ranges that hold, with None for a range's own end."""
        return [] if self.answer else [span.ends for span in self._findings[-1].spans]

    def describe(self) -> str:
        """Where the conditions hold, such as "3.5 < x < 4 and 4 < x < 4.5"."""
        return wording.describe_spans(self._findings[-1].everywhere)

    @cached_property
    def reason(self) -> str | None:
        return None if self.answer else why_no_answer(self._binding, self._findings[-1])

    @cached_property
    def certificates(self) -> dict[str, Certificate]:
        if self.answer is None:
            return {}
        sought = self._binding.unknowns[-1]
        found = {
            name: Certificate(
                "least",
                value,
                value,
                value - 1,
                (),
                f"some {sought} is enough at {name} = {wording.grouped(value)}, "
                f"and none at {wording.grouped(value - 1)}",
            )
            for name, value in self._raised.items()
        }
        for finding in self._findings:
            found.setdefault(finding.problem.variable.name, _certificate(self._binding, finding))
        return found

    @cached_property
    def repaired(self) -> "Solution | None":
        """The same question put to the repaired statement, if that has other formulas."""
        if self._binding.statement.is_repair:
            return self
        return self._solve_repaired() if self._solve_repaired else None

    @property
    def notes(self) -> list[str]:
        lines = [*wording.notes(self._binding), *self._vacuous()]
        lines += [
            f"Only {pretty(limit)} was searched, as the formula suggests. --where overrides that."
            for limit in self._findings[-1].taken
        ]
        errata = " ".join(filter(None, [wording.errata_line(self._binding), self._repair()]))
        return [*lines, errata] if errata else lines

    def _vacuous(self) -> Iterator[str]:
        for name, value in {**self._binding.numbers, **(self.answer or {})}.items():
            least = self._binding.variable(name).vacuous_from
            if least is not None and value >= least:
                yield f"With {letter(name)} ≥ {least} the guarantee is empty."

    def _repair(self) -> str:
        try:
            other = self.repaired
        except BoundcalcError as error:
            return f"Repaired: {error}"
        if other is None or other.answer == self.answer:
            return ""
        if other.answer is None:
            return f"Repaired: {other.reason}."
        values = (f"{letter(k)} = {wording.grouped(v)}" for k, v in other.answer.items())
        return f"Repaired: {listed(values)}."

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"answer": _json_answer(self.answer)}
        if self.answer is None:
            data["reason"] = self.reason
        finding = self._findings[-1].everywhere
        spans = finding.spans
        if self.answer is None or (len(spans) > 1 and finding.is_complete):
            data["ranges"] = [[_json_end(end) for end in span.ends] for span in spans]
            data["open"] = [[end is not None for end in span[2:]] for span in spans]
        data["certificates"] = {name: c.to_json() for name, c in self.certificates.items()}
        data |= wording.provenance(self._binding)
        try:
            if self.repaired:
                data["repaired"] = {"answer": _json_answer(self.repaired.answer)}
        except BoundcalcError as error:
            data["repaired"] = {"answer": None, "reason": str(error)}
        return data | {"notes": self.notes}

    def document(self) -> Document:
        setting = wording.setting_line(self._binding)
        notes = [*map(prose, self.notes)]
        if self.answer is None:
            lead = "No single answer" if self.has_solutions else "No solution"
            return Document(prose(f"{lead}: {self.reason}."), [setting], notes)
        first, *others = (self._headline(name, value) for name, value in self.answer.items())
        body: list[Block] = [*others, setting]
        for name, certificate in self.certificates.items():
            which = f" for {letter(name)}" if len(self.certificates) > 1 else ""
            terms = [f"Binding: {term}." for term in certificate.binding]
            lead = f"Certified{which}: {certificate.text}."
            body.append(Section(lead, terms) if terms else lead)
        if earlier := (finding := self._findings[-1].everywhere).spans[:-1]:
            more = "" if finding.is_complete else ", and perhaps elsewhere"
            body.append(f"It also holds for {wording.describe_spans(finding, earlier)}{more}.")
        body.append(wording.guarantee(self._binding))
        return Document(first, body, notes)

    def _headline(self, name: str, value: Value) -> Display:
        variable = self._binding.variable(name)
        text = wording.equation(name, value)
        if variable.counts and value != 1:
            text += f" {variable.counts}"
        count = {**self._binding.numbers, **(self.answer or {})}.get(variable.per)
        if count is not None and count != 1 and value == int(value):
            per = self._binding.variable(variable.per)
            text += f"   {wording.total(variable, value, per, int(count))}"
        return Display(text)


def _certificate(binding: Binding, finding: Finding) -> Certificate:
    assert finding.kind in ("least", "greatest", "only")
    fails_at = finding.step_back if finding.problem.axis.is_whole else None
    return Certificate(
        finding.kind,
        *finding.spans[-1][:2],
        fails_at,
        tuple(binding_terms(binding, finding)),
        wording.certificate_sentence(finding),
    )


def _json_end(end: Value | None) -> str | None:
    return None if end is None else wording.plain(end)


def _json_answer(answer: Mapping[str, Value] | None) -> dict[str, str] | None:
    return None if answer is None else {name: wording.plain(v) for name, v in answer.items()}
