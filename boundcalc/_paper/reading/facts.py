"""What a paper states about its letters, and which of it bears on one link."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from boundcalc._formula import tree
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tree import Formula, Number, Position, Relation, Variable
from boundcalc._paper.reading import things
from boundcalc._paper.reading.sides import SideReader
from boundcalc._paper.reading.symbols import latex_of
from boundcalc._paper.reading.things import Indexed, Value, bare, leaves
from boundcalc._paper.reading.verbatim import split
from boundcalc._paper.results import Origin

MOST_FACTS = 12
_MOST_INSTANCES = 6
_INDEX_LETTERS = frozenset(map(Variable, [*"ijkmnst", r"\ell", r"\tau"]))


@dataclass(frozen=True)
class Fact:
    formula: Relation
    origin: Origin
    position: Position
    rests_on: tuple[int, ...] = ()
    """The numbers of the links that it comes from."""
    generic: frozenset[Formula] = frozenset()
    """It holds whatever stands for these letters."""
    is_sure: bool = True
    """If not, it holds only on some event."""
    is_near: bool = False
    is_entrywise: bool = False
    """It is about each entry or value of the name on its left."""
    restricted: frozenset[tuple[Formula, Formula | None]] = frozenset()
    """The letters for only some values of which it is stated, each with its set if it has one."""

    def holds_throughout(self, index: Formula, members: Formula | None) -> bool:
        """Whether it may be used for every value of an operator's index."""
        if not things.mentions(self.formula, [index]):
            return True
        if all(isinstance(leaf, Variable) for leaf in leaves(self.formula)):
            return False
        return all(
            letter != index or (s is not None and s == members) for letter, s in self.restricted
        )

    @cached_property
    def near(self) -> "Fact":
        return replace(self, is_near=True)

    @cached_property
    def subject(self) -> Formula | None:
        """The thing that it defines, if it has the form of a definition."""
        left, sign, right = self.formula.lhs, self.formula.op, self.formula.rhs
        is_named = isinstance(bare(left), Variable | Indexed | Value)
        return left if sign == "==" and is_named and left not in things.parts(right) else None


def membership(reader: SideReader, subject: Formula, atoms: Sequence[Atom]) -> list[Relation]:
    r"""What \in says, if the set is an interval, a list of numbers or a set of numbers."""
    text = latex_of(atoms).replace("mathbf", "mathbb").replace(" ", "")
    name, _, scripts = text.partition("}")
    is_positive = "*" in scripts or ">0" in scripts or "++" in scripts
    if name in (r"\mathbb{N", r"\mathbb{Z") and not scripts.strip(r"^_{}*+>0\ge"):
        least = [subject >= int(is_positive)] if "N" in name or scripts else []
        return [tree.whole(subject), *least]
    if name == r"\mathbb{R" and scripts and not scripts.strip(r"^_{}*+>0\ge"):
        return [subject > 0 if is_positive else subject >= 0] if scripts.strip("^{}*") else []
    if len(atoms) < 3 or atoms[0].kind not in ("(", "[", r"\{") or atoms[-1].kind not in r")]\}":
        return []
    stretches = split(atoms[1:-1], (",",))[0]
    if not all(stretches) or "stray" in (atom.kind for atom in atoms):
        return []
    if text in (r"\{\pm1\}", r"\{-1,1\}", r"\{-1,+1\}", r"\{+1,-1\}", r"\{1,-1\}"):
        return [tree.equal(subject**2, 1), tree.whole(subject)]
    ends = [reader.loosely(stretch) for stretch in stretches]
    low, high = ends[0], ends[-1]
    if any(isinstance(end, things.Raw | Relation) and end != things.INFINITY for end in ends):
        return []
    if atoms[0].kind == "[" and len(ends) == 1:
        return [tree.whole(subject), subject >= 1, subject <= high]
    if atoms[0].kind == r"\{":
        is_run = isinstance(low, Number) and any(isinstance(end, things.Dots) for end in ends[1:-1])
        is_bit = ends == [tree.ZERO, tree.ONE]
        is_whole = is_bit or (is_run and isinstance(low, Number) and low.q == 1)
        return [tree.whole(subject), subject >= low, subject <= high] if is_whole else []
    bounds = [
        Relation(subject, ">" if atoms[0].kind == "(" else ">=", low),
        Relation(subject, "<" if atoms[-1].kind == ")" else "<=", high),
    ]
    return [b for b in bounds if len(ends) == 2 and things.INFINITY not in things.parts(b)]


def parameters(definition: Relation, is_given: bool) -> frozenset[Formula]:
    """The letters for which f(x) = ... or x_{t+1} = ... holds in general."""
    left, found = bare(definition.lhs), set[Formula]()
    while isinstance(left, Value | Indexed):
        slot = left.args[1]
        for part in slot.args if isinstance(slot, things.Raw) else [slot]:
            letter = tree.terms_of(part)[0]
            is_free = is_given and isinstance(left, Value) and isinstance(bare(part), Variable)
            if is_free or letter in _INDEX_LETTERS:
                found.add(letter)
        left = left.args[0]
    return frozenset(found & things.parts(definition.rhs))


