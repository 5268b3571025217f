"""The functions and the limits of the formula language, however a formula is written."""

import re

from boundcalc._formula.functions import NAMES
from boundcalc.errors import LimitError

MAX_LENGTH = 20_000
MAX_BRACKETS = 50
MAX_DEPTH = 120

NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
SYNONYMS = {"ln": "log", "ceiling": "ceil", "Max": "max", "Min": "min", "Abs": "abs"}
ARGUMENT_COUNTS = {
    **dict.fromkeys(NAMES, range(1, 2)),
    **dict.fromkeys(["log", "lambertw"], range(1, 3)),
    **dict.fromkeys(["binomial", "kl", "binomial_sum"], range(2, 3)),
    **dict.fromkeys(["min", "max"], range(2, MAX_LENGTH)),
    "binomial_cdf": range(3, 4),
}
# "Every other name is a variable": only these cannot stand without an argument.
RESERVED = {*ARGUMENT_COUNTS, "ln"} - {"kl", "binomial_sum", "binomial_cdf", "lambertw"}


def too_long() -> LimitError:
    return LimitError(
        f"the formula, written out, is longer than the limit of {MAX_LENGTH:,} characters."
    )


def too_deep() -> LimitError:
    return LimitError(
        f"the formula is nested past the limit of {MAX_BRACKETS} brackets or {MAX_DEPTH} levels."
    )
