"""Names of variables, however they are written."""

import re

from boundcalc._formula.letters import (
    GREEK,
    GREEK_NAMES,
    NAME,
    SPELLINGS,
    is_letter,
    respelled,
    split_name,
)

__all__ = ["GREEK", "GREEK_NAMES", "NAME", "SPELLINGS", "canonical_name", "is_letter", "split_name"]

_TYPESET = re.compile(r"[\\${'^]|[^\x00-\x7f]")


def canonical_name(name: str) -> str:
    r"""The one spelling of a variable: epsilon, \epsilon and ε are all eps."""
    name = str(name).strip()
    if _TYPESET.search(name):
        from boundcalc._formula.tex_names import lone_name

        name = lone_name(name) or re.sub(r"[\\{}$]", "", name)
    return respelled(name)
