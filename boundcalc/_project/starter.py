"""The commented project file that `init` writes."""

from pathlib import Path

from boundcalc._files import PathLike
from boundcalc.errors import FileError

DEFAULT_NAME = "boundcalc.toml"

STARTER = r"""# A boundcalc project: the bounds, claims, tables and quoted numbers of one paper.
#
#   boundcalc build           checks the claims and writes the tables and macros
#   boundcalc build --check   writes nothing, and fails if an output is out of date
#
# Other commands take this file with --project, as in
#
#   boundcalc solve occam --for m size=1000 eps=0.1 delta=0.05 --project boundcalc.toml
#
# Formulas are plain text or LaTeX. Put LaTeX between single quotes.
format = "boundcalc-project"
version = 1

# Variables need no declaration, but one gives them a meaning, a range and a symbol.
[variables.m]
meaning = "examples"
counts = "examples"
whole = true

[variables.size]
meaning = "number of hypotheses"
whole = true
latex = '|\mathcal{H}|'

# A bound: if `requires` holds, then so does `concludes`, in the stated sense.
[bounds.occam]
title = "Examples for a finite class"
place = "Theorem 1"
hypotheses = ["the loss lies in [0, 1]"]
requires = "m >= log(2*size/delta)/(2*eps^2)"
sense = "with probability at least 1 - delta, for every hypothesis"
concludes = "abs(R - R_hat) <= eps"

# A family fills in quantities of a bound, yours or built in. Choose it with --family.
[families.conjunctions]
title = "conjunctions of literals"
definitions = { size = "3^d" }

# A claim is proved or refuted for all values that satisfy `where`.
[claims.exponential]
claim = '\ln(1 - x) \le -x'
where = ["0 <= x < 1"]

# These values serve every table and number that has none of its own. 0.1 is exactly 1/10.
[values]
eps = 0.1
delta = 0.05

# \input this table in the paper, and refer to it as \ref{tab:sizes}.
[tables.sizes]
target = "occam"
for = "m"
family = "conjunctions"
vary = { d = "10..1000:log=3", eps = [0.1, 0.05, 0.01] }
caption = "Examples that suffice to learn a conjunction"
output = "generated/sizes.tex"

# This becomes the LaTeX command \SampleSize.
[numbers.SampleSize]
target = "occam"
for = "m"
values = { size = 1000 }

[output]
macros = "generated/numbers.tex"
"""


def init_project(path: PathLike = DEFAULT_NAME) -> Path:
    """Write the starter to a new file, or into a folder, and return its path. Never overwrites."""
    file = Path(path)
    is_ours = False
    try:
        if file.is_dir() or not file.suffix:
            file /= DEFAULT_NAME
        file.parent.mkdir(parents=True, exist_ok=True)
        # Exclusive creation, so that a file that appears meanwhile is safe too.
        with open(file, "x", encoding="utf-8") as stream:
            is_ours = True
            stream.write(STARTER)
    except FileExistsError:
        raise FileError(f"{file} exists, and is left as it is. Name a new file.") from None
    except OSError as error:
        if is_ours:
            file.unlink()
        raise FileError(f"cannot write {file}: {error.strerror}.") from error
    return file
