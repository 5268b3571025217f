"""A collection of statements and families, looked up by any reasonable spelling."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from boundcalc._model.family import Family
from boundcalc._model.statement import Statement
from boundcalc._words import clipped, did_you_mean, listed
from boundcalc.errors import InputError, UnknownNameError

_KINDS = {"theorem": "thm", "lemma": "lem", "corollary": "cor", "equation": "eq"}


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """ "Theorem 2", "theorem-2" and "THM2" have the same key."""
    compact = re.sub(r"[\s_()-]|(?<=[a-z])\.(?=\s*\(?\d)", "", name.lower().replace("'", "prime"))
    return re.sub("|".join(_KINDS), lambda kind: _KINDS[kind[0]], compact)


class Catalog:
    """Iterating gives the statements in order. A catalog never changes; its methods make others."""

    def __init__(self, statements: Iterable[Statement], families: Iterable[Family] = ()) -> None:
        self._statements: dict[str, Statement] = {}
        self._families: dict[str, Family] = {}
        for statement in statements:
            if self._statements.setdefault(_key(statement.id), statement) is not statement:
                raise InputError(f"two results are named {statement.id}. Rename one.")
        for family in families:
            if self._families.setdefault(family.name.lower(), family) is not family:
                raise InputError(f"two families are named {family.name}. Rename one.")

    def __iter__(self) -> Iterator[Statement]:
        return iter(self._statements.values())

    def __len__(self) -> int:
        return len(self._statements)

    def __contains__(self, name: str) -> bool:
        return len(name) < 200 and _key(name) in self._statements

    def __getitem__(self, name: str) -> Statement:
        name = str(name)
        if name not in self:
            raise UnknownNameError(f"there is no result named '{clipped(name)}'.{self._hint(name)}")
        return self._statements[_key(name)]

    def _hint(self, name: str) -> str:
        key = _key(name[:200])
        if key in self._families:
            return f" It is a family: name a result, and add --family {key}."
        # A result's number is likelier to be right than its kind: there is a cor13, but no thm13.
        if numbered := re.fullmatch(r"(?:thm|lem|cor|eq)?(\d+)", key):
            keys = (kind + numbered[1] for kind in _KINDS.values())
            same = [self._statements[key].id for key in keys if key in self._statements]
            hint = f" Did you mean {listed(same, 'or')}?" if same else ""
        else:
            hint = did_you_mean(key, (statement.id for statement in self))
        return hint or " See boundcalc list."

    @property
    def families(self) -> Mapping[str, Family]:
        return {family.name: family for family in self._families.values()}

    def family(self, name: str) -> Family:
        if name.lower() not in self._families:
            hint = did_you_mean(name, self.families) or f" Choose {listed(self.families, 'or')}."
            raise UnknownNameError(f"there is no family named '{clipped(name)}'.{hint}")
        return self._families[name.lower()]

    def extended(
        self, statements: Iterable[Statement] = (), families: Iterable[Family] = ()
    ) -> "Catalog":
        """With more entries, whose names must be new."""
        return Catalog([*self, *statements], [*self._families.values(), *families])

    def replacing(self, statement: Statement) -> "Catalog":
        """With `statement` in place of the one that has its id."""
        old = self[statement.id]
        return Catalog([statement if s is old else s for s in self], self._families.values())
