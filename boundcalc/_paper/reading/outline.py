"""Finds a document's formulas, with the prose before each and the blocks that hold it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from boundcalc._formula.tex_lexer import argument_at, group_end
from boundcalc._words import clipped

BlockKind: TypeAlias = Literal["section", "statement", "definition", "proof", "item", "aside"]

_DISPLAYS = re.compile(
    r"(equation|(fl|x)?align(at)?|gather|multline|(IEEE)?eqnarray|displaymath|[dD]math|empheq)\*?"
)
_MARK = re.compile(
    r"""\\(?P<edge>begin|end)\s*\{(?P<name>[^{}]*)\} | (?P<maths>\$\$?|\\\[|\\\()
      | \\(?P<heading>part|chapter|(?:sub)*section)(?![A-Za-z])\*?(?:\[[^\]]*\])?
      | (?:\\(?:text(?:bf|it|sc)|emph|paragraph\*?)\s*\{|\{\\(?:bf|it|em|sc)\s*)
        (?P<proof>Proof\b(?:[^{}$]|\{[^{}]*\}){0,80})\}
      | \\(?P<qed>qed|QED|blacksquare)(?![A-Za-z])
      | \\(?P<command>item|par|paragraph|label|footnote|caption|todo|marginpar)(?![A-Za-z])
      | \\[\\$]""",
    re.VERBOSE,
)
_INSIDE = re.compile(r"\\par(?![A-Za-z])|\\.|[{}$]", re.DOTALL)
_CLOSERS = {r"\[": r"\]", r"\(": r"\)"}
_KINDS: dict[BlockKind, str] = {
    "proof": r"proof|^pf|^prf|solution|^answer|demo|preuve|beweis",
    "definition": r"def|assum|^ass|^asm|hypoth|condition|notation|setting|algorithm|problem|conj",
    "statement": r"theo|th[e]?m|lem|prop|cor|claim|fact|observ|exer|satz|result",
    "aside": r"remark|^rem|^rmk|^ex|^note|figure|table|tabular|abstract",
}
_SENTENCE_END = re.compile(
    r"(?<!\b[a-z])(?<!\b[Ee]q)(?<!\b[Ee]qn)(?<!\bcf)(?<!\bresp)(?<!\bThm)(?<!\bLem)(?<!\bProp)"
    r"[.?!][)}]*(?:\s|\\par|$)"
)
_ENDS_IN_STOP = re.compile(r"(?<!right)(?<!\\)\.(?:\s|\\[,;!\\ ]|\\[a-z]+(?:\{[^{}]*\})?|[}&~])*$")
_CAPITAL = re.compile(r"(?:\s|\\noindent|[{}])*[A-Z][a-z ]")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_REFERENCE = re.compile(r"\\(?:eq|[cC]|auto|v|name)?ref\*?\s*\{([^{}]*)\}")
_PROOF_OF = re.compile(rf"(?i)\s*proof of [^$]*?{_REFERENCE.pattern}")
_SUPPOSES = re.compile(r"(?i)\b(suppose|assume|let)\b(?!.*\b(then|one of|we have)\b)")
_BORROWS = re.compile(r"(?i)\b(?:assumptions?|conditions|hypotheses|setting)\b[^.]{0,120}")
_MARKUP = re.compile(
    r"(?P<maths>\$[^$]{1,30}\$)|\\(?:label|cite[a-z]*)\s*(?:\[[^\]]*\])?\{[^{}]*\}"
    r"|\\[A-Za-z]+|[{}$~\\]"
)


@dataclass(eq=False)
class Block:
    """A stretch of the paper at whose end its hypotheses lapse."""

    kind: BlockKind
    title: str
    parent: "Block | None"
    start: int = 0
    proves: "Block | str | None" = None
    """For a proof: its statement, or that statement's label."""
    borrows: list[str] = field(default_factory=list)
    """For a statement: the labels of those whose hypotheses it takes over."""

    def lineage(self) -> Iterator["Block"]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def inside(self, kind: BlockKind) -> "Block | None":
        return next((block for block in self.lineage() if block.kind == kind), None)

    @property
    def heading(self) -> str:
        return ", ".join(reversed([block.title for block in self.lineage() if block.title]))


@dataclass(eq=False)
class Passage:
    """One formula. In `lead`, the sentence up to it, each earlier formula is a $."""

    start: int
    end: int
    is_display: bool
    lead: str
    block: Block
    sentence: int
    paragraph: int
    section: int
    chapter: int
    labels: tuple[tuple[str, int], ...]
    """Each with its offset."""


@dataclass
class Outline:
    passages: list[Passage] = field(default_factory=list)
    sentences: list[str] = field(default_factory=lambda: [""])
    labelled: dict[str, Block | Passage] = field(default_factory=dict)
    blocks_at: list[tuple[int, Block]] = field(default_factory=list)
    """Each offset at which the innermost block changes, and the block from there on."""


def references(text: str) -> list[str]:
    return [label.strip() for labels in _REFERENCE.findall(text) for label in labels.split(",")]


def outline_of(text: str) -> Outline:
    return _Scanner(text).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.outline = text, Outline()
        self.block = Block("section", "", None)
        self.open: list[tuple[str, Block]] = []  # each environment, and the block around it
        self.notes: list[tuple[int, Block]] = []  # where each footnote ends, and the same
        self.last_statement: Block | None = None
        self.run_in: Block | None = None  # a proof that opens with the word alone
        self.supposing: set[int] = set()  # the depths of the lists whose items are hypotheses
        self.is_after_display = False
        self.paragraph = self.section = self.chapter = 0

    def scan(self) -> Outline:
        self.enter(self.block, 0)
        at = 0
        while found := _MARK.search(self.text, at):
            if self.notes and self.notes[-1][0] < found.start():
                end, outer = self.notes.pop()
                self.prose(self.text[at:end])
                self.enter(outer, end)
                at = max(at, end)
            self.prose(self.text[at : found.start()])
            at = self.take(found)
        self.prose(self.text[at:])
        return self.outline

    def take(self, found: re.Match[str]) -> int:
        at, name = found.end(), found["name"]
        if found["maths"]:
            return self.delimited(found["maths"], at)
        if found["edge"] == "begin" and _DISPLAYS.fullmatch(name):
            closer = re.compile(rf"\\end\s*\{{{re.escape(name)}\}}|\\(?:sub)*section\b")
            closing = closer.search(self.text, at)
            end = closing.start() if closing else len(self.text)
            if re.search("alignat|IEEE|empheq", name):
                at = min(argument_at(self.text, self.option(at)[1], end)[2], end)
            self.passage(at, end, True)
            return end
        if found["edge"]:
            return self.begin(name, at) if found["edge"] == "begin" else self.end(name, at)
        if found["heading"]:
            first, last, at = argument_at(self.text, at, len(self.text))
            self.section += 1
            self.chapter += found["heading"] in ("part", "chapter")
            self.open, self.notes = [], []
            title = self.text[first:last]
            self.enter(Block("section", _words(title), None, at), at)
            if "proof" not in title.lower() or references(title):
                self.last_statement = None
            if _PROOF_OF.match(title):
                self.enter(Block("proof", "", self.block, at, references(title)[0]), at)
        elif found["proof"] or found["qed"]:
            self.end_run_in(at)
            if found["proof"] and self.block.kind != "proof":
                self.run_in = self.proof(found["proof"], at)
                self.enter(self.run_in, at)
        elif found["command"] == "label":
            first, last, at = argument_at(self.text, at, len(self.text))
            label = self.text[first:last].strip()
            self.outline.labelled[label] = self.block
            if self.block.kind in ("statement", "definition") and " " not in self.block.title:
                self.block.title += f" {clipped(label, 40)}"
        elif found["command"] == "item" and len(self.open) in self.supposing:
            self.outline.sentences.append("Suppose ")
        elif found["command"] == "item":
            outer = self.block.parent if self.block.kind == "item" and self.is_item else self.block
            self.enter(Block("item", "", outer, at), at)
        elif found["command"] in ("par", "paragraph"):
            self.paragraph += 1
        elif found["command"] and self.text.startswith("{", at):
            self.notes.append((group_end(self.text, at + 1, len(self.text)), self.block))
            self.enter(Block("aside", "", self.block, at), at)
        return at

    @property
    def is_item(self) -> bool:
        """Whether the block is an item of the innermost list, and not of one around it."""
        return not self.open or self.open[-1][1] is not self.block

    def option(self, at: int) -> tuple[str, int]:
        found = re.compile(r"\s*\[((?:[^\]{}]|\{[^{}]*\}){0,300})\]").match(self.text, at)
        return (found[1], found.end()) if found else ("", at)

    def begin(self, name: str, at: int) -> int:
        kind = next((k for k, words in _KINDS.items() if re.search(words, name.lower())), None)
        if kind in ("statement", "definition"):
            self.end_run_in(at)
        self.open.append((name, self.block))
        self.supposing.discard(len(self.open))
        lead = next(filter(str.strip, reversed(self.outline.sentences[-2:])), "")[-300:]
        if self.block.kind == "statement" and _SUPPOSES.search(lead.replace("\n", " ")):
            self.supposing.add(len(self.open))
        if kind:
            option, at = self.option(at)
            title = name.rstrip("*").capitalize()
            title += (
                f" ({_words(option)})" if option and kind in ("statement", "definition") else ""
            )
            block = Block(kind, title, self.block, at)
            if kind == "proof":
                opening = option or self.text[at : at + 80].partition("}")[0] + "}"
                is_named = option or re.match(r"\s*[{(]?(of|Proof)", opening)
                block = self.proof(opening if is_named else "", at)
            self.enter(block, at)
        return at

    def proof(self, title: str, at: int) -> Block:
        """It proves what its title refers to, or else the last statement, or its section's."""
        proves = next(iter(references(title)), self.last_statement or self.block.proves)
        proved = self.outline.labelled.get(proves) if isinstance(proves, str) else proves
        title = f"Proof of {proved.title}" if isinstance(proved, Block) else "Proof"
        return Block("proof", title, self.block, at, proves)

    def end_run_in(self, at: int) -> None:
        if self.block is self.run_in and self.block.parent:
            self.last_statement = None
            self.enter(self.block.parent, at)

    def end(self, name: str, at: int) -> int:
        if any(name == opened for opened, _ in self.open[-8:]):
            while (entry := self.open.pop())[0] != name:
                pass
            if self.block is not entry[1]:
                ended = next(b for b in self.block.lineage() if b.parent in (entry[1], None))
                if ended.kind == "statement":
                    self.last_statement = ended
                elif isinstance(ended.proves, Block):
                    self.last_statement = None
                self.enter(entry[1], at)
        return at

    def enter(self, block: Block, at: int) -> None:
        self.block = block
        self.paragraph += 1
        self.outline.sentences.append("")
        self.outline.blocks_at.append((at, block))

    def delimited(self, opener: str, start: int) -> int:
        """A formula that is never closed ends with its paragraph, and is passed over."""
        closer, depth = _CLOSERS.get(opener, "$"), 0
        for found in _INSIDE.finditer(self.text, start):
            depth += (found[0] == "{") - (found[0] == "}")
            if found[0] == closer and (depth <= 0 or closer != "$"):
                self.passage(start, found.start(), opener in ("$$", r"\["))
                return found.end() + (opener == "$$" and self.text.startswith("$", found.end()))
            if found[0] == r"\par":
                break
        return start

    def passage(self, start: int, end: int, is_display: bool) -> None:
        sentences = self.outline.sentences
        place = len(sentences) - 1, self.paragraph, self.section, self.chapter
        labels = tuple((m[1].strip(), m.start()) for m in _LABEL.finditer(self.text, start, end))
        passage = Passage(start, end, is_display, sentences[-1][-400:], self.block, *place, labels)
        self.outline.passages.append(passage)
        self.outline.labelled |= {label: passage for label, _ in labels}
        sentences[-1] += " $ "
        self.is_after_display = is_display
        if _ENDS_IN_STOP.search(self.text, max(start, end - 120), end):
            sentences.append("")

    def prose(self, text: str) -> None:
        if self.is_after_display and _CAPITAL.match(text):
            self.outline.sentences.append("")
        self.is_after_display &= not text.strip()
        if self.block.kind == "statement":
            self.block.borrows += references(" ".join(_BORROWS.findall(text)))
        first, *later = _SENTENCE_END.split(text)
        self.outline.sentences[-1] += first
        self.outline.sentences += later


def _words(text: str) -> str:
    """Without markup, but for short formulas."""
    kept = _MARKUP.sub(lambda found: found["maths"] or " ", text)
    return clipped(" ".join(kept.split()), 60)