def bearing_on(claim: Formula, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that speak of the claim's things, or of what those are tied to. Nearest first."""
    earlier = [f.formula for f in facts if f.formula.lhs == claim.args[0]]
    inner = {part for part in tree.walk(tree.All(claim, *earlier[:2])) if things.is_thing(part)}
    known = {*leaves(claim)}
    by_stem = defaultdict(list)
    for thing in inner:
        by_stem[_sort_of(thing)].append(thing)
    facts = [instance for fact in facts for instance in _instances(fact, by_stem)]
    chosen: dict[Formula, Fact] = {}
    for is_first in (True, False):
        met = set[Formula]()
        for fact in facts:
            own = leaves(fact.formula)
            shared = known.intersection(own)
            if not shared or fact.formula in chosen or _is_overruled(fact, chosen.values()):
                continue
            is_about = fact.subject in known or (
                is_first and any(side in known or side in inner for side in fact.formula.args)
            )
            is_close = (
                is_first and fact.is_near and not all(isinstance(s, Variable) for s in shared)
            )
            is_close |= is_first and fact.is_near and len(own) - len(shared) <= 2
            if (len(shared) == len(own) or is_about or is_close) and len(chosen) < MOST_FACTS:
                chosen[fact.formula] = fact
                met.update(own)
        known |= met
    # A law takes a letter within a term to be positive, or a norm's index to be at least 1.
    indices = {letter for norm in things.each(claim, things.Norm) for letter in norm.args[1].args}
    for fact in facts:
        left = fact.formula.lhs
        if left in indices or (left in inner and is_not_positive(fact.formula)):
            chosen.setdefault(fact.formula, fact)
    return list(chosen.values())


def _is_overruled(fact: Fact, nearer: Iterable[Fact]) -> bool:
    """Of x <= y and a later y < x, the first belongs to another case."""
    if fact.origin != "text" or fact.formula.op[0] not in "<>":
        return False
    turned = tree.ordered_sides(fact.formula)[::-1]
    return any(
        other.formula.op[0] in "<>" and tree.ordered_sides(other.formula) == turned
        for other in nearer
    )


def _sort_of(thing: Formula) -> str:
    """Only things of one sort can be instances of each other."""
    return "norm" if isinstance(thing, things.Norm) else things.stem(thing)


def _instances(fact: Fact, targets: Mapping[str, list[Formula]]) -> Iterator[Fact]:
    if fact.is_entrywise:
        yield from _entries(fact, targets)
        return
    yield fact
    if not fact.generic:
        return
    patterns = (
        [fact.subject] if fact.subject else {*things.things(fact.formula), *leaves(fact.formula)}
    )
    found = {}
    for pattern in patterns:
        stem = _sort_of(pattern)
        for target in targets.get(stem, ()) if stem and pattern not in fact.generic else ():
            values: dict[Formula, Formula] = {}
            if target != pattern and matches(pattern, target, fact.generic, values):
                instance = _with(fact.formula, values)
                if instance != fact.formula and not _captures(fact.formula, values):
                    found[things.fingerprint(instance)] = instance
    for key in sorted(found)[:_MOST_INSTANCES]:
        yield replace(fact, formula=found[key], generic=frozenset())


def _entries(fact: Fact, targets: Mapping[str, list[Formula]]) -> Iterator[Fact]:
    name = next(things.leaves(side)[0] for side in fact.formula.args if things.leaves(side))
    is_family = isinstance(name, Variable) or name.args[1] in _INDEX_LETTERS
    found = [
        target
        for target in targets.get(things.stem(name), ())
        if (isinstance(target, Value) and (is_family or target.args[0] == name))
        or (isinstance(target, Indexed) and is_family and len(target.names) > len(name.names))
    ]
    for entry in sorted(found, key=things.fingerprint)[:_MOST_INSTANCES]:
        yield replace(fact, formula=_with(fact.formula, {name: entry}), is_entrywise=False)


def _with(relation: Relation, values: Mapping[Formula, Formula]) -> Relation:
    left, right = (
        tree.transform(things.replaced(side, values.get), _folded) for side in relation.args
    )
    return Relation(left, relation.op, right)


def _folded(formula: Formula) -> Formula:
    """t + 1 - 1 as t."""
    numbers = [term.value for term in tree.terms_of(formula) if isinstance(term, Number)]
    others = [term for term in tree.terms_of(formula) if not isinstance(term, Number)]
    return tree.add(*others, sum(numbers)) if numbers[1:] else formula


def _captures(formula: Formula, values: Mapping[Formula, Formula]) -> bool:
    bound = [i for op in things.each(formula, things.Operator) for i in op.indices]
    changed = [part for pair in values.items() if pair[0] != pair[1] for part in pair]
    return any(things.mentions(part, bound) for part in changed)


def matches(
    pattern: Formula, target: Formula, generic: Collection[Formula], values: dict[Formula, Formula]
) -> bool:
    letter, *shift = tree.terms_of(pattern)
    if letter in generic and all(isinstance(term, Number) for term in shift):
        value = _folded(tree.sub(target, tree.add(*shift)))
        return not tree.is_condition(target) and values.setdefault(letter, value) == value
    if (
        not pattern.args
        or len(pattern.args) != len(target.args)
        or type(pattern) is not type(target)
    ):
        return pattern == target
    return tree.rebuild(pattern, target.args) == target and all(
        matches(part, other, generic, values)
        for part, other in zip(pattern.args, target.args, strict=True)
    )


def is_not_positive(fact: Formula) -> bool:
    """Whether it allows its left side to be negative, or forces it to be 0 at most."""
    if not isinstance(fact, Relation) or not isinstance(fact.rhs, Number):
        return False
    return fact.rhs.p <= 0 and fact.op != "!=" and (">" not in fact.op or fact.rhs.p < 0)
