"""A finite family of hypothesis spaces, and its file format."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from boundcalc._files import PathLike
from boundcalc._stored import Format, read_json, write_json
from boundcalc._values import items
from boundcalc.errors import FileError, InputError, RangeError
from boundcalc.finite._inputs import Budget, Numbers, Vector, distributions, vector

FORMAT = Format("boundcalc-finite-family", 1, 'It needs "format", "version" and "spaces".')


@dataclass(frozen=True, init=False)
class Family:
    """A list of spaces, each a list of hypotheses, each a list of its values at the points.

    The values are losses in [0, 1], or labels: 0 and 1, or -1 and +1 (then -1 is stored as 0).
    """

    spaces: tuple[tuple[Vector, ...], ...]

    def __init__(self, spaces: Iterable[Iterable[Numbers]]) -> None:
        read = [
            [vector(hypothesis, "a hypothesis") for hypothesis in items(space, "a space")]
            for space in items(spaces, "the list of spaces")
        ]
        lengths = {len(hypothesis) for space in read for hypothesis in space}
        if len(lengths) > 1:
            raise InputError(
                "every hypothesis needs one value at each point; got lengths "
                f"{min(lengths)} and {max(lengths)}."
            )
        values = {value for space in read for hypothesis in space for value in hypothesis}
        if values <= {-1, 1}:
            read = [[tuple((value + 1) / 2 for value in h) for h in space] for space in read]
        elif min(values) < 0 or max(values) > 1:
            raise RangeError(
                "values must lie in [0, 1], or all be labels -1 and +1; got values from "
                f"{min(values)} to {max(values)}."
            )
        distinct = dict.fromkeys(tuple(sorted(set(space))) for space in read)
        object.__setattr__(self, "spaces", tuple(distinct))

    @property
    def points(self) -> int:
        return len(self.spaces[0][0])

    @cached_property
    def hypotheses(self) -> tuple[Vector, ...]:
        """The union of the spaces."""
        return tuple(dict.fromkeys(itertools.chain(*self.spaces)))

    @cached_property
    def is_boolean(self) -> bool:
        return all(value in (0, 1) for hypothesis in self.hypotheses for value in hypothesis)

    def best_errors(self, tasks: Iterable[Numbers]) -> "Family":
        """One function for each space, whose points are the tasks: its least error on each."""
        measures = distributions(tasks, self.points)
        return Family(
            [[min(mean(h, task) for h in space) for task in measures]] for space in self.spaces
        )

    def to_json(self) -> dict[str, object]:
        spaces = [[[str(value) for value in h] for h in space] for space in self.spaces]
        return FORMAT.stamped({"spaces": spaces})

    def save(self, path: PathLike, force: bool = False) -> None:
        write_json(path, self.to_json(), force=force)

    @classmethod
    def load(cls, path: PathLike) -> "Family":
        """Read a file that `save` wrote, or a bare JSON list of spaces."""
        data = read_json(path, parse_float=Decimal)
        if isinstance(data, dict):
            if str(data.get("version")) in ("1", "1.0"):  # People write these files too.
                data["version"] = 1
            data = FORMAT.checked(data, path).get("spaces")
        try:
            return cls(data)
        except InputError as error:
            raise FileError(f"{path}: {error}") from error

    def __str__(self) -> str:
        return (
            f"a finite family (spaces: {len(self.spaces)}, hypotheses: {len(self.hypotheses)}, "
            f"points: {self.points})"
        )


def mean(values: Sequence[Fraction], weights: Sequence[Fraction]) -> Fraction:
    return sum((v * w for v, w in zip(values, weights, strict=True) if v and w), Fraction(0))


def average(vectors: Sequence[Vector]) -> Vector:
    return tuple(Fraction(sum(column), len(vectors)) for column in zip(*vectors, strict=True))


def tuples(family: Family, n: int) -> list[tuple[Vector, ...]]:
    """The n-tuples of hypotheses whose entries share one space."""
    size = sum(len(space) ** n for space in family.spaces)
    Budget("listing the tuples").spend(size * n * family.points)
    products = (itertools.product(space, repeat=n) for space in family.spaces)
    return list(dict.fromkeys(itertools.chain(*products)))
