"""Reads a whole typeset formula: its rows, its punctuation and its relations."""

from collections.abc import Collection
from itertools import islice, pairwise

from boundcalc._formula.language import MAX_LENGTH, too_long
from boundcalc._formula.names import NAME
from boundcalc._formula.tex_cursor import Cursor, comma_in_number, partners
from boundcalc._formula.tex_reader import Reader
from boundcalc._formula.tex_tokens import Token, tokens_of
from boundcalc._formula.tex_vocabulary import RELATIONS
from boundcalc._formula.unicode_math import as_latex
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_BREAKS = (r"\\", "&")
_PUNCTUATION = (",", ";", ".")
_SEPARATORS = (",", ";", "and", *_BREAKS)
_INFIX = (*RELATIONS, *_PUNCTUATION, "and", "*", "/", r"\in")

_Chain = list[str]
"""Sides and relations in turn, as in ['0', '<', 'x']."""


def translate(text: str, is_latex: bool, functions: Collection[str] = ()) -> str:
    """The limit on length holds for the text, its tokens and its reading alike."""
    if len(text) > MAX_LENGTH:
        raise too_long()
    tokens = list(islice(tokens_of(as_latex(text), is_latex), MAX_LENGTH + 1))
    if len(tokens) > MAX_LENGTH:
        raise too_long()
    tokens = _joined_rows(_trimmed(tokens))
    if not tokens:
        return ""
    _refuse_run_together(tokens)
    reader = Reader(Cursor(tokens, text, is_latex), functions)
    plain = " and ".join(map(" ".join, _statements(reader)))
    if len(plain) > MAX_LENGTH:
        raise too_long()
    return plain


def _refuse_run_together(tokens: list[Token]) -> None:
    """Outside LaTeX xy is one name, which is hardly what x² + y² ≥ 2xy means."""
    letters = {"e", *(token.text for token in tokens if token.kind == "letter")}
    for before, token in pairwise([Token("", ""), *tokens]):
        is_bare_word = token.kind == "word" and not token.font and before.kind != "_"
        if is_bare_word and letters.issuperset(token.text):
            word = clipped(token.text)
            raise AmbiguousFormulaError(
                f"'{word}' is ambiguous beside its own letters: write {'*'.join(word)} for a "
                f"product, or rename the variable {word}."
            )


def _trimmed(tokens: list[Token]) -> list[Token]:
    """Without the sentence's punctuation, an equation's number, or braces round the whole."""
    kinds = [token.kind for token in tokens]
    start, end = 0, len(tokens)
    if kinds[-3:] == ["(", "number", ")"] and end > 3 and kinds[-4] in (*_PUNCTUATION, *_BREAKS):
        end -= 3
    closing = partners(tokens)
    while start < end:
        if kinds[end - 1] in (*_PUNCTUATION, *_BREAKS):
            end -= 1
        elif kinds[start] in _BREAKS:
            start += 1
        elif (kinds[start], kinds[end - 1]) == ("{", "}") and closing.get(start) == end - 1:
            start, end = start + 1, end - 1
        else:
            break
    return tokens[start:end]


def _joined_rows(tokens: list[Token]) -> list[Token]:
    """Drop the breaks inside one statement, and keep one between two statements."""
    kept: list[Token] = []
    breaks: list[Token] = []
    is_loose_row = False
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        before = kept[-1].kind if kept else ","
        is_open = before in (*_INFIX, "+", "-", "(", "[", r"\{")
        is_empty = token.kind == "{" and [t.kind for t in tokens[position : position + 1]] == ["}"]
        if is_empty and (is_open or breaks):
            position += 1
            continue
        if token.kind in _BREAKS:
            breaks.append(token)
            continue
        if breaks:
            is_signed = token.kind in ("+", "-") and not is_open
            is_loose_row = is_signed and all(mark.kind != "&" for mark in breaks)
            if not (is_open or is_signed or token.kind in (*_INFIX, ")", "]", r"\}")):
                kept.append(breaks[0])
        elif is_loose_row and token.kind in RELATIONS:
            raise AmbiguousFormulaError(
                "a row that starts with a sign is ambiguous: join it to the row before, "
                "or put 'and' between the two."
            )
        breaks = []
        kept.append(token)
    return kept


def _statements(reader: Reader) -> list[_Chain]:
    """Chains of relations; in 'a, b > 0' the names in front share what follows."""
    cursor = reader.cursor
    chains: list[_Chain] = []
    sharing: list[str] = []
    separator = ""
    room = MAX_LENGTH
    while True:
        subject = reader.stacked().text
        if not sharing and not chains and cursor.at("end"):
            return [[subject]]
        if NAME.fullmatch(subject) and cursor.skip(","):
            sharing.append(subject)
            continue
        before, after = _interval(reader) if cursor.skip(r"\in") else ([], _links(reader))
        if not before and not after:
            raise _not_a_statement(cursor)
        room -= len(sharing) * len(" ".join([*before, *after]))
        if room < 0:
            raise too_long()
        if separator == "," and not before:
            _refuse_shared_bounds(chains[-1], [*sharing, subject][0], after)
        chains += [[*before, name, *after] for name in [*sharing, subject]]
        sharing = []
        if cursor.at("end"):
            return chains
        if not cursor.at(*_SEPARATORS):
            raise cursor.unexpected()
        separator = cursor.take().kind
        if cursor.skip("and"):
            separator = "and"


def _not_a_statement(cursor: Cursor) -> FormulaError:
    if not cursor.at("end", *_SEPARATORS):
        return cursor.unexpected()
    if cursor.sees(",", "number") and not cursor.peek(1).gap:
        return comma_in_number()
    return FormulaError(
        "commas, rows, wide spaces and 'and' must stand between two inequalities. "
        "Give one formula, with * for a product."
    )


def _links(reader: Reader) -> _Chain:
    cursor = reader.cursor
    links: _Chain = []
    while cursor.at(*RELATIONS):
        links += [cursor.take().kind, reader.sum().text]
    if links and links[-1][-1].isdigit() and cursor.sees(",", "number") and not cursor.peek(1).gap:
        raise comma_in_number()
    return links


def _interval(reader: Reader) -> tuple[_Chain, _Chain]:
    r"""What \in (a, b] puts before its subject and after it."""
    cursor = reader.cursor
    if not cursor.at("(", "["):
        raise FormulaError(
            r"\in is read only before an interval, as in x \in (0, 1]. "
            "Variables are real unless named with --integer."
        )
    relation = "<" if cursor.take().kind == "(" else "<="
    before = [] if cursor.skip("-", r"\infty") else [reader.sum().text, relation]
    cursor.expect(",")
    is_endless = cursor.skip(r"\infty") or cursor.skip("+", r"\infty")
    upper = "" if is_endless else reader.sum().text
    if not cursor.at(")", "]") or not (before or upper):
        raise cursor.unexpected()
    relation = "<" if cursor.take().kind == ")" else "<="
    return before, [relation, upper] if upper else []


def _refuse_shared_bounds(previous: _Chain, name: str, links: _Chain) -> None:
    """In '0 < a, b < 1' both names may have both bounds."""
    last = previous[-1]
    is_same_way = previous[-2][0] == links[0][0] and links[0][0] in "<>"
    if is_same_way and last != name and NAME.fullmatch(last) and NAME.fullmatch(name):
        front, back = " ".join(previous[:-1]), " ".join(links)
        shared = clipped(f"{front} {last} {back} and {front} {name} {back}")
        apart = clipped(f"{front} {last} and {name} {back}")
        raise AmbiguousFormulaError(f"the comma is ambiguous: write '{shared}' or '{apart}'.")
