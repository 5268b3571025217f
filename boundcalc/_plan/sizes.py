"""What a plan is asked: any one of n, m and eps, given the others or the tasks' own sizes."""

import re

from flint import fmpq

from boundcalc import _values
from boundcalc._model.binding import Given, _check_range, read_values, shown
from boundcalc._model.letters import LETTERS
from boundcalc._plan.figures import Ask
from boundcalc._plan.region import ACCURACY, EXAMPLES, TASKS
from boundcalc._plan.routes import Scheme, Values
from boundcalc.errors import InputError

MOST_TASKS = 1_000_000
SIZES = "sizes"


def checked_values(given: Given, scheme: Scheme) -> Values:
    """Faults in the values that all routes share are the user's, not one route's."""
    values = read_values(given)
    for variable in scheme.notation:
        if variable.name in (TASKS, EXAMPLES, *LETTERS.small) and isinstance(
            number := values.get(variable.name), fmpq
        ):
            _check_range(variable, number)
    for name in (TASKS, EXAMPLES):
        if name in values and not isinstance(values[name], fmpq):
            raise InputError(f"{name} must be a whole number; got {shown(values[name])}.")
    return values


def ask_for(given: Given, scheme: Scheme) -> Ask:
    values = dict(checked_values({k: v for k, v in given.items() if k != SIZES}, scheme))
    sizes = _read_sizes(given[SIZES]) if SIZES in given else ()
    if sizes:
        if EXAMPLES in values or values.get(TASKS, len(sizes)) != len(sizes):
            raise InputError(f"the {len(sizes):,} sizes give both n and m. Leave those out.")
        values |= {TASKS: fmpq(len(sizes)), EXAMPLES: fmpq(min(sizes))}
    if EXAMPLES not in values:
        return Ask(values)
    if ACCURACY not in values:
        return Ask(values, ACCURACY, sizes if len({*sizes}) > 1 else ())
    if TASKS in values:
        raise InputError(
            "a plan finds m, n or eps, so leave one out. Without eps it says what these tasks give."
        )
    return Ask(values, TASKS)


def _read_sizes(given: object) -> tuple[int, ...]:
    """A list, as text or in Python. A mapping from tasks to sizes will do too."""
    if isinstance(given, str):
        given = re.findall(r"[^][(),;\s]+", given)
        if any(re.fullmatch(r"0\d\d", entry) for entry in given):
            raise InputError("commas part the sizes, so write 1000 for 1,000.")
    elif isinstance(given, dict):
        given = given.values()
    entries = _values.items(given if hasattr(given, "__iter__") else [given], SIZES, MOST_TASKS)
    return tuple(
        _values.whole(entry, f"the size of task {at}") for at, entry in enumerate(entries, 1)
    )
