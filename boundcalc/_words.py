"""Small pieces of English that messages share."""

import difflib
from collections.abc import Iterable


def listed(items: Iterable[str], last: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *head, tail = [*items] or [""]
    return f"{', '.join(head)} {last} {tail}" if head else tail


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` most likely misspells."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """' Did you mean delta?', or nothing when no name is near."""
    near = nearest(name, known)
    return f" Did you mean {near}?" if near else ""


def clipped(text: str, width: int = 80) -> str:
    """Users' text on one short line, fit to quote in a message."""
    line = " ".join(text[: 4 * width].split())
    line = "".join(character if character.isprintable() else "?" for character in line)
    return line if len(line) <= width else line[: width - 3] + "..."
