"""Puts into symbols what a paper says in words: "x is positive", "the loss lies in [0, 1]"."""

import re
from collections.abc import Sequence

from boundcalc._paper.reading.outline import Passage

_DELIMITERS = re.compile(r"^(\$|\\\))|(\$|\\\()$")
_SIGN = r"(?:strictly )?(?<![\w-])(?<!non )(?<!not )(?P<sign>(?:non-?)?(?:positive|negative))"
_KIND = r"(?: real| reals|-valued| random| absolute| universal)*(?: (?P<kind>[a-z]+?)s?\b)?"
_NUMBERS = ("number", "constant", "variable", "parameter", "scalar", "value", "weight", "integer")
_SIGN_BEFORE = re.compile(rf"\b{_SIGN}{_KIND}( \$ (, ?)?(and)?)* *$")
_SIGN_AFTER = re.compile(rf"(?:be|is|are)(?: an?| any| all| always)? {_SIGN}{_KIND}")
_AFTER_A_SIGN = (None, *_NUMBERS, "and", "we", "so", "then", "the", "it", "such")
_SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": r"\ge 0", "nonpositive": r"\le 0"}
_WHOLE = _SIGNS | {"positive": r"\in \mathbb{N}^*", "nonnegative": r"\in \mathbb{N}"}
_IS = "(be|is|are)( always| all)?"
_VERBS = {
    r"\le": rf"{_IS} (at most|no (more|larger|greater) than|(upper.)?bounded( above)? by)",
    r"\ge": rf"{_IS} (at least|no (less|smaller) than|lower.bounded by|bounded below by)",
    "<": rf"{_IS} (less|smaller) than",
    ">": rf"{_IS} (larger|greater) than",
    r"\in": rf"({_IS}( bounded)?|lies?|tak(es?|ing) values|with values) in( the interval)?",
    "=": rf"denotes?|equals?|{_IS} (equal|set) to",
}
_VERB = re.compile("|".join(f"(?P<v{at}>{words})" for at, words in enumerate(_VERBS.values())))
_CHOICE = re.compile(r"(?i)\b(set|setting|choos\w+|tak\w+|pick\w*|substitut\w+)( [a-z]+){0,3} *$")
_CHOSEN = ("to", "to be", "as", "by", "equal to")
# In "the variance of X is at most 1" and "the chance that X is positive", nothing is said of X.
_NOT_THE_SUBJECT = re.compile(
    r"(?i)\b(of|on|in|for|to|at|from|by|with|over|under|between|than|not|some|many|most|no"
    r"|(probability|event|chance)( \w+)?)( the)?( [a-z]+(?<!that))?( \$ ?(,|and))* *$"
)
_GOES_ON = re.compile(r"-|(times|plus|minus|apart|away|in|on|of)\b")
_SPECIAL = re.compile(
    r"(?i)\b(bernoulli|binary|boolean|indicator|project(ion|or)|ortho(gonal|normal)|unitary"
    r"|idempotent|even|odd|unit|conjugate)( (random )?(variable|vector|matri|integer|exponent)\w*)?"
    r" ?(\$|[,.;]|and\b)"
)
_CALLED = re.compile(r"(be|is|are)( an?| the)? ")
_MOST_LISTED = 4


class Wording:
    """Asked about each formula in running text that holds no relation."""

    def __init__(self, text: str, passages: Sequence[Passage]) -> None:
        self.text, self.passages = text, passages

    def relation(self, at: int) -> str:
        """The sign and the right side that the words give it, as LaTeX."""
        lead, last = " ".join(self.passages[at].lead[-70:].split()), self._last_listed(at)
        if (found := _SIGN_BEFORE.search(lead)) and found["kind"] in (None, *_NUMBERS):
            return _sign(found)
        after = self._words_after(last)
        sign, verb = _SIGN_AFTER.match(after), _VERB.fullmatch(after)
        is_chosen = after in _CHOSEN and _CHOICE.search(lead)
        if not (sign or verb or is_chosen) or _NOT_THE_SUBJECT.search(lead):
            return ""
        if sign:
            return _sign(sign) if sign["kind"] in _AFTER_A_SIGN else ""
        if last + 1 == len(self.passages) or _GOES_ON.match(self._words_after(last + 1)):
            return ""
        other = self.passages[last + 1]
        mark = list(_VERBS)[int(verb.lastgroup[1:])] if verb and verb.lastgroup else "="
        side = self.text[other.start : other.end]
        return "" if "=" in side else f"{mark} {side}"

    def kind(self, at: int) -> str:
        """A word, such as "orthogonal", by which it obeys laws that numbers at large do not."""
        after = self._words_after(self._last_listed(at))
        found = _SPECIAL.match(after, called.end()) if (called := _CALLED.match(after)) else None
        found = found or _SPECIAL.search(self.passages[at].lead[-30:].rpartition("$")[2] + "$")
        return found[1] if found and (called or found[0].endswith("$")) else ""

    def _last_listed(self, at: int) -> int:
        """Of "a, b and c"."""
        ends = range(at, min(at + _MOST_LISTED, len(self.passages)))
        return next((end for end in ends if self._words_after(end) not in (",", "and")), at)

    def _words_after(self, at: int) -> str:
        start = self.passages[at].end
        end = self.passages[at + 1].start if at + 1 < len(self.passages) else len(self.text)
        between = _DELIMITERS.sub("", self.text[start : min(end, start + 80)])
        return " ".join(between.replace("~", " ").split())


def _sign(found: re.Match[str]) -> str:
    return (_WHOLE if found["kind"] == "integer" else _SIGNS)[found["sign"].replace("-", "")]
