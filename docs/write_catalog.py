"""Writes docs/catalog.md from the catalog: python docs/write_catalog.py"""

from pathlib import Path

import boundcalc as bc

PAGE = Path(__file__).with_name("catalog.md")
INTRODUCTION = """\
# The catalog

Every statement, as `boundcalc show` prints it. `python docs/write_catalog.py` writes this page.
"As printed" is the status that the [audit](audit.md) confirms, and [the errata](errata.md) explain
each fault. The families are described under [plan](plan.md#families).

| Name | Source | As printed | What it gives |
|---|---|---|---|"""


def page() -> str:
    statements = bc.results()
    rows = [
        f"| [`{s.id}`](#{s.id.replace('.', '')}) | {s.source} | {s.status} | {s.title} |"
        for s in statements
    ]
    entries = [f"\n## {s.id}\n\n```text\n{s}\n```" for s in statements]
    return "\n".join([INTRODUCTION, *rows, *entries, ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
