"""Each link of a document as a question: its claim, and all that the paper says in its favour."""

import gc
import hashlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from boundcalc._formula import tree
from boundcalc._formula.source import Source, Token
from boundcalc._formula.tex_vocabulary import TEXT_FONTS
from boundcalc._formula.tree import Formula, Position, Relation
from boundcalc._paper.reading import prose, things
from boundcalc._paper.reading.answers import PREFIX, Answer, answer_of
from boundcalc._paper.reading.chains import chains_of
from boundcalc._paper.reading.context import Context
from boundcalc._paper.reading.facts import Fact, bearing_on, membership
from boundcalc._paper.reading.formulas import FormulaReader, ReadChain, Reading, side_of
from boundcalc._paper.reading.outline import Block, Passage, outline_of
from boundcalc._paper.reading.roles import Role, Roles, uses_in
from boundcalc._paper.reading.sides import SideReader
from boundcalc._paper.reading.symbols import DEFINES, latex_of, spelling
from boundcalc._paper.results import Link, LinkVerdict
from boundcalc._words import clipped

_MARK = "\f"  # stands for a comment: TeX and the lexer take it for a space
_ROLES: tuple[Role, ...] = ("random", "constant", "set", "count", "signed")
_CONSTANTS = frozenset(map(tree.Variable, "Cc"))
_PLACE = re.compile(r"(\S+?):(\d+):?\s+(\S.*)", re.DOTALL)


@dataclass(frozen=True)
class Question:
    claim: Relation
    facts: tuple[Fact, ...]
    elsewhere: tuple[Fact, ...]
    """Facts that are out of scope. They can clear a link of suspicion, but not prove it."""
    roles: frozenset[tuple[Role, str]]
    doubts: tuple[str, ...]
    cited: str
    """The words that give a reason for it, which may supply a fact."""
    unread: frozenset[str]
    """Its letters, of which something is said nearby that is no scalar fact."""
    strays: frozenset[str]
    is_in_chain: bool
    is_asserted: bool
    """The text presents it as true, and not as a condition or an equation to solve."""
    hedge: str
    """Why, by the words round it, it need not be true as it stands."""
    is_limiting: bool
    start: Formula | None
    """The first side of its chain, which the author may have meant as its left side."""
    reread: Callable[[str], Relation | None] = field(compare=False)
    """The claim with one doubt settled the other way."""

    def letters(self, role: Role) -> set[str]:
        return {letter for kind, letter in self.roles if kind == role}

    def key(self) -> str:
        facts = [
            (
                things.fingerprint(f.formula),
                f.origin,
                f.is_sure,
                f.is_near,
                sorted(map(repr, f.restricted)),
            )
            for f in (*self.facts, *self.elsewhere)
        ]
        sides = [things.fingerprint(part) for part in (self.claim, self.start) if part is not None]
        letters = [sorted(group) for group in (self.roles, self.unread, self.strays)]
        flags = (
            self.cited,
            self.hedge,
            self.is_in_chain,
            self.is_asserted,
            self.is_limiting,
            len(self.facts),
        )
        return hashlib.sha256(
            repr((sides, facts, letters, self.doubts, flags)).encode()
        ).hexdigest()


@dataclass(frozen=True)
class Step:
    """A link. One that has a `question` is still to be judged, and equal keys get one verdict."""

    link: Link
    number: int = -1
    question: Question | None = None
    key: str = ""

    @property
    def is_open(self) -> bool:
        return self.question is not None


def steps_of(documents: Sequence[Sequence[Token]], answers: Sequence[str] = ()) -> list[Step]:
    """Raises `InputError` for an answer that cannot be read, or that meets no link."""
    general = [answer_of(text, Position("", 0)) for text in answers]
    steps: list[Step] = []
    with _without_collection():
        for tokens in documents:
            steps += _Document(tokens, general, len(steps)).steps()
    for answer in general:
        if answer.verb == "accept":
            _accept_at_place(answer, steps)
    return steps


