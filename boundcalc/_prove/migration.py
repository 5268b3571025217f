"""Reads a stored proof of any version. Whatever the version, the kernel checks the result.

Version 1 stores no goals. They are worked out again, and matched with its steps in order.
"""

from boundcalc._kernel.certificate import FORMAT, Json, field, replay, rule_in, statement_in, write
from boundcalc._kernel.context import Goal
from boundcalc._kernel.proofs import Proof, blaming
from boundcalc._kernel.statement import Direct, Evaluate
from boundcalc._kernel.terms import Unworkable


def replayed(document: Json) -> Proof:
    is_old = FORMAT.checked(document)["version"] == 1
    return replay(_from_version_1(document) if is_old else document)


def _from_version_1(document: Json) -> Json:
    with blaming("the claim"):
        statement, steps = statement_in(document), field(list, document, "proofs")
        rule = Direct() if steps or statement.claim.names else Evaluate()
        return write(_with_children(Proof(statement, rule), steps, ""))


def _with_children(proof: Proof, steps: list[Json], path: str) -> Proof:
    premises, children = proof.premises(), []
    if len(premises) != len(steps):
        raise Unworkable(f"the steps given number {len(steps)}, and the goals {len(premises)}")
    for place, (premise, step) in enumerate(zip(premises, steps, strict=True), 1):
        with blaming(f"step {path}{place}"):
            rule, lemmas = rule_in(step)
            below = field(list, {"premises": [], **step}, "premises")
        # The kernel may see more in the hypotheses than it did then.
        if not (isinstance(premise, Goal) and premise.is_evident):
            with blaming(f"step {path}{place} ({type(rule).__name__})"):
                child = Proof(premise, rule, (), lemmas)
                children.append(_with_children(child, below, f"{path}{place}."))
    return proof._replace(children=tuple(children))
