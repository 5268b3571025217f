"""Where a statement comes from."""

from dataclasses import dataclass

from boundcalc._words import listed


@dataclass(frozen=True)
class Paper:
    """A publication. `authors` are written "Given Family", and `key` is its BibTeX key."""

    key: str
    authors: tuple[str, ...]
    title: str
    year: int
    journal: str = ""
    booktitle: str = ""
    volume: str = ""
    pages: str = ""

    def at(self, place: str) -> "Source":
        return Source(place, self)

    def __str__(self) -> str:
        return f"{listed(author.split()[-1] for author in self.authors)} {self.year}"


@dataclass(frozen=True)
class Source:
    """A place such as "Theorem 4", and the paper that holds it, if any."""

    place: str
    paper: Paper | None = None

    def __str__(self) -> str:
        return f"{self.place} of {self.paper}" if self.paper else self.place
