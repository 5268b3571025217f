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
_CLOSING = {"(": ")", "[": "]", r"\{": r"\}", "|": "|", r"\|": r"\|", r"\langle": r"\rangle"} | {
    rf"\l{name}": rf"\r{name}" for name in ("vert", "ceil", "floor")
}
_BRACKET = re.compile(r"((?<!\\sqrt)\[|[()\]|]|\\[{}|]|\\[lr](?:vert|ceil|floor|angle)\b)")
_TALL = re.compile(r"\\(d?frac|sum|prod|int|binom)(?![a-z])")
_NAMED = re.compile(r"ln|log|exp|sin|cos|tan|sinh|cosh|tanh|det|dim|arg")
_RESPELLED = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\(label|tag\*?|[hv]?phantom|[hv]space\*?)\s*\{[^{}]*\}", " "),
        (r"\\(nonumber|notag|qedhere|nolimits|limits|middle|math(op|rel|bin|clap|[lr]lap))\b", " "),
        (r"\\(eq|c|C|auto)?ref\s*\{[^{}]*\}", r"\\text{(ref)}"),
        (r"\\(mathds|mathbbm)\b", r"\\mathbb"),
        (r"\\(bm|pmb)\b", r"\\boldsymbol"),
        (r"\\(nicefrac|sfrac)\b", r"\\frac"),
        (r"\\[lr]?Vert\b", r"\\|"),
        (r"\\m(left|right)\b", r"\\\1"),
        (r"\\coloneqq?\b|: ?=", r"\\coloneq "),
        (r"\\mathbb ?(\{1\}|1)", "𝟙"),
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
    plain = re.sub(r"\\(left|right)\b\.?", "", tidied)
    for attempt in (_with_tall_brackets(plain[:_LONGEST]) + plain[_LONGEST:], plain):
        try:
            if len(attempt) <= _LONGEST:
                inside = _children(convert_to_element(attempt, display="block"), False)
                return f'<math displaystyle="true">{inside}</math>'
        except Exception:  # The library's errors have no common base.
            continue
    return f"<code>{html.escape(latex)}</code>" if latex.strip() else ""


def _with_tall_brackets(latex: str) -> str:
    """Brackets and bars grow to fit what they enclose, if that is tall."""
    parts = _BRACKET.split(latex)
    opened: list[int] = []
    for place in range(1, len(parts), 2):
        if not (opened and _CLOSING.get(parts[opened[-1]]) == parts[place]):
            opened += [place] if parts[place] in _CLOSING else []
        elif _TALL.search("".join(parts[(start := opened.pop()) : place])):
            parts[start], parts[place] = rf"\left{parts[start]} ", rf"\right{parts[place]} "
    return "".join(parts)


def _children(element: Element, is_script: bool) -> str:
    """The library leaves character references in its text, and does not escape the rest."""
    parts, before = [html.escape(_text(element))], ""
    for place, child in enumerate(element):
        is_small = is_script or (place > 0 and element.tag.startswith(("msu", "munder")))
        # A browser, unlike TeX, spaces out bars, a sign after a bracket, and the signs in scripts.
        if child.tag == "mo" and (is_small or _text(child) in "|‖/" or before in ("(", "[", "{")):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        if child.tag == "mo" and _text(child) in "|‖":
            child.attrib.setdefault("stretchy", "false")
        tag, before = child.tag if child.tag in _ELEMENTS else "mrow", _text(child)
        kept = {name: value for name, value in child.items() if name in _ATTRIBUTES}
        kept |= {"class": "operator"} if _NAMED.fullmatch(before) else {}
        attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
        parts.append(f"<{tag}{attributes}>{_children(child, is_small)}</{tag}>")
    return "".join(parts)


def _text(element: Element) -> str:
    return html.unescape(element.text or "")
