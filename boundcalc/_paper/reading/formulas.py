"""Reads each formula of a document into its links and the facts that it states."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from boundcalc._formula import tree
from boundcalc._formula.source import Source
from boundcalc._formula.tex_lexer import Atom
from boundcalc._formula.tex_vocabulary import TEXT_FONTS
from boundcalc._formula.tree import Formula, Relation, Variable
from boundcalc._paper.reading import prose, things
from boundcalc._paper.reading.chains import Chain, chains_of, units_of
from boundcalc._paper.reading.facts import Fact, membership, parameters
from boundcalc._paper.reading.outline import Outline, Passage
from boundcalc._paper.reading.prose import Mood
from boundcalc._paper.reading.respelling import symbols_of
from boundcalc._paper.reading.roles import Role, Roles, Use, noun_of, uses_in
from boundcalc._paper.reading.sides import SideReader
from boundcalc._paper.reading.symbols import ALL_RELATIONS, DEFINES, LINKS
from boundcalc._paper.reading.verbatim import listed_in
from boundcalc._paper.reading.worded import Wording
from boundcalc._words import clipped
from boundcalc.errors import InputError

MAX_FORMULA = 20_000
"""A formula of more characters is not read."""

_MOST_DESCRIBED = 4
_ASSIGNS = (r"\gets", r"\leftarrow", r"\equiv")
_MATHS = re.compile(r"\$([^$]+)\$")
_MAY_RELATE = re.compile(
    r"[=<>]|\\(?:[lg]e|[lg]t|in\b|ne|sim|coloneq|triangleq|doteq|defeq|prec|succ|gets|leftarrow|equiv)"
    r"|\\(?:to|rightarrow|mapsto)\b"
)
_SCALAR_SIGNS = ("<=", ">=", "<", ">", "=", "!=")


@dataclass(eq=False)
class ReadChain:
    """Each side is a formula, or else the reason why it is none."""

    chain: Chain
    sides: list[Formula | str]
    doubts: list[tuple[str, ...]]
    mood: Mood
    roles: Roles
    own: frozenset[Use]
    numbers: dict[int, int] = field(default_factory=dict)
    """For the place of each sign that is a link, the link's number in the paper."""
    is_conditional: bool = False
    """It is one side of an implication, so it may not hold."""

    def relation(self, first: int, last: int) -> Relation | None:
        """What follows from the links between two sides."""
        left, right = self.sides[first], self.sides[last]
        signs = {sign.kind for sign in self.chain.signs[first:last]}
        ways = {sign[0] for sign in signs - {"="}}
        if isinstance(left, str) or isinstance(right, str) or len(ways) > 1:
            return None
        if not signs <= {*LINKS, "!="} or ("!=" in signs and last > first + 1):
            return None
        way = "".join(ways)
        sign = next((s for s in (f"{way}~", way, f"{way}=") if s in signs), "=")
        return Relation(left, "==" if sign == "=" else sign, right)


@dataclass(eq=False)
class Reading:
    """One formula. Its `aids` are the facts in its own remarks, each with its offset."""

    passage: Passage
    atoms: Sequence[Atom]
    chains: list[ReadChain] = field(default_factory=list)
    facts: list[tuple[Fact, ReadChain]] = field(default_factory=list)
    aids: list[tuple[int, Fact]] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    """The letters of which it says something that is no scalar fact."""
    letters: frozenset[str] = frozenset()
    failure: str = ""
    is_worded: bool = False
    """Its atoms put into symbols what the words round it say."""
    kind: str = ""
    """What the words call it, if that gives it laws of its own."""


