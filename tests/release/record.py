"""Records what release 52f940d offered and wrote, for test_release.py. Never run it on later code.

git archive --prefix=release/ 52f940d | tar x
PYTHONPATH=release python tests/release/record.py
"""

import contextlib
import importlib
import inspect
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import mpmath

import boundcalc as bc
from boundcalc._cli.main import main

HERE = Path(__file__).parent
MODULES = ["", ".errors", ".steps", ".finite", ".theorems", ".sim", ".sim.training"]
# The classes that users build themselves. The others are only returned.
BUILT = {
    *("Catalog", "Condition", "Definition", "Erratum", "Family", "Paper", "Source", "Statement"),
    *("Variable", "FeatureFamily", "ThresholdNetwork", "Distributions", "Recipe", "Teacher"),
    *("OwnTasks", "SymmetricBoolean", "Examples"),
}
# Results whose classes have no public name.
RETURNED = {
    "solve_symbolic": lambda: bc.solve_symbolic("a*x >= 1", "x"),
    "tighten": lambda: bc.tighten("x*(1 - x) <= c", "c"),
    "simplify": lambda: bc.simplify("m >= 3 + 5/n")["m"],
    "certificate": lambda: bc.solve("m >= 3", "m").certificates["m"],
}

INPUTS = {
    "square.csv": "task,x,y\na,0,0\na,1,0\na,0,1\na,1,1\n",
    "claims.jsonl": '{"id": "a", "claim": "x^2 >= x", "where": ["x >= 1"], "integers": []}\n',
}
SURFACE = "sim surface n=1,3 m=11,41 --seeds 2"
TRANSFER = "sim transfer n=3 m=21 new_m=1,11 --seeds 2"
NETWORK = "--family threshold d=10 l=6 k=3"
WRITERS = [
    "init starter.toml",
    "check 'log(1+x) >= x/(1+x)' --where 'x >= 0' --certificate proof.json",
    "table cor13 --for m --vary n=1,5 --vary eps=0.1,0.05 d_H=20 delta=0.05 -o table.json",
    "audit lem9 --samples 5 -o audit.json",
    "sim growth d=2 l=1 k=1 n=1 m=2,4 -o growth.json",
    "sim shatter l=1 k=1 --points square.csv -o shattering.json",
    "sim shatter d=2 l=2 k=1 n=2 --tries 0 -o search.json --save-points points.csv",
    "sim samples uniform d_H=2 n=1,2 eps=0.2 delta=0.05 --trials 200 -o samples.json",
    "sim samples majority d_H=2 n=1,2 eps=0.01 delta=0.05 --trials 200 -o majority.json",
    "sim samples network d=2 l=1 k=1 n=1 m=5,10 --trials 100 -o deviations.json",
    f"{SURFACE} -o surface.json --checkpoint surface-checkpoint.json",
    f"{TRANSFER} -o transfer.json --checkpoint transfer-checkpoint.json",
]
READERS = [
    "--version",
    "list",
    "show thm12",
    f"solve thm12 --for m {NETWORK} n=21 eps=0.1 delta=0.05",
    f"solve thm12 --for n {NETWORK} m=100000 eps=0.1 delta=0.05",
    "solve thm14 --for m d_H=66 n=62 eps=0.01 delta=0.01 --repaired",
    "solve thm2 --for n,m --family finite spaces=10 size=100 eps=0.1 delta=0.05",
    "solve 'm >= ln(m)^4' --for m",
    "solve 'm^2 - 30*m + 200 <= 0' --for m",
    "solve 'x^2 >= 2' --for x",
    "solve 'm >= a*log(m) + b' --for m --symbolic",
    "solve 'm >= ' --for m",
    "eval 'log(2)' --digits 30",
    f"eval thm12 {NETWORK} n=21 m=809234 eps=0.1",
    f"plan {NETWORK} n=21 eps=0.1 delta=0.05",
    "plan 'm >= 25 + 56/n' --frontier --max-tasks 5",
    "plan 'm >= 25 + 56/n' --task-cost 50",
    "plan 'm >= (25 + 56/n)/eps^2' --task-cost 50 --budget 1e4",
    "check 'log(1+x) <= x' --where 'x > -1' --explain",
    "check '2^n >= n^2' --where 'n >= 0' --integer n",
    "check 'log(x) <= x'",
    "check --file claims.jsonl",
    "tighten 'x*(1 - x) <= c' --for c",
    "verify proof.json --explain",
    "table thm4 --for n --vary m=1000,1e5 --family finite spaces=10 size=100 eps=0.1 delta=0.05",
    "table thm3 --formulas",
    "plot cor13 --for m --vary n=1,2 d_H=2 eps=0.2 delta=0.05 --points samples.json -o plot.svg",
    "simplify thm4 --family finite spaces=1000 size=50 eps=0.1 delta=0.05",
    "simplify cor13 --order eps,delta,n,d_H",
    "derive thm4 --repaired",
    "audit lem10 --models family.json --samples 0",
    "build starter.toml",
]

