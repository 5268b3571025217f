"""Every error that boundcalc raises on purpose."""

__all__ = [
    "AmbiguousFormulaError",
    "BoundcalcError",
    "CertificateError",
    "FileError",
    "FormulaError",
    "InputError",
    "LimitError",
    "MissingValueError",
    "NoSolutionError",
    "RangeError",
    "UndecidedError",
    "UndefinedError",
    "UnknownNameError",
    "VacuousError",
]


class BoundcalcError(Exception):
    """Base of all boundcalc errors. The message is one line that names the cause."""


class InputError(BoundcalcError, ValueError):
    """The input is at fault (exit status 2)."""


class FormulaError(InputError):
    """A formula cannot be read."""


class AmbiguousFormulaError(FormulaError):
    """A formula has two reasonable readings; the message shows both."""


class UnknownNameError(InputError):
    """A result, family or variable of that name does not exist, or is not used."""


class MissingValueError(InputError):
    """A variable needs a value and has none."""


class RangeError(InputError):
    """A value lies outside its range, or breaks a side condition."""


class UndefinedError(InputError):
    """A formula has no value where one is asked for, as in log(0)."""


class VacuousError(InputError):
    """The hypotheses contradict each other."""


class LimitError(InputError):
    """The input is past a stated limit on length, nesting, size or cost."""


class FileError(InputError):
    """A file cannot be read or written, or does not hold what it should."""


class CertificateError(BoundcalcError):
    """A proof does not replay (exit status 1)."""


class NoSolutionError(BoundcalcError, LookupError):
    """A value was asked of a problem that has no single answer (exit status 1)."""


class UndecidedError(BoundcalcError):
    """The question was not settled with the time and precision allowed (exit status 3)."""