class FormulaReader:
    """Reads a document's formulas, once all of them have shown what their letters are."""

    def __init__(self, source: Source, outline: Outline, said: Mapping[str, Role], count: int):
        self.source, self.outline, self.count = source, outline, count
        self.readings = [Reading(passage, []) for passage in outline.passages]
        sections: dict[int, Roles] = {}
        chapters: dict[int, set[Use]] = defaultdict(set)
        self._own: dict[Reading, frozenset[Use]] = {}
        for reading in self.readings:
            passage = reading.passage
            if passage.section not in sections:
                sections[passage.section] = Roles(set(), chapters[passage.chapter], said)
            uses = self._own[reading] = self._uses(reading)
            reading.letters = frozenset(letter for role, letter in uses if role == "letter")
            sections[passage.section].near |= uses
            chapters[passage.chapter] |= uses
        self.roles = sections
        self._last: ReadChain | None = None
        wording = Wording(source.text, outline.passages)
        for at, reading in enumerate(self.readings):
            if not reading.passage.is_display and 0 < len(reading.letters) <= _MOST_DESCRIBED:
                reading.kind = wording.kind(at) if len(reading.letters) < 3 else ""
                if not reading.atoms and (relation := wording.relation(at)):
                    self._put_in_symbols(reading, relation)
            try:
                if reading.atoms:
                    self._read(reading)
            except Exception as error:  # A fault of ours on one formula must cost only that one.
                reading.chains, reading.facts, reading.aids = [], [], []
                reading.failure = f"boundcalc failed on it ({clipped(repr(error))})"

    def _put_in_symbols(self, reading: Reading, relation: str) -> None:
        start, end = reading.passage.start, reading.passage.end
        if len(relation) < MAX_FORMULA:
            with suppress(InputError):
                source = Source.of(f"{self.source.text[start:end]} {relation}")
                atoms = symbols_of(source, 0, len(source.text))
                reading.atoms = [atom._replace(start=start, note=None) for atom in atoms]
                reading.is_worded = True

    def _uses(self, reading: Reading) -> frozenset[Use]:
        passage = reading.passage
        if passage.end - passage.start > MAX_FORMULA:
            reading.failure = f"the formula is longer than the limit of {MAX_FORMULA:,} characters."
            return frozenset()
        text = self.source.text[passage.start : passage.end]
        noun = noun_of(passage.lead, self.source.text[passage.end : passage.end + 160])
        try:
            if not passage.is_display and not _MAY_RELATE.search(text):
                return _uses_in_text(text, noun)
            reading.atoms = symbols_of(self.source, passage.start, passage.end)
        except InputError as error:
            reading.failure = str(error)
        return frozenset(uses_in(reading.atoms, noun))

    def _read(self, reading: Reading) -> None:
        passage = reading.passage
        chains = chains_of(reading.atoms)
        if passage.is_display and self._last and chains[0].signs and not chains[0].sides[0]:
            chains[0].sides[0] = self._last.chain.sides[-1]
        mood = prose.mood_of(passage.lead)
        if mood == "given" and passage.is_display and prose.follows_a_choice(passage.lead):
            mood = "plain"
        if not passage.is_display and prose.dismisses(self.outline.sentences[passage.sentence]):
            mood = "goal"
        arrows = [r"\implies" in chain.lead for chain in chains]
        is_implication = any(arrows[1:]) and not arrows[0] and bool(chains[0].signs)
        for at, chain in enumerate(chains):
            if not chain.signs:
                continue
            own_mood = prose.mood_of(chain.lead)
            if chain.beside and own_mood in ("plain", "claim"):
                own_mood = "reason" if chain.is_remark else "given"
            is_implied = any(arrows[at + 1 :])
            if own_mood == "plain" or (mood == "goal" and not chain.beside):
                own_mood = "case" if is_implied and mood != "goal" else mood
            if any(later.lead.split()[-1:] == ["or"] for later in chains[at + 1 : at + 2]):
                own_mood = "goal"
            read, reader = self._chain(reading, chain, own_mood)
            read.is_conditional = is_implication
            reading.chains.append(read)
            if not (chain.is_remark or reading.is_worded):
                self._number(read, passage)
            facts = list(self._facts(reading, read, reader, chains[:at], chains[at + 1 :]))
            reading.facts += [(fact, read) for fact in facts]
            reading.aids += self._captions(reader, reading)
        for atom in reading.atoms:
            if atom.kind in ("text", "remark") and "$" in atom.text:
                reading.aids += self._within(reading, atom.start, atom.start + len(atom.text))
            elif atom.note and atom.kind in LINKS:
                reading.aids += self._within(reading, *atom.note, is_maths=True)
        if passage.is_display:
            self._last = next((c for c in reversed(reading.chains) if not c.chain.beside), None)

    def _chain(self, reading: Reading, chain: Chain, mood: Mood) -> tuple[ReadChain, SideReader]:
        roles, own = self.roles[reading.passage.section], self._own[reading]
        reader = SideReader(self.source, roles, own)
        read = ReadChain(chain, [], [], mood, roles, own)
        for side in chain.sides:
            reader.doubts = dict.fromkeys(["a row without a sign"] if chain.is_guessed else [])
            read.sides.append(side_of(reader, side))
            read.doubts.append(tuple(reader.doubts))
        return read, reader

    def _number(self, read: ReadChain, passage: Passage) -> None:
        signs = read.chain.signs
        for at, sign in enumerate(signs):
            if sign.kind in LINKS and (passage.is_display or _is_step(read, at)):
                read.numbers[at] = self.count
                self.count += 1

    def _facts(
        self,
        reading: Reading,
        read: ReadChain,
        reader: SideReader,
        before: Sequence[Chain] = (),
        after: Sequence[Chain] = (),
    ) -> Iterator[Fact]:
        chain, passage = read.chain, reading.passage
        is_list = after and not after[0].signs and after[0].lead.strip() == ","
        is_list = is_list and not re.fullmatch(
            "[a-z]{3,}", "".join(a.text for a in after[0].sides[0])
        )
        if read.mood == "goal" or (
            is_list and not passage.is_display and chain.signs[-1].kind == "="
        ):
            return
        subject = read.sides[0]
        is_value = isinstance(subject, Formula) and isinstance(things.bare(subject), Variable)
        is_value = is_value and chain.signs[0].kind == "="
        is_value = is_value and len(chain.sides[1]) < 3
        if (is_list and chain.beside) or (is_value and prose.names_a_point(passage.lead)):
            return
        is_sure = not prose.is_chancy(self.outline.sentences[passage.sentence])
        for bound in _entrywise(read, reader):
            position = self.source.position(chain.signs[0].start)
            yield Fact(bound, "text", position, is_sure=is_sure, is_entrywise=True)
        if (mapping := _mapping(read)) is not None:
            position = self.source.position(chain.signs[0].start)
            yield Fact(mapping, "text", position, generic=parameters(mapping, True))
            return
        sharing = []
        for earlier, later in reversed(list(pairwise([*before, chain]))):
            is_listed = not earlier.signs and later.lead.strip() in (",", "and", ", and")
            name = side_of(reader, earlier.sides[0]) if is_listed else None
            if not isinstance(name, Formula) or not things.is_name(name):
                break
            sharing.append(name)
        count = len(chain.signs)
        spans = [(at, at + 1) for at in range(count)] + [(0, count)] * (count > 1)
        spans += [(0, at) for at in range(2, count) if count < 6]
        for first, last in spans:
            sign, left = chain.signs[last - 1], read.sides[first]
            relation = read.relation(first, last)
            found = [relation] if relation is not None and _is_scalar(relation) else []
            if sign.kind == r"\in" and last == first + 1 and isinstance(left, Formula):
                found = membership(reader, left, chain.sides[last])
            if sign.kind in _ASSIGNS and count == 1:
                found = _assigned(*read.sides)
            if not found and last == first + 1:
                is_space = any(atom.font == "mathbb" for atom in chain.sides[last][:1])
                is_about = isinstance(left, Formula) and len(things.leaves(left)) == 1
                if isinstance(left, Formula) and is_about and not is_space and sign.kind != r"\to":
                    reading.unread.add(things.letter(things.leaves(left)[0]))
            numbers = tuple(read.numbers[at] for at in range(first, last) if at in read.numbers)
            is_given = read.mood in ("given", "case") or sign.text == DEFINES
            for formula in found:
                fact = Fact(
                    formula,
                    "link" if numbers and not is_given else "text",
                    self.source.position(sign.start),
                    numbers,
                    is_sure=is_sure,
                )
                if fact.subject:
                    is_free = is_given or not (numbers and passage.block.inside("proof"))
                    is_free = is_free and read.mood not in ("claim", "case")
                    fact = replace(fact, generic=parameters(formula, is_free))
                yield fact
                for name in sharing if not first and formula.op != "==" else ():
                    shared = things.replaced(formula, {left: name}.get)
                    assert isinstance(shared, Relation)
                    yield replace(fact, formula=shared, rests_on=())

    def _captions(self, reader: SideReader, reading: Reading) -> Iterator[tuple[int, Fact]]:
        r"""What is written under a brace: a bound such as \le 1, or a name."""
        for formula, brace in dict.fromkeys(reader.captions):
            assert brace.note
            atoms = [a for a in symbols_of(self.source, *brace.note) if a.kind != r"\\"]
            sign = atoms.pop(0).kind if atoms and atoms[0].kind in ALL_RELATIONS else ""
            is_words = any(atom.font in TEXT_FONTS or atom.kind == "text" for atom in atoms)
            other = side_of(reader, atoms)
            if isinstance(other, str) or is_words or not (sign in LINKS or things.is_name(other)):
                continue
            relation = (
                Relation(formula, sign, other) if sign.strip("=") else tree.equal(other, formula)
            )
            if sign in ("", *_SCALAR_SIGNS) and _is_scalar(relation):
                yield brace.start, Fact(relation, "text", self.source.position(brace.start))

    def _within(
        self, reading: Reading, start: int, end: int, is_maths: bool = False
    ) -> Iterator[tuple[int, Fact]]:
        """The facts in a remark."""
        stretches = [found.span(1) for found in _MATHS.finditer(self.source.text, start, end)]
        for first, last in stretches or [(start, end)] * is_maths:
            for chain in chains_of(symbols_of(self.source, first, last)):
                if chain.signs:
                    read, reader = self._chain(reading, chain, "reason")
                    yield from ((start, fact) for fact in self._facts(reading, read, reader))