@contextmanager
def _without_collection() -> Iterator[None]:
    """Nearly all that is made here is kept, and looking for garbage in it takes a third longer."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _accepted(step: Step, reason: str) -> Step:
    link = replace(step.link, verdict="argument", reason=f"accepted by the author: {reason}")
    return Step(link, step.number)


def _accept_at_place(answer: Answer, steps: list[Step]) -> None:
    if not (found := _PLACE.fullmatch(answer.words)):
        raise answer.error("name the link and a reason, as in 'accept main.tex:120 by convexity'.")
    tail = PurePosixPath(found[1]).parts
    places = [
        at
        for at, step in enumerate(steps)
        if step.link.line == int(found[2])
        and PurePosixPath(step.link.file).parts[-len(tail) :] == tail
    ]
    if not places:
        raise answer.error(f"there is no link at {clipped(found[1])}:{found[2]}. Has it moved?")
    for at in places:
        steps[at] = _accepted(steps[at], found[3])


class _Document:
    def __init__(self, tokens: Sequence[Token], general: Sequence[Answer], count: int) -> None:
        comments = [token for token in tokens if token.text.startswith(PREFIX)]
        self.source = Source(
            token._replace(text=_MARK if token.text.startswith(PREFIX) else " ")
            if token.text.startswith(PREFIX) or _MARK in token.text
            else token
            for token in tokens
        )
        marks = (found.start() for found in re.finditer(_MARK, self.source.text))
        self.answers = [
            answer_of(token.text, Position(token.file, token.line), offset)
            for token, offset in zip(comments, marks, strict=True)
        ]
        self.answers += [answer for answer in general if answer.verb != "accept"]
        said = {
            letter: answer.role
            for answer in self.answers
            if answer.verb == "role"
            for letter in answer.letters()
        }
        self.outline = outline_of(self.source.text)
        self.formulas = FormulaReader(self.source, self.outline, said, count)
        self.context = Context(self.outline, self.formulas.readings)
        self.count = count
        # A reason cannot rest on the links that it is given for.
        self._explained: dict[Reading, set[int]] = {}
        self._constants_vary = prose.lets_constants_vary(self.source.text)
        self._assumed: dict[tuple[Answer, int], list[Fact]] = {}

    def steps(self) -> list[Step]:
        for answer in self.answers:
            if answer.verb == "assume":
                _facts_of(answer, Roles())
        steps: list[Step] = []
        for reading in self.formulas.readings:
            self.context.enter(reading)
            steps += self._steps_in(reading)
            self.context.leave(reading)
        for answer in self.answers:
            if answer.verb == "accept":
                self._accept(answer, steps)
        return steps

    def _accept(self, answer: Answer, steps: list[Step]) -> None:
        """A comment speaks of the links on its line, or else of those on the next line with any."""
        file, line, _ = answer.position
        lines = sorted({step.link.line for step in steps if step.link.file == file})
        target = next((other for other in lines if other >= line), line)
        at = bisect_right(self.outline.passages, answer.offset or 0, key=lambda p: p.start)
        holder = self.outline.passages[at - 1] if at else None
        if holder and holder.end > (answer.offset or 0) and line not in lines:
            # At the end of a row that goes on from an earlier line.
            first = self.source.position(holder.start).line
            is_after_text = self.source.position((answer.offset or 1) - 1).line == line
            earlier = [other for other in lines if first <= other < line]
            target = earlier[-1] if earlier and is_after_text else target
        places = [at for at, s in enumerate(steps) if (s.link.file, s.link.line) == (file, target)]
        if not places or target > line + 5:
            raise answer.error("no link stands on this line or just below it.")
        for at in places:
            steps[at] = _accepted(steps[at], answer.words)

    def _steps_in(self, reading: Reading) -> Iterator[Step]:
        passage = reading.passage
        if reading.failure and passage.is_display:
            file, line, _ = self.source.position(passage.start)
            heading = passage.block.heading
            yield Step(Link(file, line, "unread", "", "", "", -1, heading, reason=reading.failure))
        if not any(read.numbers for read in reading.chains):
            return
        words, later = self.context.grounds(reading)
        for other in later:
            self._explained[other] = {n for read in reading.chains for n in read.numbers.values()}
        following = [f.near for other in later for f, _ in other.facts]
        in_force = self.context.in_force(reading)
        earlier: list[Fact] = []
        for read in reading.chains:
            beside = [
                fact
                for fact, other in reading.facts
                if other is not read
                and other.chain.beside
                and (other.chain.beside is read.chain or other.mood != "case")
            ]
            near = [fact.near for fact in (*beside, *earlier)]
            for at, number in read.numbers.items():
                link = self._link(reading, read, at)
                if link.verdict != "unknown":
                    yield Step(link, number)
                    continue
                # A later value for the left side is a new choice, and no reason.
                grounds = [f for f in following if link.sign != "=" or f.subject != read.sides[at]]
                question = self._question(reading, read, at, words, near + grounds, in_force)
                yield Step(link, number, question, question.key())
            if not read.chain.beside:
                earlier = [fact for fact, other in reading.facts if other is read] + earlier

    def _link(self, reading: Reading, read: ReadChain, at: int) -> Link:
        passage, chain = reading.passage, read.chain
        sign, sides = chain.signs[at], read.sides[at : at + 2]
        verdict: LinkVerdict = "argument"
        if failures := [side for side in sides if isinstance(side, str)]:
            verdict, reason = "unread", failures[0]
        elif sign.text == DEFINES:
            reason = "a definition"
        elif not at and (read.mood in ("given", "case") or passage.block.inside("definition")):
            # After "consider", a display whose left side is no name may be a step all the same.
            is_identity = passage.is_display and passage.block.kind == "proof" and sign.kind == "="
            is_identity = is_identity and isinstance(sides[0], tree.Add | tree.Mul | tree.Power)
            is_worked = (chain.signs[1:] or is_identity) and not passage.block.inside("definition")
            verdict = "unknown" if is_worked else "argument"
            reason = "" if is_worked else "a definition or a hypothesis"
        else:
            verdict, reason = "unknown", ""
        file, line, _ = self.source.position(sign.start)
        left, right = map(latex_of, chain.sides[at : at + 2])
        first = min(read.numbers.values())
        place = first, passage.block.heading, not passage.is_display
        return Link(file, line, verdict, left, spelling(sign), right, *place, reason)

    def _question(
        self,
        reading: Reading,
        read: ReadChain,
        at: int,
        after: str,
        near: list[Fact],
        in_force: list[Fact],
    ) -> Question:
        passage, signs = reading.passage, read.chain.signs
        claim = read.relation(at, at + 1)
        assert claim is not None
        start, end = signs[at].start, signs[at + 1].start if signs[at + 1 :] else passage.end
        previous = signs[at - 1].start if at else passage.start
        above, remark = (
            _remarks(reading, read, previous, start),
            _remarks(reading, read, start, end),
        )
        beside = [above if "intertext" in above else "", remark]
        note = self.source.text[slice(*span)] if (span := signs[at].note) else ""
        kinds = [sign.kind for sign in signs]
        labels = {
            label: max(bisect_right(signs, offset, key=lambda sign: sign.start) - 1, 0)
            for label, offset in passage.labels
        }
        words = " ".join([*beside, note, prose.grounds_for(after, kinds, labels, at)])
        is_cases = at and prose.names_a_case(above) and prose.names_a_case(remark)
        hedge = "its rows are cases" if is_cases else self._hedge(reading, claim)
        words += "" if words.strip() and signs[1:] else f" {passage.lead}"
        aids = [fact.near for offset, fact in reading.aids if offset < end]
        cited = list(self.context.cited(f"{words} {passage.lead}", passage))
        own = {*read.numbers.values(), *self._explained.get(reading, ())}
        before = self.outline.sentences[passage.sentence - 1]
        is_announced = not passage.lead.strip()
        earlier = self.context.cited(before, passage)
        cited += [fact for fact in earlier if is_announced or fact.formula.lhs == claim.lhs]
        candidates = [*self._user_facts(passage), *reversed(aids), *near, *cited, *in_force]
        facts = bearing_on(claim, [fact for fact in candidates if own.isdisjoint(fact.rests_on)])
        letters = things.letters(claim).union(*(things.letters(fact.formula) for fact in facts))
        first = read.sides[0]
        return Question(
            claim,
            tuple(facts),
            tuple(self.context.elsewhere(claim, self.source.position(start))),
            frozenset(
                (role, letter)
                for role in _ROLES
                for letter in letters
                if read.roles.is_near(role, letter)
                or (role in ("random", "set") and read.roles.is_known(role, letter))
            ),
            tuple(dict.fromkeys([*read.doubts[at], *read.doubts[at + 1]])),
            prose.citation(words)
            or prose.reason_in(remark)
            or ("a remark on the sign" if note else ""),
            frozenset(self.context.unread(reading) & letters),
            self.context.strays(reading) & letters,
            len(read.numbers) > 1,
            _is_asserted(read, at) and not hedge,
            hedge,
            prose.is_limiting(f"{passage.lead} {after} {words}"),
            first if at and isinstance(first, Formula) else None,
            partial(_reread, self.source, read, at),
        )

    def _hedge(self, reading: Reading, claim: Relation) -> str:
        letters = things.letters(claim)
        if self._constants_vary and not _CONSTANTS.isdisjoint(things.leaves(claim)):
            return "its constant may change from line to line"
        for letter, kind in self.context.kinds(reading):
            if letter in letters:
                return f"the text says of ${letter}$: {kind}"
        return prose.hedge(self.outline.sentences[reading.passage.sentence])

    def _user_facts(self, passage: Passage) -> Iterator[Fact]:
        """An assumption lasts to the end of its block, and a statement's through its proof."""
        blocks: set[Block | None] = set(passage.block.lineage())
        blocks.add(self.context.proved_by(passage.block.inside("proof")))
        for answer in self.answers:
            if answer.verb != "assume":
                continue
            if answer.offset is not None:
                at = bisect_right(self.outline.blocks_at, answer.offset, key=lambda pair: pair[0])
                block = self.outline.blocks_at[at - 1][1]
                is_global = block is self.outline.blocks_at[0][1]
                line = self.source.position(passage.end)[:2]
                is_before = answer.offset <= passage.end or line == answer.position[:2]
                if not (is_global or (block in blocks and (is_before or block.kind != "section"))):
                    continue
            key = answer, passage.section
            if key not in self._assumed:
                self._assumed[key] = _facts_of(answer, self.formulas.roles[passage.section])
            yield from self._assumed[key]


