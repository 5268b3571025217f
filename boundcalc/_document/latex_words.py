"""Any character as ASCII that pdflatex typesets with no package and no special font encoding."""

import re
import unicodedata
from functools import lru_cache

from boundcalc._formula.latex import name_to_latex
from boundcalc._formula.names import SPELLINGS


def _commands(characters: str, names: str, form: str) -> dict[str, str]:
    return {c: form % name for c, name in zip(characters, names.split(), strict=True)}


_MATH = r"\ensuremath{\%s}"
_SPELLED = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **_commands(
        "\\~^<>|…¡¿",
        "textbackslash textasciitilde textasciicircum textless textgreater textbar ldots "
        "textexclamdown textquestiondown",
        r"\%s{}",
    ),
    **_commands(
        "ßæÆœŒøØłŁıȷ§¶†‡£©", "ss ae AE oe OE o O l L i j S P dag ddag pounds copyright", r"{\%s}"
    ),
    **_commands("≤≥⩽⩾≠≈≡∼≃∝≪≫", "le ge le ge ne approx equiv sim simeq propto ll gg", _MATH),
    **_commands(
        "±∓×÷·⋅•∘√∞∂∇", "pm mp times div cdot cdot bullet circ surd infty partial nabla", _MATH
    ),
    **_commands(
        "∈∉⊂⊆⊃⊇∪∩∅∀∃",
        "in notin subset subseteq supset supseteq cup cap emptyset forall exists",
        _MATH,
    ),
    **_commands("¬∧∨∑∏∫‖∆ς", "neg wedge vee sum prod int Vert Delta varsigma", _MATH),
    **_commands("→←↔⇒⇔↦", "to gets leftrightarrow Rightarrow Leftrightarrow mapsto", _MATH),
    **_commands("⌈⌉⌊⌋⟨⟩", "lceil rceil lfloor rfloor langle rangle", _MATH),
    **{
        letter: rf"\ensuremath{{{name_to_latex(name)}}}"
        for letter, name in SPELLINGS.items()
        if len(letter) == 1
    },
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEZHIKMNOPTYXo", strict=True)),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("’ʼ", "'"),
    **dict.fromkeys("“„«", "``"),
    **dict.fromkeys("”»", "''"),
    **dict.fromkeys("‘`", "{`}"),  # ?` and !` are ligatures
    "[": "{[}",
    "]": "{]}",
    "–": "{--}",
    "—": "{---}",
    '"': r"\texttt{\char34}",
    "\u200c": "{}",
    "⁄": "/",
    "−": r"\ensuremath{-}",
    "′": r"\ensuremath{'}",
    "°": r"\ensuremath{^\circ}",
    "ℓ": _MATH % "ell",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331",
        "`'^~=u.\"rHvdcb",
        strict=True,
    )
)
_MATH_ACCENTS = {"^": "hat", "~": "tilde", "=": "bar", "'": "acute", ".": "dot"}
_SCRIPTS = {"<super>": "superscript", "<sub>": "subscript"}
_LETTER_WITH_MARKS = re.compile(".[\u0300-\u036f]*")
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=['’])(?=['’])|(?<=,)(?=,)")
_EMOJI_STYLES = "\ufe0e\ufe0f"


def latex_text(text: str) -> str:
    """Text that pdflatex typesets as it stands, whatever characters it holds."""
    return spelled_in_latex(" ".join(text.split()))


def spelled_in_latex(text: str) -> str:
    """A character that TeX's own fonts lack, such as an emoji, is shown by its code point."""
    apart = _LIGATURE.sub("\u200c", re.sub(r"(?<!\S)'(?=[A-Za-z]{2})", "‘", text))
    return "".join(map(_marked_letter, _LETTER_WITH_MARKS.findall(apart)))


@lru_cache(maxsize=4096)
def _marked_letter(cluster: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", cluster))
    if not (marks and letter.isalpha() and (letter.isascii() or letter in _SPELLED)):
        return "".join(map(_character, unicodedata.normalize("NFC", cluster)))
    # TeX's default encoding takes one accent on a letter, and has no ogonek.
    latex, accent = _character(letter), next(filter(None, map(_ACCENTS.get, marks)), "")
    if letter.isascii() and accent:
        return rf"{{\{accent}{{{latex}}}}}"
    if "ensuremath" in latex and accent in _MATH_ACCENTS:
        return rf"\ensuremath{{\{_MATH_ACCENTS[accent]}{{{latex}}}}}"
    return latex


def _character(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if character.isascii() and character.isprintable():
        return character
    if unicodedata.category(character) in ("Cc", "Cf") or character in _EMOJI_STYLES:
        return ""
    usual = unicodedata.normalize("NFKC", character)
    if usual == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"
    latex = spelled_in_latex(usual)
    script = _SCRIPTS.get(unicodedata.decomposition(character).split(" ")[0])
    return rf"\text{script}{{{latex}}}" if script else latex
