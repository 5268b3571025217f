"""What the English round a formula says of it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

from boundcalc._words import clipped

Mood: TypeAlias = Literal["given", "case", "reason", "claim", "goal", "plain"]

_CUES: dict[Mood, str] = {
    "given": r"let(?:ting)?|suppos\w+|assum(?:e|ing)|fix\w*|set(?:ting)?|tak(?:e|ing)"
    r"|cho(?:ose|osing|ice)"
    r"|defin(?:e|es|ed|ing)|denot\w+|where|with(?! (?:high )?prob)|such that|s\.t|satisf\w+|given"
    r"|consider\w*|put(?:ting)?|writing|pick\w*|plug\w*|substitut\w+|subject to|solves?|solution",
    "case": r"if|when(?:ever)?|for|forall|case|provided|as long as|on the event",
    "reason": r"since|because|as|us(?:e|ed|ing)|by|fact|recall\w*|not(?:e|ing|ice|icing)|know\w*"
    r"|recogni\w+|observ\w+|due|from",
    "claim": r"then|thus|hence|therefore|so|have|has|get|obtain\w*|giv(?:es|ing)|yield\w*|impl\w+"
    r"|follows|conclude|shows|consequently|find|see|deduce|leads?|means|becomes|holds|write|gets",
    "goal": r"not|cannot|unless|or|either|iff|only if|e\.g|instead|neither|nor|never|no longer"
    r"|one of",
}
_CUE = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{mood}>{words})' for mood, words in _CUES.items())})\b", re.IGNORECASE
)
_WISH = re.compile(
    r"\b(wants?|wish|suffic(es|ient) to|enough to|remains to|to (show|prove|verify|check|ensure)"
    r"|(will|now|first|next|us|must|shall) (show|prove)|we (prove|show|claim)|whether|would|goal"
    r"|aim|hope|need|requires?|contradict\w*|equivalent\w*|if and only if|might|conjecture|wrong"
    r"|is it (true|the case)|to zero|fixed.point|equating"
    r"|incorrect|false|fails?|solv(e|es|ing)|equation\s*(\$|$))",
    re.IGNORECASE,
)
# In "solving, we find x = 1, which gives", the equation has been left behind.
# So has the aim in "to show this, we write".
_SOLVED = re.compile(
    r"(?i)\b(to zero|solving|equating)\b[^$]*\$\s*,"
    r"|^\W*(in order )?to (show|prove|verify|check)[^,]*,"
)
_CHOSEN = re.compile(
    r"(?i)\b(with|given|(sett|tak|choos|lett|plugg|substitut|assum|pick|putt)ing)\b"
    r".*\$\s*,(\s|\\par)*$",
    re.DOTALL,
)
_NEW_CASE = re.compile(
    r"\W*(\\\w+\W*)?((now|next|finally|but|and|so|then|first|second),? )?"
    r"(if|when|otherwise|case|in (the )?(\w+ )?case|on the other hand|conversely|else|in general"
    r"|(suppose|assume) (first|now|next|instead)|(first|now|next),? (suppose|assume))\b",
    re.IGNORECASE,
)
_IN_PASSING = re.compile(
    r"(?i)\b(for (example|instance)|tempting|cannot|until|while\W*$|w(as|ere) assumed"
    r"|(?<!on the )(?<!under the )(event|probability|chance) that\s*$"
    r"|(set|number|fraction) of [\w ]{1,30} (with|where|that|which)"
    r"|(first|last) (time|round|index))[^,]*,?[^,]*$"
    r"|\$\s*,?\s*(for|whenever)( all| any| every)?\s*$"
)
_SUPPOSING = re.compile(r"(?i)\b(let|suppos\w+|assum\w+|if|for|given|consider|fix|under)\b")
_CONCLUDING = re.compile(r"(?i)\b(?<!that )(?<!which )satisf(y|ies)\b|\bthere (is|are|exists?)\b")
_OTHER_SCRIPT = re.compile(r"[\u0400-\u1dff\u3040-\ud7af]{2}")
_EXPLAINS = re.compile(
    r"[\s,;(]*(where|since|because|as|using|by|for|if|when|whenever|provided|with|in which|due"
    r"|thanks|here|under|which (holds|follows|is (true|valid)))\b",
    re.IGNORECASE,
)
_ABOUT_STEPS = re.compile(
    r"\b(first|second|third|fourth|fifth|last|final|penultimate|above|this) "
    r"(\w+ )?((in)?equalit|step|line|bound|identit)|follows from|we (have )?used|^\W*here\b"
    r"|(\((\w|i+v?)\)|ref\*?\{[^{}]*\}\}?\)?),? (is|are|follows?|holds?|uses?|comes?|we use)\b"
    r"|^\W*(indeed|this (is|holds) (because|since|as|due|by)|\(recall)\b",
    re.IGNORECASE,
)
_CONSEQUENCE = re.compile(r"\b(so|thus|hence|therefore|then|which (gives|implies|yields|shows))\b")
_GENERAL = re.compile(
    r"(by |using |from )?(the )?(jensen|h\S{1,6}lder|cauchy\W*schwart?z|triang\w+|am\W*gm|young|"
    r"linearity( of \w+)?|minkowski|fubini|taylor(\W?s)? \w+|(\w+ )?(inequality|identity) that|"
    r"(elementary|simple|standard|following) (inequality|identity|fact)|"
    r"rearrang\w+|simplif\w+|algebra)(\W?s)?( inequality)?",
    re.IGNORECASE,
)
_CITES = re.compile(
    r"^\W*as [a-z]|\\\w*(ref|cite)|\b(lemma|theorem|assumption|hypothesis"
    r"|definition|dfn|def|propert\w+|convex\w*"
    r"|concav\w+|smooth\w*|lipschitz|monoton\w+|(in|de)creasing|independen\w+|optimal\w*|symmetr\w+"
    r"|induct\w+|(by|since|because|due to|thanks to|us(e|ed|es|ing)|follows from|appl\w+|according"
    r"|in view of)(?=\s++(?!(the )?fact that\s*\$|that\s*\$|(we|and|for)\b)[a-z]))\b",
    re.IGNORECASE,
)
_AT_A_POINT = re.compile(r"\b(from|at|to|until|around|near|over|e\.g\.,?)[\s~]*$")
_LIMITING = re.compile(
    r"(large|small|big) enough|(\$\s+(is )?|for (all )?)(large|small)\b"
    r"|sufficiently|eventually|asymptotic"
    r"|in (law|distribution)|without loss|w\.?l\.?o\.?g",
    re.IGNORECASE,
)
_DISMISSES = re.compile(
    r"(?i)\btrivial|\bobvious(?!ly)|nothing to prove|(does|do) not hold|vacuous|^\W*(is|does) \W"
    r"|\b(if|when)\b[^,]*,? (then )?we are done"
)
_HEDGES = {
    "it leaves out constants or small terms": r"^\W*up to (\w+ ){0,2}(constant|factor|term)s?"
    r"|(ignor|neglect|omitt|hid)ing|(first|leading).order|roughly|heuristic|informal",
    "it is derived in order to be refuted": r"contradict|absurd|impossible",
    "a letter changes its meaning in it": r"\b(replacing\s+\$\s+(by|with)|rescal|renam"
    r"|redefin|relabel|absorb)",
    "a condition, or an equation to solve": r"equilibrium|balanc|\b(stops?|until|once)\b",
}
_VARIES = re.compile(r"line\s+to\s+line|(change|vary|differ)\w*\s[^.]{0,30}(occurrence|appearance)")
_CASE = re.compile(r"\b(if|when|otherwise|else|w\.p|with prob\w*)\b")
_IDLE = re.compile(
    r"(?i)\\[a-z]+|\$[^$]*\$|\b(all|any|each|every|since|because|where|using|then|with|that|expan\w+"
    r"|factor\w*|cancel\w*|terms?|sums?|add\w*|subtract\w*|multiply\w*|\w{1,3})\b"
)
_CHANCY = re.compile(r"(?i)with (high )?probability|(on|under) (the|this) event|w\.(h\.)?p\b")
_FOR_ALL = re.compile(
    r"(?i)\bfor (all|any|every|each)\b[\w\s]{0,20}(\$[\s~]*(,|and)[\s~]*){0,2}$|\\forall\s*$"
)
_ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4}
_ORDINALS |= {"last": -1, "final": -1, "penultimate": -2}
_MENTION = re.compile(
    rf"\b({'|'.join(_ORDINALS)}) (inequality|equality|step|line)\b|\\\w*ref\*?\{{([^{{}}]*)\}}"
)


@lru_cache(maxsize=4096)
def mood_of(lead: str) -> Mood:
    """By the last cue before the formula."""
    if _WISH.search(_SOLVED.sub("$,", lead)):
        return "goal"
    if re.search(r"(?i)\bdefin(e|es|ed|ing)\b[^,]*\b(by|as|via|through)\W*$", lead):
        return "given"
    if _OTHER_SCRIPT.search(lead):  # Its cues are not known, so it may be a hypothesis.
        return "given"
    cues = [found.lastgroup for found in _CUE.finditer(lead)]
    mood: Mood = next((mood for mood in _CUES if cues[-1:] == [mood]), "plain")
    # In "if we have", and "suppose it holds", the first word rules.
    if mood == "claim" and re.search(r"\b(if|when|suppose|assume)\b[^$,]*$", lead, re.IGNORECASE):
        return "case"
    # In "for all x, ...", the condition has ended.
    if (
        mood in ("case", "given")
        and re.search(r"\$([^$]*[,:])?(\s|\\par)*$", lead)
        and not re.search(
            r"\b(such that|s\.t|let|define|where|set|suppose|assume)\b[^$]*$", lead, re.IGNORECASE
        )
    ):
        return "plain" if mood == "case" else mood
    return mood


def follows_a_choice(lead: str) -> bool:
    """As in "taking x = 1,", after which a display is what results."""
    return bool(_CHOSEN.search(lead[-120:]))


def opens_case(sentence: str) -> bool:
    return bool(_NEW_CASE.match(sentence))


def is_conditional(lead: str) -> bool:
    return bool(re.search(r"\b(if|when|case)\b", lead, re.IGNORECASE))


def is_in_passing(lead: str) -> bool:
    """As in "the probability that x < 1", or "this holds for x < 1": x is not bound by it."""
    return is_conditional(lead) or bool(_IN_PASSING.search(lead))


def concludes(lead: str) -> bool:
    """In a statement: whether "satisfies" or "there is" brings in what is to be proved."""
    *before, clause = re.split(r"(?i)\bthen\b", lead)
    found = _CONCLUDING.search(clause)
    if not found or re.search(r"(?i)\b(if|for|where)\b|\$.*\bwith\b", clause[found.end() :]):
        return False
    return bool(before) or not _SUPPOSING.search(clause[: found.start()].rpartition(",")[2])


def explains(words: str) -> bool:
    """Whether these words, which follow a formula in its sentence, give its grounds."""
    return bool(_EXPLAINS.match(words.replace(r"\par", " "))) and not _CONSEQUENCE.search(words)


def is_about_steps(sentence: str) -> bool:
    return bool(_ABOUT_STEPS.search(sentence))


def names_a_point(lead: str) -> bool:
    """As in "starting from t = 0", which says nothing of t."""
    return bool(_AT_A_POINT.search(lead))


def singles_out(lead: str) -> bool:
    return bool(re.search(r"\b(some|exists?|let|one)( \w+){0,2}[\s~]*$", lead[-40:], re.IGNORECASE))


@lru_cache(maxsize=256)
def is_chancy(sentence: str) -> bool:
    return bool(_CHANCY.search(sentence))


@lru_cache(maxsize=256)
def is_limiting(words: str) -> bool:
    return bool(_LIMITING.search(words))


def quantifies(lead: str) -> bool:
    return bool(_FOR_ALL.search(lead))


@lru_cache(maxsize=256)
def dismisses(sentence: str) -> bool:
    """As in "the case n = 1 is trivial", after which n is not 1."""
    return bool(_DISMISSES.search(sentence))


@lru_cache(maxsize=256)
def hedge(sentence: str) -> str:
    """Why, by its own sentence, a formula need not be true as it stands."""
    return next((why for why, cue in _HEDGES.items() if re.search(cue, sentence.lower())), "")


def lets_constants_vary(text: str) -> bool:
    return bool(_VARIES.search(text))


def names_a_case(remark: str) -> bool:
    return bool(_CASE.search(remark))


def reason_in(remark: str) -> str:
    """Words beside a row are there to give a reason, in whatever terms."""
    found = re.search(r"[^\W\d_]{4}[\w -]*", _IDLE.sub(" ", _GENERAL.sub(" ", remark)))
    return clipped(" ".join(found[0].split()), 60) if found else ""


def grounds_for(words: str, signs: list[str], labels: Mapping[str, int], link: int) -> str:
    """Of "the first inequality is by A, and the last by B", the part that speaks of one link."""
    found = [m for m in _MENTION.finditer(words) if m[1] or m[3] in labels]
    parts = []
    for mention, end in zip(found, [*(m.start() for m in found[1:]), len(words)], strict=False):
        fitting = [
            at
            for at, sign in enumerate(signs)
            if mention[2] in ("step", "line") or (sign == "=") == (mention[2] == "equality")
        ]
        fitting, place = (
            (fitting, _ORDINALS[mention[1]]) if mention[1] else ([labels[mention[3]]], 0)
        )
        if not -len(fitting) <= place < len(fitting) or fitting[place] == link:
            parts.append(words[mention.start() : end])
    return " ".join(parts) if found else words


@lru_cache(maxsize=256)
def citation(words: str) -> str:
    """The words that cite a reason. A law that holds for all numbers brings in no new fact."""
    specific = _GENERAL.sub(" ", words)
    found = _CITES.search(specific)
    return (
        clipped(" ".join(specific[found.start() :].replace("$", "…").split()), 60) if found else ""
    )
