"""Best-first exploration of the goals that the tactics produce.

Each goal has an estimated cost: the least among its attempts, or that of trying its next tactic.
The search walks down the cheapest partial proof, and grows it by one tactic. Attempts grow dearer
with the effort spent on them, so no endless chain can starve the others.
"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from boundcalc._kernel.atoms import Fact
from boundcalc._kernel.context import Goal
from boundcalc._kernel.proofs import Proof
from boundcalc._kernel.rules import Evident
from boundcalc._kernel.terms import Atom, Poly
from boundcalc._prove import tactics_algebra as algebra
from boundcalc._prove import tactics_bounds as bounds
from boundcalc._prove import tactics_cases as cases
from boundcalc._prove import tactics_curves as curves
from boundcalc._prove import tactics_line as line
from boundcalc._prove import tactics_segments as segments
from boundcalc._prove import tactics_special as special
from boundcalc._prove.attempts import Attempt, Tactic
from boundcalc._prove.budget import Budget
from boundcalc._prove.polynomial import tactics as many
from boundcalc._prove.polynomial import tangents
from boundcalc._prove.refute import failure_of
from boundcalc._prove.sampling import samples


class Entry(NamedTuple):
    """A tactic, how reluctantly it is tried, and how far its success puts off the later ones.

    One that may spend `seconds` in vain waits until the cheap ones have had as long.
    """

    tactic: Tactic
    reluctance: float
    postpones: float = 1.0
    seconds: float = 0.0


TACTICS = [
    Entry(many.combination(1, least_names=5), 0.3, 2),
    Entry(many.combination(2, least_names=9), 0.3),
    Entry(cases.shrinking_equations, 0.3, 5),
    Entry(many.cleared_equations, 0.3, 5),
    Entry(tangents.alone, 0.3, 3),
    Entry(tangents.tangent_lines, 0.3, 5),
    Entry(segments.spare_variables, 0.3, 4),
    Entry(many.definitions, 0.3),
    Entry(many.cones(is_early=True), 0.3, 3, seconds=0.1),
    Entry(many.squares(is_early=True), 0.3, 3, seconds=0.1),
    Entry(many.adverse_corners, 0.3, 5),
    Entry(cases.nonzero, 0.3, math.inf),
    Entry(cases.equalities, 0.3, 5),
    Entry(line.constants, 0.3, math.inf),
    Entry(cases.contradiction, 0.3, 2),
    Entry(curves.log_odds, 0.3, 5),
    Entry(curves.valleys, 0.3, 5),
    Entry(cases.factors, 0.3, 1.3),
    Entry(special.parities, 0.3, 5),
    Entry(cases.corners, 0.3, 5),
    Entry(special.implicit_functions, 0.3, 4),
    Entry(cases.spare_hypotheses, 0.3, 1.5),
    Entry(cases.narrow_bands, 0.3),
    Entry(algebra.shifts, 0.4),
    Entry(cases.symmetric_orderings, 0.4),
    Entry(line.subdivision(60), 0.5),
    Entry(line.taylor, 0.5),
    Entry(bounds.stirling, 0.5),
    Entry(algebra.logarithms, 0.6),
    Entry(algebra.powers, 0.6),
    Entry(algebra.leading_terms, 0.6),
    Entry(segments.monotone, 0.6),
    Entry(algebra.spare_terms, 0.7),
    Entry(algebra.fewer_variables, 0.7),
    Entry(segments.monotone_after_dividing, 0.8),
    Entry(cases.harder_hypothesis, 0.8),
    Entry(cases.boundaries, 0.8),
    Entry(cases.turning_points, 0.8),
    Entry(cases.contacts, 0.8),
    Entry(curves.curvature, 0.9),
    Entry(segments.concave, 0.9),
    Entry(special.common_angles, 0.9),
    Entry(special.inverses, 0.9),
    Entry(special.circles, 0.9),
    Entry(line.flat_contacts, 0.9),
    Entry(special.quarter_turns, 0.9),
    Entry(algebra.squares, 1.0),
    Entry(algebra.hypotheses, 1.0),
    Entry(many.combination(2, least_names=3), 1.0),
    Entry(many.cones(is_early=False), 1.0, seconds=1.2),
    Entry(many.squares(is_early=False), 1.0, seconds=0.8),
    Entry(algebra.without_plain_roots, 1.0),
    Entry(algebra.without_roots, 1.0),
    Entry(cases.quadrants, 1.0),
    Entry(cases.factored_hypotheses, 1.0),
    Entry(cases.whole_values, 1.0),
    Entry(segments.induction, 1.0),
    Entry(line.cuts, 1.1),
    Entry(cases.hinted_splits, 1.1),
    Entry(line.subdivision(600), 1.3),
    Entry(algebra.bernstein, 1.3),
    Entry(segments.divided_turning_points, 1.3),
    Entry(cases.contrapositive, 1.4),
    Entry(algebra.groups, 1.5),
    Entry(bounds.tangents, 1.6),
    Entry(algebra.new_variables, 1.7),
    Entry(bounds.crude_bounds, 1.8),
    Entry(cases.first_values, 2.0),
    Entry(cases.orderings, 2.2),
    Entry(line.subdivision(6000), 4.0),
]

# These may succeed on a product or quotient though they fail on its main factor alone.
_SEE_FACTORS = {
    *(segments.monotone, segments.concave, segments.induction, segments.spare_variables),
    *(cases.turning_points, cases.contacts, cases.boundaries, cases.corners, line.cuts),
    *(
        special.parities,
        special.common_angles,
        special.inverses,
        special.implicit_functions,
        cases.spare_hypotheses,
        special.quarter_turns,
        line.taylor,
    ),
}

_SHARE_OF_EASIER_GOALS = 0.25
_COST_OF_A_STEP = 0.3
_COST_OF_A_VISIT = 0.002
_FADING = 0.98
_MAX_DEPTH = 60
_FIRST_CREDIT = 0.5
_PLACES_TO_WAIT = 6
_ALWAYS_WORTH_TRYING = 0.6
_VISITS_BEFORE_DOUBT = 60
_WEIGHTS = {"abs": 1.5, "gamma": 6, "erfc": 4, "lambertw": 8, "Phi_inv": 10, "kl_inv": 25}


def difficulty(target: Goal) -> float:
    """A guess at the work that a goal needs, from its functions, size, variables and hypotheses."""
    known, term = target.context, target.fact.term
    core = max((base.term for base, _ in term.factors), key=lambda t: t.size, default=term)
    monomials = [m for base, _ in core.factors if isinstance(base, Poly) for m, _ in base.monomials]
    kinds = {tuple(factor for factor in m if _weight(factor[0])) for m in monomials}
    ties = [fact for fact in known.facts if len(fact.term.atoms) > 2 and fact.relation != "!="]
    assumed = {each for fact in ties for each in fact.term.atoms} - set(core.atoms)
    size = (
        1
        + sum(map(_weight, core.atoms))
        + 0.7 * max(0, len(kinds) - 2)
        + math.sqrt(0.7 * core.size + 0.3 * term.size)
    )
    size += 0.5 * len(ties) + 0.7 * sum(map(_weight, assumed))
    names = len(core.variables) + 0.6 * len(known.variables - core.variables)
    growth: float = 1.5 ** max(0, names - 1)
    if len(term.variables | known.variables) == 1:
        hard = line.hard_ends(target).count(True)
        hard += not hard and 2 * samples(known, term).vanishes_somewhere(term)
        growth = (0.45, 0.85, 1.0)[hard]
    if any(known.holds(Fact(-fact.term)) for fact in known.facts):
        growth /= 2  # an equation is about to remove a variable
    return size * growth


def _weight(each: Atom) -> float:
    return _WEIGHTS.get(each.kind, 3) if each.args and each.variables else 0


@dataclass(eq=False)
class Branch:
    attempt: Attempt
    children: list["Node"]
    discount: float
    visits: int = 0

    @property
    def cost(self) -> float:
        costs = [child.cost for child in self.children]
        worst = max(costs, default=0.0)
        if worst in (0, math.inf):
            return worst
        total = worst + _SHARE_OF_EASIER_GOALS * (sum(costs) - worst) + _COST_OF_A_STEP
        return total * (1 + _COST_OF_A_VISIT * self.visits) - self.discount * _FADING**self.visits


class Node:
    def __init__(self, target: Goal) -> None:
        self.start = Attempt(target)
        self.proof = Proof(target, Evident()) if target.is_evident else None
        self.branches: list[Branch] = []
        self.agenda = TACTICS[::-1]
        self.visits = 0
        self.weight = 0.0 if self.proof else difficulty(target)
        self.cost = self.weight

    @property
    def cost_of_next_tactic(self) -> float:
        if not self.agenda:
            return math.inf
        reluctance = self.agenda[-1].reluctance
        return self.weight * (reluctance if self.branches else 1 + reluctance / 4)

    def update(self) -> None:
        for branch in self.branches:
            if self.proof is None and all(child.proof for child in branch.children):
                proofs = {child.start.goal: child.proof for child in branch.children if child.proof}
                self.proof = branch.attempt.proof(proofs.__getitem__)
        self.branches = [branch for branch in self.branches if branch.cost < math.inf]
        costs = [max(branch.cost, 0.1) for branch in self.branches]
        self.cost = 0.0 if self.proof else min([max(self.cost_of_next_tactic, self.weight), *costs])


class Search:
    """One table of goals, so that what is proved once is reused."""

    def __init__(self) -> None:
        self._nodes: dict[Goal, Node] = {}
        self._credit = _FIRST_CREDIT

    def node(self, target: Goal) -> Node:
        if target not in self._nodes:
            self._nodes[target] = Node(target)
        return self._nodes[target]

    def prove(self, target: Goal, budget: Budget) -> Proof | None:
        """May be called again with a new budget, to carry on."""
        root = self.node(target)
        while root.proof is None and root.cost < math.inf and budget:
            self._grow(root, [])
        return root.proof

    def step(self, target: Goal) -> None:
        """Try the first tactic."""
        root = self.node(target)
        if root.agenda and not root.proof:
            self._try_next_tactic(root, [root])
            root.update()

    def _grow(self, node: Node, path: list[Node]) -> None:
        node.visits += 1
        if node.visits == _VISITS_BEFORE_DOUBT and path and failure_of(node.start.goal):
            node.agenda, node.branches = [], []
        node.update()
        path = [*path, node]
        best = min(node.branches, key=lambda branch: branch.cost, default=None)
        if node.proof or node.cost == math.inf:
            return
        if best is None or node.cost_of_next_tactic < best.cost:
            while node.agenda and not self._try_next_tactic(node, path):
                if not node.agenda or node.agenda[-1].reluctance > _ALWAYS_WORTH_TRYING:
                    break
        elif len(path) > _MAX_DEPTH or any(child in path for child in best.children):
            node.branches.remove(best)
        else:
            best.visits += 1
            self._grow(max(best.children, key=lambda child: child.cost), path)
        node.update()

    def _try_next_tactic(self, node: Node, path: list[Node]) -> bool:
        entry = node.agenda.pop()
        if entry.seconds > max(self._credit, 0) and any(not e.seconds for e in node.agenda):
            node.agenda.insert(max(0, len(node.agenda) - _PLACES_TO_WAIT), entry)
            return False
        start = time.thread_time()
        has_branched = self._branch(node, entry, path)
        spent = time.thread_time() - start
        self._credit += spent if not entry.seconds else 0 if has_branched else -spent
        return has_branched

    def _branch(self, node: Node, entry: Entry, path: list[Node]) -> bool:
        before = len(node.branches)
        with suppress(ArithmeticError):
            for attempt in entry.tactic(node.start):
                children = [self.node(target) for target in dict.fromkeys(attempt.open_goals)]
                if any(child in path for child in children):
                    continue
                if all(children != branch.children for branch in node.branches):
                    node.branches.append(Branch(attempt, children, -attempt.penalty * node.weight))
                if all(child.proof for child in children):
                    return True
        if len(node.branches) > before:
            node.weight *= entry.postpones
            if entry.tactic is cases.factors:
                node.agenda = [later for later in node.agenda if later.tactic in _SEE_FACTORS]
        return len(node.branches) > before
