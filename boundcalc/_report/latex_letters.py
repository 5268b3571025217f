"""Any character as ASCII that pdflatex typesets with no package and no special font encoding."""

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
    "–": "--",
    "—": "---",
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
_SCRIPTS = {"<super>": "superscript", "<sub>": "subscript"}


@lru_cache(maxsize=4096)
def letter_to_latex(character: str) -> str:
    """One that TeX's own fonts lack, such as an emoji, is shown by its code point."""
    if character in _SPELLED:
        return _SPELLED[character]
    if character.isascii() and character.isprintable():
        return character
    if unicodedata.category(character) in ("Cc", "Cf", "Mn"):
        return ""
    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and base.isalpha() and (base.isascii() or base in _SPELLED):
        latex = letter_to_latex(base)
        for mark in filter(_ACCENTS.__contains__, marks):
            latex = rf"{{\{_ACCENTS[mark]}{{{latex}}}}}"
        return latex
    usual = unicodedata.normalize("NFKC", character)
    if usual == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"
    latex = "".join(map(letter_to_latex, usual))
    script = _SCRIPTS.get(unicodedata.decomposition(character).split(" ")[0])
    return rf"\text{script}{{{latex}}}" if script else latex
