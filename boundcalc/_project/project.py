"""A project file as an object: its catalog, its claims, and the build of its outputs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from boundcalc._api.check import Verdict, check_claim
from boundcalc._api.targets import joined
from boundcalc._derive.derivation import Derivation
from boundcalc._files import PathLike, built, sweep_drafts
from boundcalc._formula.names import canonical_name
from boundcalc._model import Catalog
from boundcalc._model.binding import read_values
from boundcalc._progress import Progress, silent
from boundcalc._project import declarations, derivations, outputs, requests
from boundcalc._project.declarations import Claim, named_entries
from boundcalc._project.document import read_document
from boundcalc._project.report import BuildReport, FileState
from boundcalc._project.requests import Number
from boundcalc._project.starter import DEFAULT_NAME
from boundcalc._report.bibtex import bibtex, papers_of
from boundcalc._report.table import FORMATS, Table, format_of
from boundcalc._words import clipped, did_you_mean
from boundcalc.errors import FileError, InputError, UnknownNameError
from boundcalc.theorems import CATALOG

if TYPE_CHECKING:
    from boundcalc._audit.report import Audit

_SECTIONS = ("papers", "variables", "families", "bounds", "claims", "values", "tables", "numbers")


def load_project(path: PathLike = DEFAULT_NAME) -> "Project":
    """Read a project file, or the boundcalc.toml in a folder. Nothing is solved or written yet."""
    file = Path(path, DEFAULT_NAME) if Path(path).is_dir() else Path(path)
    if not file.exists():
        raise FileError(f"there is no file {file}. Name another, or start one with boundcalc init.")
    return Project(file)


class Project:
    """`catalog` holds the built-in entries and the file's own. Pass it to `solve` or `table`."""

    def __init__(self, path: Path) -> None:
        document = read_document(path)
        document.allow("format", "version", "let", *_SECTIONS, "derivations", "output", "referee")
        variables = declarations.read_variables(document)
        self.path = path
        referee = document.part("referee")
        referee.allow("answers")
        self.answers = tuple(referee.texts("answers"))
        self._derivations = named_entries(document, "derivations")
        self._derived = derivations.with_derivations(
            declarations.read_catalog(document, variables), self._derivations, variables
        )
        self.catalog: Catalog = self._derived
        self._claims = named_entries(document, "claims")
        for name, entry in self._claims.items():
            if name in self.catalog:
                raise entry.error(f"a result is named {self.catalog[name].id}. Rename one.")
        self.claims: Mapping[str, Claim] = MappingProxyType(
            {name: declarations.read_claim(e, variables) for name, e in self._claims.items()}
        )

        shared = document.values("values")
        with document.part("values").blamed():
            read_values(joined(shared, {}, document.definitions()))
        shared = {canonical_name(name): value for name, value in shared.items()}
        self._tables = {
            name: requests.read_table(name, entry, self.catalog, shared)
            for name, entry in named_entries(document, "tables").items()
        }
        self._numbers = {
            name: requests.read_number(name, entry, self.catalog, shared)
            for name, entry in document.entries("numbers").items()
        }
        asked = [*self._tables.values(), *self._numbers.values()]
        used = frozenset().union(*(request.uses for request in asked))
        for name in shared:
            if name not in used and (hint := did_you_mean(name, used - shared.keys())):
                raise document.part("values").error(f"no table or number uses it.{hint}", name)

        output, taken = document.part("output"), {str(path.resolve()).lower()}
        output.allow("macros", "bibliography", needs=["macros"] if self._numbers else [])
        self._shared_paths = {
            key: outputs.output_path(output, key, [suffix], taken)
            for key, suffix in (("macros", ".tex"), ("bibliography", ".bib"))
            if key in output.fields
        }
        self._table_paths = {
            name: [
                outputs.output_path(item, "output", FORMATS, taken)
                for item in request.entry.items("output")
            ]
            for name, request in self._tables.items()
        }
        self._derivation_paths = {
            name: [
                outputs.output_path(item, "output", (".tex", ".md"), taken)
                for item in entry.items("output")
            ]
            for name, entry in self._derivations.items()
        }

    def __repr__(self) -> str:
        return f"<Project {self.path}>"

    def _advice_on(self, name: str) -> str | None:
        """What to run for an entry that was named where a result belongs."""
        kinds = (
            (self.claims, "claim", f"check {name} --project"),
            (self._tables, "table", f"table {name} --project"),
            (self._numbers, "number", "build"),
        )
        for entries, kind, command in kinds:
            if name in entries:
                return f"{name} is a {kind}, not a result. Run: boundcalc {command} {self.path}"
        return None

    def table(self, name: str) -> Table:
        """One of the file's tables, computed but not written."""
        if name not in self._tables:
            hint = did_you_mean(name, self._tables)
            raise UnknownNameError(f"{self.path} has no table '{clipped(name)}'.{hint}")
        return self._tables[name].run()

    def derivation(self, name: str) -> Derivation:
        """One of the file's derivations, replayed. `name` may be the bound it is compared with."""
        found = self._derived.derivation(name)
        if found is None:
            hint = did_you_mean(name, self._derivations)
            raise UnknownNameError(f"{self.path} has no derivation '{clipped(name)}'.{hint}")
        return found

    def check(self, name: str, timeout: float | None = None) -> Verdict:
        """One of the file's claims, in its own time limit unless `timeout` is given."""
        if name not in self.claims:
            hint = did_you_mean(name, self.claims)
            raise UnknownNameError(f"{self.path} has no claim '{clipped(name)}'.{hint}")
        claim = self.claims[name]
        limit = claim.timeout if timeout is None else timeout
        with self._claims[name].blamed():
            return check_claim(claim.claim, claim.where, claim.integers, limit)

    def audit(self, results: str | Iterable[str] = (), **options: Any) -> "Audit":
        """Audit the `results` named, or else the file's own bounds. `options` go to `audit`."""
        from boundcalc._api.audit import audit

        own = [statement.id for statement in self.catalog if statement.id not in CATALOG]
        # A derivation is reported once: under the bound that it is compared with, if that is own.
        is_listed = {name: e.text("compare") not in own for name, e in self._derivations.items()}
        own = [name for name in dict.fromkeys([*own, *is_listed]) if is_listed.get(name, True)]
        if not results and not own:
            raise InputError(f"{self.path} has no bounds to audit. Add one under [bounds.NAME].")
        return audit(results or own, catalog=self.catalog, **options)

    def build(
        self, write: bool = True, progress: Progress = silent, *, force: bool = False
    ) -> BuildReport:
        """Check every claim and renew every output. An error leaves all files as they were.

        Without `write`, files that are out of date are only reported, as stale.
        """
        jobs = len(self._numbers) + len(self._tables) + len(self.claims)
        numbers: dict[str, Number] = {}
        tables: dict[str, Table] = {}
        verdicts: dict[str, Verdict] = {}

        def report(*_: int) -> None:
            progress(len(numbers) + len(tables) + len(verdicts), jobs)

        derived = {name: self.derivation(name) for name in self._derivations}
        for name, request in self._numbers.items():
            numbers[name] = requests.quoted_number(request)
            report()
        for name, request in self._tables.items():
            tables[name] = request.run(report)
        files = self._files(numbers, tables)
        for name in self.claims:
            report()
            verdicts[name] = self.check(name)
        report()

        changed = {path: text for path, text in files.items() if not outputs.is_current(path, text)}
        if write:
            outputs.write_all(changed, force)
            for path in files.keys() - changed.keys():
                sweep_drafts(path)
        state: FileState = "written" if write else "stale"
        states: dict[Path, FileState] = {p: state if p in changed else "current" for p in files}
        return BuildReport(verdicts, numbers, tables, states, derived)

    def _files(self, numbers: Mapping[str, Number], tables: Mapping[str, Table]) -> dict[Path, str]:
        asked = [*self._numbers.values(), *self._tables.values()]
        contents = {
            "macros": "".join(
                f"\\newcommand{{\\{name}}}{{\\ensuremath{{{number.latex}}}}}% {number}\n"
                for name, number in numbers.items()
            ),
            "bibliography": bibtex(papers_of(s for request in asked for s in request.arguments[0])),
        }
        files = {path: contents[key] for key, path in self._shared_paths.items()}
        for name, paths in self._table_paths.items():
            entry = self._tables[name].entry
            standalone = entry.flag("standalone")
            width = entry.real("width", 0) if "width" in entry.fields else None
            for path in paths:
                with entry.blamed():
                    format = format_of(None, path)
                    files[path] = tables[name].render(
                        format, standalone and format == "latex", width
                    )
        for name, paths in self._derivation_paths.items():
            found, entry = self.derivation(name), self._derivations[name]
            page = {key: entry.flag(key) for key in ("standalone", "bare")}
            for path in paths:
                is_latex = path.suffix.lower() == ".tex"
                with entry.blamed():
                    files[path] = found.to_latex(**page) + "\n" if is_latex else found.to_markdown()
        return {path: built(path, content) for path, content in files.items()}