def _is_asserted(read: ReadChain, at: int) -> bool:
    """Even a chain that is only wished for rewrites its sides on the way."""
    if read.mood != "goal":
        return at > 0 or read.mood not in ("given", "case")
    right = read.sides[at + 1]
    is_worked = isinstance(right, Formula) and not things.is_thing(right) and bool(right.names)
    return at > 0 and read.chain.signs[at].kind == "=" and is_worked


def _remarks(reading: Reading, read: ReadChain, start: int, end: int) -> str:
    """The words in a stretch of a formula that are no part of a side."""
    return " ".join(
        atom.text
        for atom in reading.atoms
        if start < atom.start < end
        and (atom.font in TEXT_FONTS or atom.kind == "text")
        and not any(atom in side for side in read.chain.sides)
    )


def _facts_of(answer: Answer, roles: Roles) -> list[Fact]:
    source, atoms = answer.maths()
    own = frozenset(uses_in(atoms))
    reader = SideReader(source, roles, own)
    found: list[Relation] = []
    sharing: list[Formula | str] = []
    for chain in chains_of(atoms):
        sides = [side_of(reader, side) for side in chain.sides]
        if not chain.signs:
            sharing.append(sides[0])
            continue
        for subject in (*sharing, sides[0]):
            read = ReadChain(chain, [subject, *sides[1:]], [], "given", roles, own)
            for at, sign in enumerate(chain.signs):
                left, relation = read.sides[at], read.relation(at, at + 1)
                relations = [] if relation is None or "~" in relation.op else [relation]
                if sign.kind == r"\in" and isinstance(left, Formula):
                    relations = membership(reader, left, chain.sides[at + 1])
                sharing = [] if relations else [""]
                found += relations
                if not relations:
                    raise answer.error(f"cannot read '{clipped(answer.words)}' as an inequality.")
    if sharing or not found:
        raise answer.error(f"'{clipped(answer.words)}' compares nothing. Write it as in n >= 2.")
    return [Fact(relation, "user", answer.position, is_near=True) for relation in found]


def _reread(source: Source, read: ReadChain, at: int, doubt: str) -> Relation | None:
    reader = SideReader(source, read.roles, read.own, [doubt])
    left, right = (side_of(reader, side) for side in read.chain.sides[at : at + 2])
    claim = read.relation(at, at + 1)
    if isinstance(left, str) or isinstance(right, str) or claim is None:
        return None
    other = tree.Relation(left, claim.op, right)
    return None if other == claim else other
