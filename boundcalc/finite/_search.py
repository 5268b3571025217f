"""The fewest groups into which a set can be split, bracketed and then searched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from boundcalc.errors import UndecidedError

Group = tuple[int, ...]

SEARCH_STEPS = 4000


@dataclass(frozen=True)
class Bracket:
    """A whole number that is proved to lie between `lower` and `upper`, both included."""

    lower: int
    upper: int

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> int:
        """The number itself, when the two ends meet."""
        if not self.is_exact:
            raise UndecidedError(f"the number is only known to be {self}.")
        return self.lower

    def to_json(self) -> dict[str, str]:
        return {"lower": str(self.lower), "upper": str(self.upper)}

    def __str__(self) -> str:
        return f"exactly {self.lower}" if self.is_exact else f"from {self.lower} to {self.upper}"


def greedy_groups(order: Sequence[int], fits: Callable[[Group], bool]) -> int:
    """An upper bound: each element joins the first group that takes it."""
    groups: list[Group] = []
    for element in order:
        home = next((i for i, group in enumerate(groups) if fits((*group, element))), None)
        if home is None:
            groups.append((element,))
        else:
            groups[home] += (element,)
    return len(groups)


def fewest_groups(
    size: int, near: Callable[[int, int], bool], in_one_ball: Callable[[Group], bool | None]
) -> Bracket:
    """Split range(size) into groups that each lie in one ball.

    Two elements share a ball exactly when they are `near`. `in_one_ball` is asked about three or
    more elements that are all near each other, and gives None when it cannot afford to answer.
    """
    close: list[set[int]] = [set() for _ in range(size)]
    for i in range(size):
        for j in range(i):
            if near(i, j):
                close[i].add(j)
                close[j].add(i)
    loneliest_first = sorted(range(size), key=lambda i: len(close[i]))
    packing: list[int] = []
    for i in loneliest_first:
        if close[i].isdisjoint(packing):
            packing.append(i)
    order = list(dict.fromkeys(packing + loneliest_first))
    complete, steps = True, SEARCH_STEPS

    @cache
    def fits(group: Group) -> bool:
        nonlocal complete
        if not close[group[-1]].issuperset(group[:-1]):
            return False
        answer = len(group) < 3 or in_one_ball(group)
        complete &= answer is not None
        return bool(answer)

    best = greedy_groups(order, fits)
    # No two members of a packing share a ball, so each may start a group of its own.
    pending: list[tuple[int, list[Group]]] = [(len(packing), [(i,) for i in packing])]
    while pending and best > len(packing) and steps and complete:
        placed, groups = pending.pop()
        steps -= 1
        if placed == size:
            best = min(best, len(groups))
        elif len(groups) < best:
            new = order[placed]
            pending.append((placed + 1, [*groups, (new,)]))
            pending += [
                (placed + 1, [*groups[:i], (*group, new), *groups[i + 1 :]])
                for i, group in enumerate(groups)
                if fits((*group, new))
            ]
    return Bracket(best if complete and not pending else len(packing), best)
