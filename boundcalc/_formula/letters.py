"""Letters, and the spellings that mean the same one."""

import re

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
            "ΓΔΘΛΞΠΣΥΦΨΩ",
            [
                *(
                    "Gamma",
                    "Delta",
                    "Theta",
                    "Lambda",
                    "Xi",
                    "Pi",
                    "Sigma",
                    "Upsilon",
                    "Phi",
                    "Psi",
                ),
                "Omega",
            ],
            strict=True,
        )
    ),
}
GREEK_NAMES = frozenset(GREEK.values())
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

# A second form of a letter has the letter's name, but a text that uses both means two things.
VARIANTS = {"ϕ": "varphi", "ϑ": "vartheta", "ϰ": "varkappa", "ϱ": "varrho", "ℓ": "ell"}
_VARIED = {"varphi": "phi", "vartheta": "theta", "varkappa": "kappa", "varrho": "rho", "ell": "l"}
SPELLINGS = {
    **GREEK,
    **dict.fromkeys(["epsilon", "varepsilon", "ϵ", "ɛ"], "eps"),
    **_VARIED,
    **{letter: _VARIED[variant] for letter, variant in VARIANTS.items()},
    "µ": "mu",
}
# Before a bracket, these letters are a rate of growth or a function far more often than a factor.
ASYMPTOTIC = ("O", "o", "Omega", "omega", "Theta")
_FUNCTION_LETTERS = ("f", "g", "Gamma", "Phi", "Pi", "Psi", *ASYMPTOTIC)


def split_name(name: str) -> tuple[str, str]:
    """A name's stem and its suffix: eps_1 is ('eps', '_1') and x2 is ('x', '2')."""
    stem = re.split(r"[_\d]", name, maxsplit=1)[0]
    return stem, name[len(stem) :]


def respelled(name: str) -> str:
    """A plain name in its one spelling: epsilon_ell is eps_l."""
    stem, suffix = split_name(name)
    return SPELLINGS.get(stem, stem) + "_".join(SPELLINGS.get(p, p) for p in suffix.split("_"))


def variants_in(name: str) -> str:
    """What `respelled` loses that could tell two names apart."""
    return "".join(part for part in re.split(r"[_\d]", name) if part in _VARIED)


def is_letter(name: str) -> bool:
    """Whether print would show the name as one letter, perhaps with a subscript."""
    stem, _ = split_name(name)
    return len(stem) == 1 or stem in GREEK_NAMES


def looks_like_function(name: str) -> bool:
    """Whether a reader who meets name(a + b) in print would take it for a function's value."""
    return not is_letter(name) or split_name(name)[0] in _FUNCTION_LETTERS