def _entrywise(read: ReadChain, reader: SideReader) -> list[Relation]:
    r"""What f : X \to [0, 1] says of each value, and x \in [0, 1]^d of each entry."""
    subject, atoms = read.sides[0], read.chain.sides[-1]
    kinds = [sign.kind for sign in read.chain.signs]
    units = units_of(atoms)
    if kinds == [r"\in"] and len(units) == 3 and units[1][0].kind == "^":
        atoms = list(units[0])
    elif kinds[0] not in (":", r"\colon") or kinds[1:] not in ([r"\to"], [r"\rightarrow"]):
        return []
    if isinstance(subject, str) or not things.is_name(subject) or not atoms:
        return []
    return membership(reader, things.bare(subject), atoms)


def _mapping(read: ReadChain) -> Relation | None:
    r"""f : x \mapsto x^2, as f(x) = x^2."""
    kinds = [sign.kind for sign in read.chain.signs]
    if kinds not in ([":", r"\mapsto"], [r"\colon", r"\mapsto"]):
        return None
    name, letter, value = read.sides
    if isinstance(name, str) or isinstance(value, str) or not isinstance(letter, Variable):
        return None
    applied = things.Value("#1#2", name, listed_in("(", ")", [letter], []))
    return tree.equal(applied, value) if things.is_name(name) else None


