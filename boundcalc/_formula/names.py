"""Names of variables, and the spellings that mean the same one."""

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
            "ΓΔΘΛΞΠΣΦΨΩ",
            ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"],
            strict=True,
        )
    ),
}
GREEK_NAMES = frozenset(GREEK.values())
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

_SPELLINGS = {
    **GREEK,
    **dict.fromkeys(["epsilon", "varepsilon", "ϵ", "ɛ"], "eps"),
    **dict.fromkeys(["varphi", "ϕ"], "phi"),
    **dict.fromkeys(["vartheta", "ϑ"], "theta"),
    **dict.fromkeys(["ell", "ℓ"], "l"),
    "µ": "mu",
}


def split_name(name: str) -> tuple[str, str]:
    """A name's stem and its suffix: eps_1 is ('eps', '_1') and x2 is ('x', '2')."""
    stem = re.split(r"[_\d]", name, maxsplit=1)[0]
    return stem, name[len(stem) :]


def canonical_name(name: str) -> str:
    r"""The one spelling of a variable: epsilon, \epsilon and ε are all eps."""
    stem, suffix = split_name(re.sub(r"[\\{}$]", "", name.strip()))
    return _SPELLINGS.get(stem, stem) + suffix


def is_letter(name: str) -> bool:
    """Whether print would show the name as one letter, perhaps with a subscript."""
    stem, _ = split_name(name)
    return len(stem) == 1 or stem in GREEK_NAMES
