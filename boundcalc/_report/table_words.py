"""The caption and the notes of a table: what was fixed, and what each figure guarantees."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from boundcalc._document import Phrase, joined, letter, listed_phrases, maths, prose, typeset, words
from boundcalc._document.phrases import sentence
from boundcalc._formula.latex import name_to_latex
from boundcalc._formula.text import to_text
from boundcalc._formula.tree import (
    Add,
    Formula,
    Number,
    Relation,
    add,
    factors_of,
    name_of,
    relations,
)
from boundcalc._model import Erratum, Family, Statement, Variable
from boundcalc._model.parts import Sense
from boundcalc._report.table_cells import Figure, Gap, given
from boundcalc._report.table_series import Question, Series
from boundcalc._solve import wording
from boundcalc._solve.evaluation import BARE
from boundcalc._words import listed


def is_typed(statement: Statement) -> bool:
    """Whether it was given as a formula, and so has no name."""
    return statement.id == "the formula"


def is_blank(side: Formula) -> bool:
    return name_of(side) == BARE.name


def without_blank(formula: Formula) -> Formula:
    """A bare formula is held as an equation with a blank on the left."""
    return formula.rhs if isinstance(formula, Relation) and is_blank(formula.lhs) else formula


def subject(formula: Formula) -> Formula:
    return relations(formula)[0].lhs


def symbol(variable: Variable) -> Phrase:
    """A function is shown at its own parameters, as in C(r)."""
    latex = variable.latex or name_to_latex(variable.name)
    for position, parameter in enumerate(variable.parameters, start=1):
        latex = latex.replace(f"#{position}", name_to_latex(parameter))
    return typeset(letter(variable.name), latex)


def notation_of(statement: Statement, *, functions: bool = True) -> dict[str, str]:
    """Leave out `functions` for a formula in which they have lost their arguments."""
    declared = {variable.name: variable for variable in statement.notation}.items()
    return {name: v.latex for name, v in declared if v.latex and (functions or not v.parameters)}


def cited(statement: Statement) -> Phrase:
    """Theorem 4 of Baxter 2000, or the formula itself."""
    if is_typed(statement):
        return maths(without_blank(statement.conditions[0].tree), {})
    return words(str(statement.source or statement.id) + " (repaired)" * statement.is_repair)


def target_json(statement: Statement, errata: Iterable[Erratum]) -> dict[str, Any]:
    return {
        "target": statement.title if is_typed(statement) else statement.id,
        "family": statement.family.name if statement.family else None,
        "is_repair": statement.is_repair,
        "refuted": statement.status == "fails",
        "errata": list(dict.fromkeys(erratum.id for erratum in errata)),
    }


def variable_named(name: str, statements: Iterable[Statement], family: Family | None) -> Variable:
    for statement in statements:
        own = family or statement.family
        for variable in reversed([*(own.notation if own else ()), *statement.notation]):
            if variable.name == name:
                return variable
    return Variable(name)


def _without_idle_terms(value: Any) -> Any:
    """d_H=20 + 0*n is how one says that d_H(n) is 20 for every n."""
    if not isinstance(value, Add):
        return value
    return add(*(term for term in value.args if Number(0) not in factors_of(term)))


def equation(variable: Variable, value: Any) -> Phrase:
    name, shown = symbol(variable), given(_without_idle_terms(value)).phrase
    return typeset(f"{name.plain} = {shown.plain}", f"{name.formula} = {shown.formula}")


def setting(
    statements: Sequence[Statement], family: Family | None, fixed: Mapping[str, Any]
) -> Phrase:
    """A sentence with the family and every fixed value."""
    values = joined(
        (equation(variable_named(name, statements, family), v) for name, v in fixed.items()), ", "
    )
    if family:
        return sentence(joined([f"For the {family.title or family.name}", values], " with "))
    return sentence("Here " + values) if values else values


def caption(
    lead: Phrase, statements: Sequence[Statement], family: Family | None, fixed: Mapping[str, Any]
) -> Phrase:
    return joined([sentence(lead), setting(statements, family, fixed)], " ")


def sources_of(statements: Sequence[Statement]) -> Phrase:
    papers = {statement.source and statement.source.paper for statement in statements}
    names = dict.fromkeys(statement.name for statement in statements)
    if len(names) > 1 and len(papers) == 1 and (paper := papers.pop()):
        return words(f"{listed(names)} of {paper}")
    return listed_phrases(list(dict.fromkeys(map(cited, statements))))


def default_lead(statements: Sequence[Statement], question: Question) -> Phrase:
    """Examples per task m, by Theorem 12 of Baxter 2000."""
    sources = sources_of(statements)
    if not question.unknowns:
        are_typed = all(map(is_typed, statements))
        return joined(["Values of " if are_typed else "The bounds of ", sources])
    variables = [variable_named(name, statements, question.family) for name in question.unknowns]
    nouns = [variable.counts or variable.meaning for variable in variables]
    nouns[0] = nouns[0][:1].upper() + nouns[0][1:] or "Values of"
    pairs = zip(nouns, variables, strict=True)
    sought = listed_phrases([joined([noun, symbol(variable)], " ") for noun, variable in pairs])
    return joined([sought, " by ", sources])


def conclusion(statement: Statement) -> Phrase:
    """What follows once the conditions hold, with the sense in which it does."""
    notation = notation_of(statement)
    follows = listed_phrases([maths(c.tree, notation) for c in statement.concludes])
    return joined([prose(statement.sense), follows], ", ")


def result_note(series: Series, title: Phrase, question: Question, has_repair: bool) -> Phrase:
    """What the figures are, what they guarantee, and what is wrong with the printed statement."""
    statement, binding = series.statement, series.binding
    about = [sentence(prose(statement.title))] if not is_typed(statement) else []
    if title in (words(statement.name), cited(statement)):
        title = cited(statement)
    else:
        about.insert(0, sentence(cited(statement)))
    if kind := _kind(series, question):
        about.append(kind)
    if statement.requires and (statement.concludes or statement.sense):
        about.append(sentence(joined(["Then ", conclusion(statement)])))
    elif statement.sense:
        about.append(sentence(prose(f"It holds {statement.sense}")))
    if binding:
        remarks = wording.notes(binding, for_author=True)
        about += map(prose, [*remarks, wording.errata_line(binding)])
    if has_repair:
        about.append(words("The repaired figures stand beside the printed ones."))
    body = joined(about, " ")
    return joined([title, body], ": ") if body else body


def _kind(series: Series, question: Question) -> Phrase:
    ways = {a[-1].rounding for a in series.answers if not isinstance(a, Gap)}
    is_lower = series.statement.side == "lower"
    if not question.unknowns and series.binding and not is_typed(series.statement):
        notation = notation_of(series.statement)
        links = (relations(c.tree)[0] for c in series.binding.parts.conditions)
        sides = (maths(r.lhs, notation) + prose(f" {r.op.replace('==', '=')} …") for r in links)
        return "Each figure completes " + listed_phrases(list(dict.fromkeys(sides)))
    if not question.unknowns or ways not in ({"up"}, {"down"}):
        return words("A lower bound." * is_lower)
    variable = variable_named(question.unknowns[-1], [series.statement], question.family)
    lead = "A lower bound: the" if is_lower else "The"
    if not series.statement.requires:
        extreme = "greatest" if ways == {"up"} else "least"
        return joined([f"{lead} {extreme} ", symbol(variable), " that it allows."])
    if ways == {"down"}:
        return joined([f"{lead} greatest ", symbol(variable), " at which it holds."])
    return joined([f"{lead} least ", symbol(variable), " from which it holds."])


def short_notes(titled: Sequence[tuple[Series, Phrase]], question: Question) -> Iterator[Phrase]:
    """For a paper: what the figures guarantee, said once for the results that agree in it."""
    users: dict[Phrase, list[Phrase]] = {}
    for series, title in titled:
        remarks = wording.notes(series.binding, for_author=True) if series.binding else ()
        caveats = (prose(remark) for remark in remarks if "only the arithmetic" not in remark)
        if note := joined([_guarantee(series, question), *caveats], " "):
            users.setdefault(note, []).append(title)
    for note, titles in users.items():
        yield note if len(titles) == len(titled) else listed_phrases(titles) + ": " + note


def _guarantee(series: Series, question: Question) -> Phrase:
    statement, kind = series.statement, _kind(series, question)
    if is_typed(statement) and not question.unknowns:
        return Phrase()
    sense = statement.sense
    if isinstance(sense, Sense) and sense.chance is not None:
        likely = prose("with probability " + ("above " if "above" in sense else "at least "))
        likely += maths(sense.chance, notation_of(statement))
    else:
        likely = prose(sense)
    if not (statement.requires and statement.concludes):
        return sentence(joined([kind, "It holds " + likely if likely else ""], " "))
    if statement.side == "lower":
        return sentence("A lower bound: " + conclusion(statement))
    follows = listed_phrases([maths(c.tree, notation_of(statement)) for c in statement.concludes])
    lead = (
        "Each figure is claimed to ensure" if statement.status == "fails" else "Each figure ensures"
    )
    return sentence(joined([lead, follows, likely], " "))


def refuted_note(titled: Sequence[tuple[Series, Phrase]]) -> Phrase:
    refuted = [
        title + f" (erratum {listed(erratum.id for erratum in series.statement.errata)})"
        for series, title in titled
        if series.statement.status == "fails"
    ]
    return "Refuted as printed: " + listed_phrases(refuted) + "." if refuted else Phrase()


def shared_notes(series: Sequence[Series], question: Question) -> Iterator[Phrase]:
    """Names that mean different things in different columns, and guarantees that are empty."""
    meanings: dict[str, dict[str, str]] = {}
    empty: dict[Variable, None] = {}
    for each in series:
        if each.binding is None:
            continue
        for name in each.binding.given:
            if meaning := each.binding.variable(name).meaning:
                meanings.setdefault(name, {}).setdefault(meaning, each.statement.name)
        sides = (subject(c.tree) for c in each.binding.parts.conditions)
        for index, name in enumerate(question.unknowns or map(to_text, sides)):
            variable = each.binding.expansion.declared.get(name)
            figures = (a[index] for a in each.answers if not isinstance(a, Gap))
            if variable and _is_ever_empty(variable, figures):
                empty[variable] = None
    for name, uses in meanings.items():
        if len(uses) > 1:
            each_use = listed(f"{meaning} in {user}" for meaning, user in uses.items())
            variable = variable_named(name, [each.statement for each in series], question.family)
            yield joined(["One value of ", symbol(variable), prose(f" serves as {each_use}.")])
    if any(isinstance(a, Gap) and a.ranges for each in series for a in each.answers):
        yield words("An interval is where the conditions hold, with its ends on the safe side.")
    for variable in empty:
        yield prose(f"With {variable.name} >= {variable.vacuous_from} the guarantee is empty.")


def _is_ever_empty(variable: Variable, figures: Iterable[Figure]) -> bool:
    least = variable.vacuous_from
    return least is not None and any(figure.value >= least for figure in figures)


def rounding_note(series: Sequence[Series], question: Question, *, short: bool = False) -> Phrase:
    figures = [f for s in series for a in s.answers if not isinstance(a, Gap) for f in a]
    if not figures or (
        not question.digits and all(type(f.value) is int and f.brief == f.text for f in figures)
    ):
        return Phrase()
    ways = {figure.rounding for figure in figures} - {None}
    if short:
        way = ways.pop() if len(ways) == 1 else "to the safe side" if "nearest" not in ways else ""
        return words(f"Rounded {way}.".replace("nearest", "to the nearest") if way else "Rounded.")
    safe = "to the side on which each statement still holds"
    if ways in ({"up"}, {"down"}):
        how = f"{ways.pop()}, {safe}"
    elif "nearest" in ways:
        how = "to the nearest" + f" for a bare formula, and otherwise {safe}" * (len(ways) > 1)
    else:
        how = safe
    length = f"have {question.digits} significant digits and " if question.digits else ""
    return words(f"Figures {length}are rounded {how}.")
