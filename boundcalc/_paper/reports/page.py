"""The report as one HTML file, which loads nothing and runs no script but its own."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib import resources
from itertools import groupby
from string import Template

from boundcalc import __version__
from boundcalc._formula.latex import name_to_latex
from boundcalc._paper.reports import wording
from boundcalc._paper.reports.mathml import typeset
from boundcalc._paper.results import Link, LinkVerdict

_NO_PROOF = "It was accepted, but not written out in time. Raise the timeout to see it."
_MARKS = {"suspect": "✗", "proved": "✓", "argument": "§", "unknown": "?", "unread": "–"}


def as_html(
    title: str,
    links: Sequence[Link],
    proofs: Sequence[str],
    counts: Mapping[LinkVerdict, int],
    notes: Sequence[str],
) -> str:
    page, style, script = (
        resources.files(__package__).joinpath(f"page.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    suspects = (_entry(i, link) for i, link in enumerate(links) if link.verdict == "suspect")
    return Template(page).substitute(
        title=escape(title),
        version=__version__,
        style=style,
        script=script,
        digest=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        tally=escape(wording.tally(counts)),
        bar="".join(f'<i class="{v}" style="flex:{counts[v]}"></i>' for v in wording.MEANINGS),
        filters="\n".join(_filter(verdict, counts[verdict]) for verdict in wording.MEANINGS),
        meanings="".join(f"<dt>{_badge(v)}<dd>{text}" for v, text in wording.MEANINGS.items()),
        suspects="\n".join(suspects),
        notes="".join(f"<li>{escape(note)}" for note in notes),
        sections="\n".join(_sections(links, proofs)),
    )


def _sentence(text: str) -> str:
    return "".join((typeset if is_maths else escape)(p) for p, is_maths in wording.pieces(text))


def _badge(verdict: LinkVerdict, name: str = "") -> str:
    mark = f'<span aria-hidden="true">{_MARKS[verdict]}</span>'
    return f'<span class="badge {verdict}">{mark} {name or verdict}</span>'


def _filter(verdict: LinkVerdict, count: int) -> str:
    box = f'<input type="checkbox" value="{verdict}" checked>'
    return f'<label title="{wording.MEANINGS[verdict]}">{box}{_badge(verdict)} {count:,}</label>'


def _entry(index: int, link: Link) -> str:
    anchor = f'<a href="#link-{index}">{escape(wording.place(link))}</a>'
    remark = " (needs a condition)" if link.condition else ""
    return f"<li>{anchor} {_sentence(link.heading)}{remark}"


def _sections(links: Sequence[Link], proofs: Sequence[str]) -> Iterator[str]:
    for (file, heading), under in groupby(enumerate(links), lambda x: (x[1].file, x[1].heading)):
        yield f"<section><h2>{_sentence(heading)} <small>{escape(file)}</small></h2>"
        for _, members in groupby(under, lambda each: each[1].chain):
            chain = list(members)
            yield '<div class="chain">'
            for position, (index, link) in enumerate(chain):
                continues = position > 0 and link.left == chain[position - 1][1].right
                is_alone = len(chain) == 1 or link.chain < 0
                role = "alone" if is_alone else "continues" if continues else "leads"
                yield _link(index, link, role, proofs[index])
            yield "</div>"
        yield "</section>"


def _link(index: int, link: Link, role: str, proof: str) -> str:
    rows = "".join(f"<dt>{label}<dd>{body}" for label, body in _details(link, proof) if body)
    return (
        f'<details id="link-{index}" class="link {role}" data-verdict="{link.verdict}"><summary>'
        f'<span class="maths"><span class="left">{typeset(link.left)}</span> '
        f'<span class="right">{typeset(f"{{}} {link.sign} {link.right}")}</span></span>'
        f'{_badge(link.verdict, wording.kind(link))}<span class="line">line {link.line}</span>'
        f"</summary><dl>{rows}</dl></details>"
    )


def _details(link: Link, proof: str) -> Iterator[tuple[str, str]]:
    def code(text: str) -> str:
        return f"<code>{escape(text)}</code>" if text else ""

    def remarked(shown: str, remark: str) -> str:
        return f"<div>{shown} <small>({escape(remark)})</small></div>"

    def value(name: str, number: str) -> str:
        return f"{typeset(link.names.get(name) or name_to_latex(name))} = {escape(number)}"

    names, facts = wording.stand_ins(link).items(), wording.assumptions(link).items()
    yield "Why", _sentence(link.reason)
    yield "Read as", code(link.reading)
    yield "Where", ",&ensp;".join(f"{code(name)} is {typeset(tex)}" for name, tex in names)
    yield "Fails at", ",&ensp;".join(value(*pair) for pair in (link.witness or {}).items())
    yield "Holds if", code(link.condition)
    yield "Mended", _sentence(link.mend) if "$" in link.mend else code(wording.mend(link))
    yield "Reduced", "".join(remarked(_sentence(r.step), r.kind) for r in link.reductions)
    yield "Assuming", "".join(remarked(code(", ".join(each)), origin) for origin, each in facts)
    yield "Proof", f"<pre>{escape(proof)}</pre>" if proof else _NO_PROOF if link.claim else ""
    source = code(f"{link.left} {link.sign} {link.right}")
    yield "Source", remarked(source, wording.place(link))
