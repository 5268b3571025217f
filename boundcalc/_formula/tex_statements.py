"""Reads a whole typeset formula: its rows, its punctuation and its relations."""

import re
from itertools import pairwise

from boundcalc._formula import tree
from boundcalc._formula.language import MAX_LENGTH, Scope, check_size, is_latex, too_long
from boundcalc._formula.letters import is_letter, respelled
from boundcalc._formula.source import Source
from boundcalc._formula.tex_cursor import Cursor, comma_in_number, not_a_name, partners
from boundcalc._formula.tex_lexer import Atom, Gap, atoms_of
from boundcalc._formula.tex_reader import Reader
from boundcalc._formula.tex_vocabulary import OPERATORS, PROSE, RELATIONS, TEXT_FONTS
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import Formula, Position, Variable
from boundcalc._words import clipped
from boundcalc.errors import AmbiguousFormulaError, FormulaError

_ROW = r"\\"
_BREAKS = (_ROW, "&", r"\quad")
_PUNCTUATION = (",", ";", ".")
_MARKS = (*_PUNCTUATION, *_BREAKS)
_SEPARATORS = (",", ";", "and", *_BREAKS)
_INFIX = (*RELATIONS, *_PUNCTUATION, "and", "*", "/", r"\in")
_UNMARKED = re.compile("log|exp|sqrt|min|max|frac")
_CONDITION = re.compile(r"[$<>=]|\b(if|for|when|whenever|where|provided|unless)\b")

_Link = tuple[tuple[str, Position], Formula]
"""A relation's sign, and the side after it."""


def read_typeset(text: str, scope: Scope) -> Formula:
    """The limit on length holds for the text, its atoms and its reading alike."""
    source = Source.of(text)
    atoms = atoms_of(source.text, is_latex(text))
    if len(atoms) > MAX_LENGTH:
        raise too_long()
    (_refuse_lost_commands if is_latex(text) else _refuse_run_together)(atoms, source.text)
    atoms = _joined_rows(_trimmed(_untagged(atoms)))
    formula = _statements(Reader(Cursor(atoms, source, is_latex(text)), scope))
    check_size(formula)
    if len(to_text(formula)) > MAX_LENGTH:
        raise too_long()
    return formula


def _refuse_run_together(atoms: list[Atom], _: str) -> None:
    """Outside LaTeX xy is one name, which is hardly what x² + y² ≥ 2xy means."""
    letters = {"e", *(atom.text for atom in atoms if atom.kind == "letter")}
    for before, atom in pairwise([Atom("", ""), *atoms]):
        is_bare_word = atom.kind == "word" and not atom.font and before.kind != "_"
        if is_bare_word and letters.issuperset(atom.text):
            word = clipped(atom.text)
            raise AmbiguousFormulaError(
                f"'{word}' is ambiguous beside its own letters: write {'*'.join(word)} for a "
                f"product, or rename the variable {word}."
            )


def _refuse_lost_commands(atoms: list[Atom], text: str) -> None:
    """In LaTeX letters multiply, unless they spell prose or a command without its backslash."""
    starts = {atom.start for atom in atoms if atom.kind == "letter" and not atom.font}
    for found in re.finditer(r"(?<![A-Za-z\\])(?<!_\{)[A-Za-z]{2,}", text):
        run, before, after = found[0], text[: found.start()][-1:], text[found.end() :][:20]
        if found.start() not in starts:
            continue
        if run in PROSE and not (before + after[:1]).strip(" \n$,"):
            raise not_a_name(f"'{run}'")
        spelled = _UNMARKED.search(run)
        is_function = run == "ln" and after.lstrip().startswith(("(", r"\left", r"\{", "_"))
        is_function = is_function or (len(run) > 2 and f"\\{run}" in OPERATORS)
        if spelled or is_function or (len(run) > 2 and is_letter(respelled(run))):
            word = spelled[0] if spelled else run
            raise AmbiguousFormulaError(
                f"'{word}' is ambiguous in LaTeX, where letters multiply: "
                f"write \\{word} or {'*'.join(word)}."
            )
    if any(atom.text == "!=" and not atom.gap and atom.start for atom in atoms):
        raise AmbiguousFormulaError(r"'!=' is ambiguous in LaTeX: write n! = m or n \ne m.")


def _untagged(atoms: list[Atom]) -> list[Atom]:
    r"""Without a number or a remark that stands apart at the end of a row, as in & (1)."""
    kept: list[Atom] = []
    cuts: list[int] = []
    for before, atom in pairwise([Atom(_ROW, ""), *atoms, Atom(_ROW, "")]):
        if atom.kind == _ROW:
            del kept[next((cut for cut in cuts[-3:] if _is_tag(kept[cut:])), len(kept)) :]
            cuts = []
        elif atom.kind in _MARKS and before.kind not in (*_INFIX, "+", "-", *_BREAKS):
            cuts.append(len(kept))
        kept.append(atom)
    return kept


def _is_tag(atoms: list[Atom]) -> bool:
    """Words that could state a condition are none, and neither is a letter in brackets."""
    kinds = [atom.kind for atom in atoms if atom.kind not in _MARKS]
    is_bracketed = kinds[:1] + kinds[-1:] == ["(", ")"]
    inside = kinds[1:-1] if is_bracketed else kinds
    words = " ".join(atom.text for atom in atoms if atom.kind == "text" or atom.font in TEXT_FONTS)
    if words:
        is_words = all(a.font in TEXT_FONTS or not a.text.isalnum() for a in atoms)
        is_remark = is_bracketed or words.lstrip().startswith(("(", "by "))
        is_bare = set(inside) <= {"text", "word", "letter"}
        return is_words and is_remark and is_bare and not _CONDITION.search(words)
    return is_bracketed and (inside == ["number"] or set(inside) in ({"*"}, {"^"}, {r"\dagger"}))


