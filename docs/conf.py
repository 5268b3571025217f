"""Sphinx settings for `make site`. The README is the first page, and its links are the menu."""

import re

from sphinx.application import Sphinx

project = html_title = "boundcalc"
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md"]
extensions = ["myst_parser"]
myst_heading_anchors = 3
suppress_warnings = ["misc.highlighting_failure"]  # Examples hold "..." and CSV.
html_theme = "furo"
html_show_copyright = False


def add_menu(_: Sphinx, name: str, source: list[str]) -> None:
    if name == root_doc:
        pages = re.findall(r"\]\(([\w/-]+)\.md\)", source[0].partition("## The manual")[2])
        source[0] += "\n".join(["", "```{toctree}", ":hidden:", *dict.fromkeys(pages), "```"])


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_menu)
