"""Families made of shared feature maps and a class of heads."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from boundcalc._values import items, positive
from boundcalc.errors import InputError, RangeError
from boundcalc.finite._covering import trial_measures
from boundcalc.finite._family import Family, mean
from boundcalc.finite._inputs import Budget, Number, Numbers, distribution, vector
from boundcalc.finite._search import Bracket, Group, fewest_groups


@dataclass(frozen=True, init=False)
class FeatureFamily:
    """Feature maps, each a list of feature numbers by point, and heads, each a loss by feature.

    Two maps f and f' are at distance E max_g |g(f(z)) - g(f'(z))|, the max being over the heads.
    """

    features: tuple[tuple[int, ...], ...]
    heads: Family

    def __init__(self, features: Iterable[Iterable[int]], heads: Iterable[Numbers]) -> None:
        object.__setattr__(self, "heads", Family([heads]))
        maps = [vector(f, "a feature map") for f in items(features, "the list of feature maps")]
        if len(set(map(len, maps))) > 1:
            raise InputError("every feature map needs one value at each point.")
        if any(v.denominator != 1 or not 0 <= v < self.heads.points for f in maps for v in f):
            raise RangeError(f"features are numbered from 0 to {self.heads.points - 1}.")
        object.__setattr__(self, "features", tuple(dict.fromkeys(tuple(map(int, f)) for f in maps)))

    @property
    def family(self) -> Family:
        """One space for each feature map: every head composed with it."""
        return Family([[g[v] for v in f] for g in self.heads.hypotheses] for f in self.features)

    def covering_number(self, eps: Number, task: Numbers) -> Bracket:
        """The fewest closed eps-balls that cover the feature maps; a centre is any map."""
        return self._cover(positive(eps, "eps"), distribution(task, len(self.features[0])))

    def capacity(self, eps: Number, measures: Iterable[Numbers] | None = None) -> Bracket:
        """From the greatest covering number on `measures` to a cover that serves for all."""
        if measures is None:
            measures = [task for (task,) in trial_measures(len(self.features[0]), 1)]
        lower = max((self.covering_number(eps, task).lower for task in measures), default=1)
        return Bracket(lower, self._cover(positive(eps, "eps"), None).upper)

    def _cover(self, eps: Fraction, task: tuple[Fraction, ...] | None) -> Bracket:
        """The covering number at a task, or under the worst point when there is none."""
        values, points = range(self.heads.points), len(self.features[0])
        budget = Budget("covering the feature maps")
        budget.spend(4 * len(values) ** points * points * len(self.features))
        budget.spend(len(values) ** 2 * len(self.heads.hypotheses) + len(self.features) ** 2)
        heads = self.heads.hypotheses
        apart = [[max(abs(g[v] - g[w]) for g in heads) for w in values] for v in values]
        centres_near = [0] * len(self.features)
        for number, centre in enumerate(itertools.product(values, repeat=points)):
            for i, f in enumerate(self.features):
                gaps = [apart[v][w] for v, w in zip(f, centre, strict=True)]
                if (max(gaps) if task is None else mean(gaps, task)) <= eps:
                    centres_near[i] |= 1 << number

        def in_one_ball(group: Group) -> bool:
            shared = -1
            for i in group:
                shared &= centres_near[i]
            return shared != 0

        return fewest_groups(len(self.features), lambda i, j: in_one_ball((i, j)), in_one_ball)
