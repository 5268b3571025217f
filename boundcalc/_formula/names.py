"""Names of variables, and the spellings that mean the same one."""

import re
from contextlib import suppress

from boundcalc.errors import InputError

GREEK = {
    **dict(
        zip(
            "αβγδεζηθικλμνξπρστυφχψω",
            [
                *("alpha", "beta", "gamma", "delta", "eps", "zeta", "eta", "theta", "iota"),
                *("kappa", "lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon"),
                *("phi", "chi", "psi", "omega"),
            ],
            strict=True,
        )
    ),
    **dict(
        zip(
            "ΓΔΘΛΞΠΣΦΨΩ",
            ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"],
            strict=True,
        )
    ),
}
GREEK_NAMES = frozenset(GREEK.values())
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

SPELLINGS = {
    **GREEK,
    **dict.fromkeys(["epsilon", "varepsilon", "ϵ", "ɛ"], "eps"),
    **dict.fromkeys(["varphi", "ϕ"], "phi"),
    **dict.fromkeys(["vartheta", "ϑ"], "theta"),
    **dict.fromkeys(["ell", "ℓ"], "l"),
    **dict.fromkeys(["varkappa", "ϰ"], "kappa"),
    "µ": "mu",
    **dict.fromkeys(["varrho", "ϱ"], "rho"),
}
# Before a bracket, these letters are a rate of growth or a function far more often than a factor.
ASYMPTOTIC = ("O", "o", "Omega", "omega", "Theta")
_FUNCTION_LETTERS = ("f", "g", "Gamma", "Phi", "Pi", "Psi", *ASYMPTOTIC)
_TYPESET = re.compile(r"[\\${'^]|[^\x00-\x7f]")


def split_name(name: str) -> tuple[str, str]:
    """A name's stem and its suffix: eps_1 is ('eps', '_1') and x2 is ('x', '2')."""
    stem = re.split(r"[_\d]", name, maxsplit=1)[0]
    return stem, name[len(stem) :]


def canonical_name(name: str) -> str:
    r"""The one spelling of a variable: epsilon, \epsilon and ε are all eps."""
    name = str(name).strip()
    if _TYPESET.search(name):
        name = _typeset_name(name)
    stem, suffix = split_name(name)
    return SPELLINGS.get(stem, stem) + "_".join(SPELLINGS.get(p, p) for p in suffix.split("_"))


def _typeset_name(name: str) -> str:
    """The name as a formula would read it, so that the two cannot disagree."""
    from boundcalc._formula.tex_statements import translate
    from boundcalc._formula.typeset import is_latex

    with suppress(InputError):
        if NAME.fullmatch(plain := translate(name, is_latex(name))):
            return plain
    return re.sub(r"[\\{}$]", "", name)


def is_letter(name: str) -> bool:
    """Whether print would show the name as one letter, perhaps with a subscript."""
    stem, _ = split_name(name)
    return len(stem) == 1 or stem in GREEK_NAMES


def looks_like_function(name: str) -> bool:
    """Whether a reader who meets name(a + b) in print would take it for a function's value."""
    return not is_letter(name) or split_name(name)[0] in _FUNCTION_LETTERS
