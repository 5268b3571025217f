"""Which facts are in force at each formula: a hypothesis lapses with its statement or its case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from boundcalc._formula import tree
from boundcalc._formula.tree import Formula, Variable
from boundcalc._paper.reading import prose, things
from boundcalc._paper.reading.facts import Fact
from boundcalc._paper.reading.formulas import ReadChain, Reading
from boundcalc._paper.reading.outline import Block, Outline, Passage, references
from boundcalc._paper.reading.symbols import DEFINES

_MOST_IN_FORCE, _MOST_ASSUMED = 80, 20
_PARAGRAPHS_OF_A_FACT = 8
_NEAR_FORMULAS = 8
_INDICES = frozenset("ijt")
_MOST_ELSEWHERE, _MOST_ABOUT_ONE = 6, 60


@dataclass(frozen=True)
class _Entry:
    fact: Fact
    block: Block
    passage: Passage
    is_given: bool
    is_brief: bool = False
    """It lasts no longer than its sentence."""


class Context:
    """Walks the formulas in order. `enter` each before asking about it, and `leave` it after."""

    def __init__(self, outline: Outline, readings: Sequence[Reading]) -> None:
        self.outline, self.readings = outline, readings
        self._live: list[_Entry] = []
        self._cases: dict[Block, list[int]] = defaultdict(list)
        self._at_statement: dict[Block, list[_Entry]] = {}
        self._assumed: dict[int, list[Fact]] = defaultdict(list)
        self._held: dict[Block | Passage, list[Reading]] = defaultdict(list)
        self._about: dict[Formula, list[tuple[Fact, frozenset[Formula], bool]]] = defaultdict(list)
        self._uses: Counter[tuple[int, str]] = Counter()
        self._places = {reading.passage: at for at, reading in enumerate(readings)}
        for at, reading in enumerate(readings):
            passage = reading.passage
            self._uses.update((passage.section, letter) for letter in reading.letters)
            holders: list[Block | Passage] = [passage, *passage.block.lineage()]
            for holder in holders if reading.facts else ():
                self._held[holder].append(reading)
            self._generalise(at)
            for fact, read in reading.facts:
                is_stated = fact.origin == "text" or read.is_conditional
                is_sign = fact.formula.rhs == tree.ZERO and fact.formula.op[0] == ">"
                if (is_stated or fact.subject) and not (is_sign or fact.is_entrywise):
                    own = things.leaves(fact.formula)
                    for leaf in own[: 1 if own[3:] else 3]:
                        self._about[leaf].append((fact, frozenset(own), fact.subject == leaf))

    def _sentence(self, at: int, ways: Sequence[int] = (-1, 1)) -> Iterator[Reading]:
        """The other formulas of a formula's sentence."""
        sentence = self.readings[at].passage.sentence
        for way in ways:
            for place in range(at + way, at + 12 * way, way):
                if not 0 <= place < len(self.readings):
                    break
                if self.readings[place].passage.sentence != sentence:
                    break
                yield self.readings[place]

    def _generalise(self, at: int) -> None:
        """A fact that is stated for all t, without a condition, holds for anything."""
        reading = self.readings[at]
        if not reading.facts:
            return
        free = {
            letter
            for other in self._sentence(at)
            if len(other.letters) == 1 and prose.quantifies(other.passage.lead)
            for letter in other.letters
            if not other.facts and not other.unread and other.passage.end - other.passage.start < 25
        }
        restricted = frozenset(
            pair for other in (reading, *self._sentence(at)) for pair in _restrictions(other)
        )
        fixed = {letter for letter, members in restricted if members is None}
        for place, (fact, read) in enumerate(reading.facts if free or restricted else ()):
            generic = {
                p
                for p in things.parts(fact.formula)
                if things.stem(p) in free and not things.bare(p).args
            }
            fact = replace(fact, generic=(fact.generic | generic) - fixed, restricted=restricted)
            reading.facts[place] = fact, read

    def enter(self, reading: Reading) -> None:
        passage = reading.passage
        blocks = set(passage.block.lineage())
        self._live = [entry for entry in self._live[-_MOST_IN_FORCE:] if entry.block in blocks]
        cases = self._cases[passage.block]
        at = self._places[passage]
        first = self.readings[at - 1].passage.sentence + 1 if at else 0
        unseen = self.outline.sentences[max(first, passage.sentence - 3) : passage.sentence]
        if passage.sentence not in cases and any(map(prose.opens_case, [*unseen, passage.lead])):
            if cases:
                self._live = [e for e in self._live if e.passage.sentence < cases[-1]]
            cases.append(passage.sentence)

    def leave(self, reading: Reading) -> None:
        passage = reading.passage
        statement = passage.block.inside("statement")
        for fact, read in reading.facts:
            self.add(fact, read, passage)
        for _, fact in reading.aids:
            if fact.subject:
                self._live.append(_Entry(fact, passage.block, passage, True))
        if statement:
            cases = self._cases[statement]
            self._at_statement[statement] = [
                entry
                for entry in self._live
                if statement not in entry.block.lineage()
                or (entry.is_given and not (cases[1:] and entry.passage.sentence >= cases[0]))
            ]

    def add(self, fact: Fact, read: ReadChain, passage: Passage) -> None:
        is_defined = any(sign.text == DEFINES for sign in read.chain.signs)
        is_given = is_defined or read.mood in ("given", "case")
        is_lasting = (fact.subject and is_given) or passage.block.inside("statement")
        if read.chain.beside and not is_lasting:
            return
        is_brief = self._is_brief(passage) or bool(re.search(r"s\.t|subject to", read.chain.lead))
        is_brief |= read.is_conditional
        if passage.block.inside("statement") and not is_defined and prose.concludes(passage.lead):
            is_given = is_given and bool(read.chain.beside)
        block = passage.block
        if (
            block.kind == "definition"
            and block.parent
            and (fact.subject or "Def" not in block.title)
        ):
            block = block.parent
        if fact.subject and is_given and not fact.rests_on[1:]:
            # A new definition ends what was known of the name, but for its sign.
            self._live = [
                entry
                for entry in self._live
                if entry.passage is passage
                or entry.fact.formula.op != "=="
                or entry.fact.subject != fact.subject
            ]
        self._live.append(_Entry(fact, block, passage, is_given, is_brief))
        holder = passage.block.inside("definition")
        if holder and holder.title.startswith("Ass") and read.mood != "case":
            self._assumed[passage.chapter].append(fact)

    def _is_brief(self, passage: Passage) -> bool:
        """As in "we see that if d = 0, then x = 0", which has no display and opens no case."""
        return (
            prose.is_in_passing(passage.lead)
            and not (passage.is_display or prose.opens_case(passage.lead))
            and not (passage.block.inside("statement") or passage.block.inside("definition"))
            and not any(o.passage.is_display for o in self._sentence(self._places[passage]))
        )

    def in_force(self, reading: Reading) -> list[Fact]:
        """Nearest first."""
        passage = reading.passage
        proof = passage.block.inside("proof")
        statement = self.proved_by(proof)
        inherited = self._at_statement.get(statement, []) if statement else []
        place = self._places[passage]
        facts: list[Fact] = []
        for entry in [*reversed(self._live), *reversed(inherited)]:
            fact, earlier = entry.fact, entry.passage
            if entry.is_brief and earlier.sentence != passage.sentence:
                continue
            is_own = entry.block.kind != "section" or earlier.block.kind == "definition"
            distance = passage.paragraph - earlier.paragraph
            is_value = fact.formula.op == "==" and not things.things(fact.formula.rhs)
            if is_value and isinstance(fact.formula.lhs, Variable):
                # "At t = 0" and "for n = 2" last no longer than their sentence or case.
                is_set = entry.is_given and (is_own or distance <= 1)
                is_passing = not entry.is_given or prose.mood_of(earlier.lead) == "case"
                is_case = earlier.sentence in self._cases[earlier.block] and distance <= 1
                if (
                    earlier.sentence != passage.sentence
                    and not is_case
                    and (is_passing or not is_set)
                ):
                    continue
            elif not is_own and not (fact.subject and entry.is_given):
                reach = 1 if prose.is_conditional(earlier.lead) else _PARAGRAPHS_OF_A_FACT
                if distance > reach and entry not in inherited:
                    continue
            is_near = place - self._places[earlier] <= _NEAR_FORMULAS
            is_near |= earlier.is_display and distance <= 1 and len(facts) < 12
            facts.append(fact.near if is_near else fact)
        facts += self._borrowed(statement) if statement else []
        return facts + self._assumed[passage.chapter][: -_MOST_ASSUMED - 1 : -1]

    def _borrowed(self, statement: Block) -> Iterator[Fact]:
        """As in "under the assumptions of Theorem 1"."""
        for label in statement.borrows:
            if isinstance(other := self.outline.labelled.get(label), Block):
                entries = self._at_statement.get(other, [])
                yield from (entry.fact for entry in entries if other in entry.block.lineage())
                if other.kind == "definition":
                    yield from (
                        fact for held in self._held.get(other, []) for fact, _ in held.facts
                    )

    def proved_by(self, proof: Block | None) -> Block | None:
        proves = proof.proves if proof else None
        named = self.outline.labelled.get(proves) if isinstance(proves, str) else proves
        return named.inside("statement") if isinstance(named, Block) else None

    def grounds(self, reading: Reading) -> tuple[str, list[Reading]]:
        """The words after a formula that explain it, and the formulas among them."""
        at, passage = self._places[reading.passage], reading.passage
        sentences = self.outline.sentences
        rest = sentences[passage.sentence].split(" $ ")[len([*self._sentence(at, [-1])]) + 1 :]
        found = [
            other
            for count, other in enumerate(self._sentence(at, [1]), start=1)
            if prose.explains(" $ ".join(rest[:count]))
        ]
        words = " $ ".join(rest) if rest and prose.explains(rest[0]) else ""
        for sentence in range(passage.sentence + 1, min(passage.sentence + 9, len(sentences))):
            if not sentences[sentence].strip():
                continue
            if not passage.is_display or not prose.is_about_steps(sentences[sentence]):
                break
            words += f" {sentences[sentence]}"
            later = self.readings[at + 1 : at + 30]
            found += [other for other in later if other.passage.sentence == sentence]
        return words, [o for o in found if o.passage.block is passage.block]

    def cited(self, words: str, passage: Passage) -> Iterator[Fact]:
        """What the formulas and statements conclude that these words refer to."""
        own = {*passage.block.lineage(), self.proved_by(passage.block.inside("proof"))}
        for label in references(words):
            target = self.outline.labelled.get(label)
            is_result = isinstance(target, Passage) or (target and target.kind != "section")
            for reading in self._held.get(target, []) if target and is_result else ():
                other = reading.passage
                is_circular = other.block.inside("statement") in own - {None}
                if (
                    other is passage
                    or is_circular
                    or (other.start > passage.start and other.block in own)
                ):
                    continue
                for fact, read in reading.facts:
                    if read.mood != "case" or other.block.kind == "definition":
                        yield fact.near

    def elsewhere(self, claim: tree.Relation, position: tree.Position) -> list[Fact]:
        """What any part of the paper says of the claim's things alone. It can only excuse."""
        leaves = things.leaves(claim)
        known = frozenset(leaves)
        found = {
            fact.formula: fact
            for leaf in leaves
            for fact, own, is_definition in self._about.get(leaf, ())[:_MOST_ABOUT_ONE]
            if (is_definition or own <= known) and fact.position[:2] != position[:2]
        }
        found.pop(claim, None)
        return sorted(
            found.values(),
            key=lambda f: (f.position.file != position.file, abs(f.position.line - position.line)),
        )[:_MOST_ELSEWHERE]

    def unread(self, reading: Reading) -> set[str]:
        at = self._places[reading.passage]
        near = self.readings[max(at - _NEAR_FORMULAS, 0) : at + 4]
        return {letter for other in near if other is not reading for letter in other.unread}

    def kinds(self, reading: Reading) -> Iterator[tuple[str, str]]:
        """The letters that the text nearby calls even, orthogonal or the like."""
        at = self._places[reading.passage]
        for other in self.readings[max(at - _NEAR_FORMULAS, 0) : at + 3]:
            if other.kind and other.passage.section == reading.passage.section:
                yield from ((letter, other.kind) for letter in sorted(other.letters - _INDICES))

    def strays(self, reading: Reading) -> frozenset[str]:
        """The letters that no other formula of the section holds."""
        section = reading.passage.section
        return frozenset(letter for letter in reading.letters if self._uses[section, letter] == 1)


def _restrictions(reading: Reading) -> Iterator[tuple[Formula, Formula | None]]:
    r"""As in "for k = 1", "if i \ne j", "for i \in S" and "for some t". A plain range is none."""
    if prose.singles_out(reading.passage.lead) and len(reading.letters) == 1:
        yield from ((Variable(letter), None) for letter in reading.letters)
    for read in reading.chains:
        subject, other, sign = read.sides[0], read.sides[1], read.chain.signs[0].kind
        if isinstance(subject, things.Indexed) and prose.is_conditional(reading.passage.lead):
            yield from ((Variable(index), None) for index in subject.args[1].names)
        if not isinstance(subject, Variable) or isinstance(other, str):
            continue
        is_range = any(atom.kind == r"\dots" for atom in reading.atoms)
        is_range |= sign == r"\in" and read.chain.sides[1][0].kind == "["
        is_range |= read.chain.sides[1][0].font == "mathbb"
        is_range |= sign in (">=", ">") and other == tree.ZERO
        is_range |= sign == ">=" and other == tree.ONE and subject.name in ("k", "n", *_INDICES)
        is_range |= sign == "<=" and things.letter(other) in ("n", "N", "T", "K", "m", "d")
        if not is_range:
            yield subject, other if sign == r"\in" else None
