"""A paper's formulas as MathML. Only the elements and attributes listed here reach the page."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LONGEST = 5000
_ELEMENTS = """math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom""".split()  # noqa: SIM905
_ATTRIBUTES = """mathvariant stretchy fence form minsize maxsize linethickness accent accentunder
    displaystyle scriptlevel movablelimits lspace rspace width""".split()  # noqa: SIM905
_RESPELLED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(label|tag\*?|[hv]?phantom|[hv]space\*?)\s*\{[^{}]*\}", " "),
        (r"\\(nonumber|notag|qedhere|nolimits|limits|middle|math(op|rel|bin|clap|[lr]lap))\b", " "),
        (r"\\(eq|c|C|auto)?ref\s*\{[^{}]*\}", r"\\text{(ref)}"),
        (r"\\(mathds|mathbbm)\b", r"\\mathbb"),
        (r"\\(bm|pmb)\b", r"\\boldsymbol"),
        (r"\\(nicefrac|sfrac)\b", r"\\frac"),
        (r"\\m(left|right)\b", r"\\\1"),
        (r"\\coloneqq?\b", ":="),
        (r"\\eqq?colon\b", "=:"),
        (r"\\operatorname\s*\*", r"\\operatorname"),
    ]
]


@lru_cache(maxsize=1024)
def typeset(latex: str) -> str:
    """HTML for the formula: MathML, or else its source as code."""
    tidied = latex
    for pattern, replacement in _RESPELLED:
        tidied = pattern.sub(replacement, tidied)
    if r"\begin" not in tidied:
        tidied = re.sub(r"\\\\(\[[^]]*\])?|(?<!\\)&", " ", tidied)
    # A side that spans rows may hold half of a \left ... \right.
    for attempt in (tidied, re.sub(r"\\(left|right)\b\.?", "", tidied)):
        try:
            if len(attempt) <= _LONGEST:
                return f'<math displaystyle="true">{_children(convert_to_element(attempt))}</math>'
        except Exception:  # The library's errors have no common base.
            continue
    return f"<code>{html.escape(latex)}</code>" if latex.strip() else ""


def _children(element: Element) -> str:
    """The library leaves character references in its text, and does not escape the rest."""
    return html.escape(html.unescape(element.text or "")) + "".join(map(_element, element))


def _element(element: Element) -> str:
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    kept = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{_children(element)}</{tag}>"
