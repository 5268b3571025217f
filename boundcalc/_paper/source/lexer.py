"""A TeX file as tokens: commands, special characters, and runs of ordinary text on one line."""

import re

from boundcalc._formula.source import Token

PARAGRAPH = r"\par"

_VERBATIM = "[vV]erbatim|[BL]Verbatim|lstlisting|minted|comment|filecontents|alltt|python|pycode"
_PIECE = re.compile(
    rf"""
      (?P<plain> [^\\{{}}$%\#\[\]()\n]{{1,200}} | \$\$? | \#+[1-9]? | [{{}}\[\]()] )
    | (?P<verbatim> \\begin\ *\{{ (?P<name>(?:{_VERBATIM})\*?) \}}
                    (?s:.*?) (?: \\end\ *\{{(?P=name)\}} | \Z )
                  | \\(?:verb\*?|lstinline) (?P<mark>[^a-zA-Z\s{{}}\[@*]) .{{0,500}}? (?P=mark)
                  | \\(?:url|href|lstinline) \{{ [^{{}}\#\n]+ (?:\#[a-zA-Z][^{{}}\n]*)? \}} )
    | (?P<word> \\[a-zA-Z@]+ ) [ \t]*
    | (?P<symbol> \\. )
    | (?P<end> (?: \\ | (?P<comment>%.*) )? (?:\n|\Z) [ \t]* )
    """,
    re.VERBOSE,
)
_ANSWER = re.compile(r"%+\s*boundcalc\s*:", re.IGNORECASE)


def tokens_of(text: str, file: str) -> list[Token]:
    """Comments and verbatim text are left out, but for comments addressed to boundcalc."""
    tokens: list[Token] = []
    line, last = 1, "end"
    for piece in _PIECE.finditer(text):
        kind = piece.lastgroup or ""
        if kind == "verbatim":
            line += piece[0].count("\n")
        elif kind != "end":
            tokens.append(Token(piece[kind], file, line))
        else:
            if comment := piece["comment"]:
                if answer := _ANSWER.search(comment):
                    said = comment[answer.end() :].strip()
                    tokens.append(Token(f"% boundcalc: {said}", file, line))
            elif last != "word" and piece[0]:
                is_blank = last == "end" and piece[0][0] == "\n"
                tokens.append(Token(PARAGRAPH if is_blank else " ", file, line))
            line += 1
        last = kind
    return tokens


def is_command(text: str) -> bool:
    return text[0] == "\\"


def is_answer(text: str) -> bool:
    return text[0] == "%"
