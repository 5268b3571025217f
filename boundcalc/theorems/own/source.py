"""What this project's own statements start from."""

from collections.abc import Sequence
from typing import Any

from boundcalc._model import Source, Statement
from boundcalc.theorems.baxter2000.paper import result

OWN = "This result is this project's own: model-derived, and not peer reviewed."


def proof_in(module: str) -> str:
    return f"The proof is in {module.replace('.', '/')}.py."


def own(id: str, name: str, title: str, remarks: Sequence[str], **parts: Any) -> Statement:
    """A statement in the notation of Baxter 2000."""
    statement = result(id, name, title, remarks=[OWN, *remarks], **parts)
    return statement.changed(source=Source(f"{name} of this project"))