def _trimmed(atoms: list[Atom]) -> list[Atom]:
    """Without the sentence's punctuation, or braces round the whole."""
    start, end = 0, len(atoms)
    closing = partners(atoms)
    while start < end:
        if atoms[end - 1].kind in _MARKS:
            end -= 1
        elif atoms[start].kind in _BREAKS:
            start += 1
        elif (atoms[start].kind, atoms[end - 1].kind) == ("{", "}") and closing.get(
            start
        ) == end - 1:
            start, end = start + 1, end - 1
        else:
            break
    return atoms[start:end]


def _joined_rows(atoms: list[Atom]) -> list[Atom]:
    """Drop the breaks inside one statement, and keep one between two statements."""
    kept: list[Atom] = []
    breaks: list[Atom] = []
    is_loose_row = is_second_column = is_dropped = False
    for atom, following in pairwise([*atoms, Atom("end", "")]):
        is_open = not kept or kept[-1].kind in (*_INFIX, "+", "-", "(", "[", r"\{")
        was_dropped = is_dropped
        is_dropped = (atom.kind, following.kind) == ("{", "}") and (is_open or bool(breaks))
        if is_dropped or was_dropped:
            continue
        if atom.kind in _BREAKS:
            breaks.append(atom)
            continue
        is_new_row = any(mark.kind == _ROW for mark in breaks)
        if breaks:
            is_signed = atom.kind in ("+", "-") and not is_open
            is_loose_row = is_signed and all(mark.kind != "&" for mark in breaks)
            if not (is_open or is_signed or atom.kind in (*_INFIX, ")", "]", r"\}")):
                kept.append(breaks[0]._replace(kind=_ROW))
                is_second_column = not is_new_row
            elif is_open and kept[-1].kind in _PUNCTUATION:
                is_second_column = not is_new_row
            elif is_new_row and is_second_column:
                raise AmbiguousFormulaError(
                    "what stands apart at the end of a row is ambiguous: leave it out if it is a "
                    "remark, or put it after the chain if it is a claim."
                )
        elif is_loose_row and atom.kind in RELATIONS:
            raise AmbiguousFormulaError(
                "a row that starts with a sign is ambiguous: join it to the row before, "
                "or put 'and' between the two."
            )
        breaks = []
        kept.append(atom._replace(gap=Gap.ROW) if is_new_row else atom)
    return kept


def _statements(reader: Reader) -> Formula:
    """Chains of relations; in 'a, b > 0' the names in front share what follows."""
    cursor = reader.cursor
    chains: list[Formula] = []
    sharing: list[Formula] = []
    separator = ""
    while True:
        subject = reader.stacked().formula
        if not sharing and not chains and cursor.at("end"):
            return subject
        if isinstance(subject, Variable) and cursor.skip(","):
            sharing.append(subject)
            continue
        before, after = _interval(reader) if cursor.skip(r"\in") else ([], _links(reader))
        if not before and not after:
            raise _not_a_statement(cursor)
        if len(sharing) * (len(before) + len(after)) > MAX_LENGTH:
            raise too_long()
        signs = [sign for sign, _ in before + after]
        own = [
            reader.scope.chain([*(s for _, s in before), name, *(s for _, s in after)], signs)
            for name in [*sharing, subject]
        ]
        if separator == "," and not before:
            _refuse_shared_bounds(chains[-1], own[0])
        chains += own
        sharing = []
        if cursor.at("end"):
            return tree.all_of(chains)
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


def _links(reader: Reader) -> list[_Link]:
    cursor = reader.cursor
    links: list[_Link] = []
    while cursor.at(*RELATIONS):
        position = cursor.position()
        links.append(((cursor.take().kind, position), reader.sum().formula))
    if cursor.peek(-1).kind == "number" and cursor.sees(",", "number") and not cursor.peek(1).gap:
        raise comma_in_number()
    return links


def _interval(reader: Reader) -> tuple[list[_Link], list[_Link]]:
    r"""What \in (a, b] puts before its subject and after it."""
    cursor, position = reader.cursor, reader.cursor.position()
    if not cursor.at("(", "["):
        raise FormulaError(
            r"\in is read only before an interval, as in x \in (0, 1]. "
            "Variables are real unless named with --integer."
        )
    sign = "<" if cursor.take().kind == "(" else "<="
    before = [] if cursor.skip("-", r"\infty") else [((sign, position), reader.sum().formula)]
    cursor.expect(",")
    is_endless = cursor.skip(r"\infty") or cursor.skip("+", r"\infty")
    upper = None if is_endless else reader.sum().formula
    if not cursor.at(")", "]") or not (before or upper):
        raise cursor.unexpected()
    sign = "<" if cursor.take().kind == ")" else "<="
    return before, [((sign, position), upper)] if upper else []


def _refuse_shared_bounds(previous: Formula, following: Formula) -> None:
    """In '0 < a, b < 1' both names may have both bounds."""
    front, back = tree.relations(previous)[-1], tree.relations(following)[0]
    one, other = front.rhs, back.lhs
    is_same_way = front.op[0] == back.op[0] and back.op[0] in "<>"
    if is_same_way and one != other and isinstance(one, Variable) and isinstance(other, Variable):
        first = tree.substitute(following, {other.name: one})
        second = tree.substitute(previous, {one.name: other})
        shared = clipped(to_text(tree.all_of([previous, first, second, following])))
        apart = clipped(to_text(tree.all_of([previous, following])))
        raise AmbiguousFormulaError(f"the comma is ambiguous: write '{shared}' or '{apart}'.")
