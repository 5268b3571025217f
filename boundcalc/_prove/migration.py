"""Reads a stored proof of any version. Whatever the version, the kernel checks the result.

Version 1 stores no goals. They are worked out again, and each gets the stored step that fits it.
"""

from boundcalc._kernel.certificate import FORMAT, Json, field, replay, rule_in, statement_in, write
from boundcalc._kernel.context import Goal
from boundcalc._kernel.proofs import Proof, blaming
from boundcalc._kernel.statement import Direct, Evaluate, Target
from boundcalc._kernel.terms import Unworkable
from boundcalc.errors import CertificateError


def replayed(document: Json) -> Proof:
    is_old = FORMAT.checked(document)["version"] == 1
    return replay(_from_version_1(document) if is_old else document)


def _from_version_1(document: Json) -> Json:
    with blaming("the claim"):
        statement, steps = statement_in(document), field(list, document, "proofs")
        rule = Direct() if steps or statement.claim.names else Evaluate()
        return write(_with_children(Proof(statement, rule), steps, ""))


def _with_children(proof: Proof, steps: list[Json], path: str) -> Proof:
    premises = enumerate(proof.premises())
    children = [
        _fitted(premise, steps, place, path)
        for place, premise in premises
        if not (isinstance(premise, Goal) and premise.is_evident)
    ]
    return proof._replace(children=tuple(children))


def _fitted(target: Target, steps: list[Json], place: int, path: str) -> Proof:
    """The step at this place, or a later one if the kernel now leaves out an evident goal."""
    rejections: list[Exception] = []
    for number, step in enumerate(steps[place:], place + 1):
        try:
            with blaming(f"step {path}{number}"):
                rule, lemmas = rule_in(step)
            with blaming(f"step {path}{number} ({type(rule).__name__})"):
                below = field(list, {"premises": [], **step}, "premises")
                return _with_children(Proof(target, rule, (), lemmas), below, f"{path}{number}.")
        except CertificateError as error:
            rejections.append(error)
    raise rejections[0] if rejections else Unworkable("no step proves a premise")
