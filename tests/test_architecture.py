"""The rules of docs/architecture.md, read off the source."""

import ast
import graphlib
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    *("__init__", "errors", "_words", "_values", "_files", "_stored", "_progress", "_processes"),
    *("_tabular", "_formula", "_document", "_numeric", "_kernel", "_prove", "_model", "_solve"),
    *(
        "_report",
        "_certify",
        "_derive",
        "finite",
        "_plan",
        "_audit",
        "theorems",
        "sim",
        "_api",
        "steps",
    ),
    *("_project", "_paper", "_cli", "__main__"),
]
PUBLIC = ["", ".errors", ".steps", ".finite", ".theorems", ".sim", ".sim.training"]


def sources():
    """Each source file, with its layer and its syntax tree."""
    for path in sorted((ROOT / "boundcalc").rglob("*.py")):
        layer = path.relative_to(ROOT).parts[1].removesuffix(".py")
        yield path, layer, ast.parse(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def trees():
    return list(sources())


def imported_layers(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            modules = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for top, *rest in (module.split(".") for module in modules):
            if top == "boundcalc" and rest != ["__version__"]:
                # The lazy top level offers every public call, so it ranks with the command line.
                yield rest[0] if rest and rest[0] in LAYERS else "_cli"


def test_imports_run_one_way(trees):
    upward = [
        f"{path.relative_to(ROOT)} imports {imported}"
        for path, layer, tree in trees
        for imported in imported_layers(tree)
        if LAYERS.index(imported) > LAYERS.index(layer)
    ]
    assert len(trees) > 100
    assert upward == []


@pytest.fixture(scope="module")
def graph(trees):
    """What each module imports, anywhere in its file: modules of ours, and other packages."""
    names = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): tree
        for path, _, tree in trees
    }

    def imports(tree):
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                yield from (name if name in names else node.module for name in inner)

    return {name: set(imports(tree)) for name, tree in names.items()}


def test_no_imports_run_in_a_circle(graph):
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(graph)


def test_the_kernel_needs_neither_sympy_nor_the_search(graph):
    kernel = [name for name in graph if name.startswith("boundcalc._kernel")]
    direct = {imported for name in kernel for imported in graph[name]}
    assert len(kernel) > 5
    assert not {name for name in direct if name.startswith(("sympy", "boundcalc._prove"))}
    program = f"import sys, {', '.join(kernel)}; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, cwd=ROOT)
    loaded = run.stdout.split()
    assert "flint" in loaded, run.stderr
    assert not {"sympy", "scipy", "boundcalc._prove"} & set(loaded)


def test_nothing_runs_text_as_code(trees):
    runners = {"eval", "exec", "sympify", "parse_expr", "parse_latex", "lambdify"}
    calls = [
        f"{path.name}:{node.lineno}"
        for path, _, tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", None)) in runners
    ]
    assert calls == []


def test_the_public_names_are_those_on_record():
    """A name may be added to the record, but never taken from it."""
    modules = [importlib.import_module(f"boundcalc{suffix}") for suffix in PUBLIC]
    found = [f"{m.__name__}.{name}" for m in modules for name in m.__all__ if hasattr(m, name)]
    assert sorted(found) == sorted((ROOT / "tests" / "public_names.txt").read_text().split())
