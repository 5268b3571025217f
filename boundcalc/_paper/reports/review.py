"""The result of `referee`."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from boundcalc._document import BLANK, Block, Document, Result, Rows, Section, Text, as_text, words
from boundcalc._files import PathLike, checked_ending, write_file
from boundcalc._paper.reports import wording
from boundcalc._paper.reports.sarif import as_sarif
from boundcalc._paper.results import VERDICTS, Link, LinkVerdict
from boundcalc._paper.running import Runner
from boundcalc._progress import Progress, silent
from boundcalc._stored import Format, Json
from boundcalc._words import clipped

ENDINGS = (".html", ".md", ".json", ".sarif", ".txt")
FORMAT = Format("boundcalc-referee", 1)


@dataclass(frozen=True, repr=False)
class Review(Result):
    """Every link of a paper with its verdict. True if none is suspect.

    `notes` says what was left out, such as a missing file.
    """

    paper: str
    links: tuple[Link, ...]
    notes: tuple[str, ...]
    _runner: Runner = field(compare=False)

    @property
    def suspects(self) -> list[Link]:
        return [link for link in self.links if link.verdict == "suspect"]

    @property
    def counts(self) -> dict[LinkVerdict, int]:
        found = Counter(link.verdict for link in self.links)
        return {verdict: found[verdict] for verdict in VERDICTS}

    def __bool__(self) -> bool:
        return not self.suspects

    def document(self) -> Document:
        """For a review, which says first how much was checked."""
        body: list[Block] = [
            Section(
                _title(link),
                [f"{label.capitalize()}: " + words(text) for label, text in _said(link)],
            )
            for link in self.suspects
        ]
        caveat = "A witness is certified for the step as it was read, which may not be as meant."
        return Document(wording.tally(self.counts), body, [caveat if body else "", *self.notes])

    def to_text(self, every_link: bool = False) -> str:
        """The suspects, or every link, as file:line; then how much was checked."""
        entries = _entries(self.links if every_link else self.suspects)
        return as_text(Document("", [*entries, *self.notes, wording.tally(self.counts)]))

    def __str__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        """The paper's own TeX is quoted, and a notebook must not typeset it."""
        return self.to_markdown()

    def to_json(self) -> Json:
        links = [link.to_json() for link in self.links]
        return FORMAT.stamped({"links": links, "counts": self.counts, "notes": list(self.notes)})

    def to_sarif(self) -> Json:
        return as_sarif(self.suspects, self.notes)

    def to_html(self, progress: Progress = silent) -> str:
        """One page that works offline. The proofs on it are written out now, which takes time."""
        from boundcalc._paper.reports.page import as_html

        proofs = self._runner.proofs(self.links, progress)
        return as_html(self.paper, self.links, proofs, self.counts, self.notes)

    def save(self, path: PathLike, *, force: bool = False, progress: Progress = silent) -> None:
        """Write a .html, .md, .json, .sarif or .txt file, whole or not at all."""
        writers: dict[str, Callable[[], str]] = {
            ".html": lambda: self.to_html(progress),
            ".md": self.to_markdown,
            ".json": lambda: json.dumps(self.to_json(), indent=1),
            ".sarif": lambda: json.dumps(self.to_sarif(), indent=1),
            ".txt": self.to_text,
        }
        text = writers[checked_ending(path, ENDINGS)]().rstrip("\n") + "\n"
        write_file(path, text.encode(errors="replace").decode(), force=force)


def _said(link: Link) -> list[tuple[str, Text]]:
    return [(label, text) for label, text in wording.findings(link) if text]


def _title(link: Link) -> str:
    heading = f", in {clipped(link.heading, 120)}" if link.heading else ""
    return f"{wording.place(link)}: {wording.kind(link)}{heading}"


def _entries(links: Iterable[Link]) -> Iterator[Block]:
    for link in links:
        yield from (Section(_title(link), [Rows(_said(link))]), BLANK)