def _assigned(name: Formula | str, value: Formula | str) -> list[Relation]:
    """An arrow defines a name, unless it updates one."""
    if isinstance(name, str) or isinstance(value, str) or not things.is_name(name):
        return []
    return [] if things.bare(name) in things.parts(value) else [tree.equal(name, value)]


def side_of(reader: SideReader, atoms: Sequence[Atom]) -> Formula | str:
    if not atoms:
        return "a side is missing."
    if stray := next((atom for atom in atoms if atom.kind == "stray"), None):
        return f"the bracket '{stray.text}' has no partner."
    try:
        return reader.side(atoms)
    except (InputError, RecursionError) as error:
        return clipped(str(error), 200)


@lru_cache(maxsize=8192)
def _uses_in_text(text: str, noun: Role | None) -> frozenset[Use]:
    source = Source.of(text)
    return frozenset(uses_in(symbols_of(source, 0, len(source.text)), noun))


def _is_scalar(relation: Relation) -> bool:
    if "~" in relation.op or things.INFINITY in things.things(relation):
        return False
    return not any(isinstance(thing, things.Order) for thing in things.things(relation))


def _is_step(read: ReadChain, at: int) -> bool:
    """Whether a link in running text is a step, and no hypothesis or definition."""
    signs, left, right = read.chain.signs, read.sides[at], read.sides[at + 1]
    if isinstance(left, str) or isinstance(right, str) or signs[at].text == DEFINES:
        return False
    is_worked = [not things.is_thing(s) and bool(things.things(s)) for s in (left, right)]
    if at and signs[0].kind == "=" and not isinstance(left, Variable):
        return True
    if read.mood in ("given", "case", "goal"):
        return False
    if read.mood == "claim":
        return not things.is_name(left) or (signs[at].kind != "=" and is_worked[1])
    return (len(signs) > 1 and not things.is_name(left) and not things.is_name(right)) or all(
        is_worked
    )