# The goals of these claims depend on what one hypothesis alone makes evident.
JOINT_DOMAINS = [("sqrt(x - z) >= 0", ["x >= y", "y >= z"])] + [
    (claim.replace("U", part), where)
    for part, where in [
        ("(x - z)", ["x > y", "y >= z"]),
        ("(x + y - 2)", ["x > z", "y >= 2 - z"]),
        ("(x - w)", ["x >= y", "y > z", "z >= w"]),
        ("(x*y - 1)", ["x > z", "z > 0", "y >= 1/z"]),
        ("(x - y)", ["x > 2*z", "z >= y", "z >= 0"]),
        ("(exp(x) - z)", ["x >= y", "y + 1 > z"]),
    ]
    for claim in [
        *("sqrt(U) >= 0", "1/U > 0", "log(U) <= U - 1", "U + 1/U >= 2", "factorial(U) > 0"),
        *("sqrt(U) <= (1 + U)/2", "U^t > 0", "log(U) + 1/U >= 1"),
    ]
]


def run(command):
    """The exit status of a command, and the JSON that it prints."""
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        status = main([*shlex.split(command), "--json"])
    return status, json.loads(out.getvalue())


def shape(data, path=""):
    """Each key's path, with the type of what it holds: 'rows[].m str'. A null says nothing."""
    if isinstance(data, dict):
        inner = [shape(value, f"{path}.{key}") for key, value in data.items()]
    else:
        inner = [shape(item, f"{path}[]") for item in data] if isinstance(data, list) else []
    kind = "number" if type(data) in (int, float) else type(data).__name__
    return {path, *([] if data is None else [f"{path} {kind}"])}.union(*inner)


def flags(command):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
    options = out.getvalue().partition("\noptions:")[2]
    lines = re.findall(r"^  (-\S.*?)(?:  |$)", options, re.MULTILINE)
    return sorted({flag for line in lines for flag in re.findall(r"(?<!\S)--?[\w-]+", line)})


def arguments(function):
    """Each argument as [name, kind, whether it may be left out]."""
    parameters = inspect.signature(function).parameters.values()
    return [
        [it.name, it.kind.name, it.default is not it.empty or "VAR" in it.kind.name]
        for it in parameters
        if it.name != "self"
    ]


def members(kind):
    return {*dir(kind), *(name for base in kind.__mro__ for name in inspect.get_annotations(base))}


def _interface(documented):
    names, calls, classes = [], {}, {}
    for module in (importlib.import_module(f"boundcalc{suffix}") for suffix in MODULES):
        for name in module.__all__:
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            names.append(full)
            if inspect.isfunction(value) or name in BUILT:
                calls[full] = arguments(value)
            if inspect.isclass(value) and not issubclass(value, Exception):
                shown = (members(value) - members(tuple) - members(mpmath.mpf)) & documented
                classes[full] = sorted(shown)
                methods = (it for it in shown if inspect.isroutine(getattr(value, it, None)))
                own = (it for it in methods if getattr(value, it).__module__[:9] == "boundcalc")
                calls |= {f"{full}.{it}": arguments(getattr(value, it)) for it in sorted(own)}
    errors = {name: getattr(bc.errors, name) for name in bc.errors.__all__}
    return {
        "names": names,
        "arguments": calls,
        "members": classes,
        "returned": {k: sorted(set(dir(make())) & documented) for k, make in RETURNED.items()},
        "errors": {k: [base.__name__ for base in error.__mro__] for k, error in errors.items()},
        "flags": {command: flags(command) for command in run("--help")[1]["commands"]},
        "results": [statement.id for statement in bc.results()],
    }


def _documented(release):
    """The words that the manual sets as code."""
    pages = [release / "README.md", *(release / "docs").glob("*.md")]
    text = "\n".join(page.read_text() for page in pages if page.name != "catalog.md")
    code = re.findall(r"^(?:>>>|\.\.\.) .*|`[^`\n]+`", text, re.MULTILINE)
    return set(re.findall(r"\b[A-Za-z]\w*", " ".join(code)))


def _commands():
    folder = HERE / "files"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in INPUTS.items():
        (folder / name).write_text(text)
    bc.finite.Family([[[1, 0, 0], [0, 0, "1/2"]], [[0, 1, 0]]]).save(folder / "family.json")
    with contextlib.chdir(folder):
        for command in [*WRITERS, *READERS]:
            if command == READERS[0]:
                kept = set(folder.iterdir())
            status, data = run(command)
            answer = {"answer": data["answer"]} if "answer" in data else {}
            yield {"command": command, "status": status, **answer, "keys": sorted(shape(data))}
    for path in set(folder.iterdir()) - kept:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _proofs(release):
    files = [release / "tests" / "cases" / f"{name}.jsonl" for name in ("claims", "more_claims")]
    cases = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    claims = [(it["claim"], it["where"], it["integers"]) for it in cases if it["truth"]]
    for claim in [*((claim, where, []) for claim, where in JOINT_DOMAINS), *claims]:
        if verdict := bc.check(*claim, timeout=1.5):
            yield verdict.certificate


def _write_lines(name, records):
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    (HERE / name).write_text("".join(lines))


if __name__ == "__main__":
    release = Path(bc.__file__).parent.parent
    assert (release / "sim").is_dir(), "put release 52f940d on PYTHONPATH"
    interface = json.dumps(_interface(_documented(release)), indent=1)
    (HERE / "interface.json").write_text(re.sub(r"\n {3,}|\n {2}(?=\])", "", interface) + "\n")
    _write_lines("commands.jsonl", _commands())
    _write_lines("proofs.jsonl", _proofs(release))
