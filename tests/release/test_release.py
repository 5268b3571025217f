"""Release 52f940d, as record.py took it down: its programs must run, and its files must open.

The recorded files are never edited or written anew.
"""

import json
import pkgutil
import re
import shutil

import pytest

import boundcalc as bc
from boundcalc import finite, sim
from boundcalc.sim import training

from .record import HERE, RETURNED, SURFACE, TRANSFER, arguments, flags, members, run, shape

FILES = HERE / "files"
INTERFACE = json.loads((HERE / "interface.json").read_text())
# The record takes every member whose name the manual sets as code. List here any that it
# shows only in another sense, by class.
NEVER_SHOWN = {}


def lines(name):
    return [json.loads(line) for line in (HERE / name).read_text().splitlines()]


def upgraded(command):
    """With the changelog's step for a value that was held while its own argument moved."""
    if command.startswith(("table cor13", "plot cor13")):
        return re.sub(r"d_H=\d+", r"\g<0>+0*n", command)
    return command


def stored(name):
    return json.loads((FILES / name).read_text())


@pytest.fixture
def among_files(tmp_path, monkeypatch):
    shutil.copytree(FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_names_remain():
    for name in INTERFACE["names"]:
        module, _, last = name.rpartition(".")
        assert last in pkgutil.resolve_name(module).__all__
        assert pkgutil.resolve_name(name) is not None
    assert set(INTERFACE["results"]) <= {statement.id for statement in bc.results()}


@pytest.mark.parametrize("name", INTERFACE["arguments"])
def test_old_calls_fit(name):
    before, now = INTERFACE["arguments"][name], arguments(pkgutil.resolve_name(name))

    def places(parameters):
        return [it if kind != "POSITIONAL_ONLY" else "" for it, kind, _ in parameters
                if kind.startswith("POSITIONAL")]  # fmt: skip

    def keywords(parameters, *, needed=False):
        return {
            kind if "VAR" in kind else it
            for it, kind, optional in parameters
            if kind != "POSITIONAL_ONLY" and not (needed and optional)
        }

    assert len(places(now)) >= len(places(before))
    assert all(old in ("", new) for old, new in zip(places(before), places(now), strict=False))
    assert keywords(before) <= keywords(now)
    assert sum(not optional for *_, optional in now) <= sum(not it for *_, it in before)
    assert keywords(now, needed=True) & keywords(before) <= keywords(before, needed=True)


@pytest.mark.parametrize("name", INTERFACE["members"])
def test_documented_members_remain(name):
    shown = set(INTERFACE["members"][name]) - NEVER_SHOWN.get(name, set())
    assert shown - members(pkgutil.resolve_name(name)) == set()


@pytest.mark.parametrize("name", RETURNED)
def test_documented_members_of_results_remain(name):
    assert set(INTERFACE["returned"][name]) - set(dir(RETURNED[name]())) == set()


def test_errors_are_caught_as_before():
    for name, bases in INTERFACE["errors"].items():
        assert set(bases) <= {base.__name__ for base in getattr(bc.errors, name).__mro__}


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_flags_remain(command):
    assert set(INTERFACE["flags"][command]) - set(flags(command)) == set()


@pytest.mark.usefixtures("among_files")
@pytest.mark.parametrize("record", lines("commands.jsonl"), ids=lambda it: it["command"][:50])
def test_commands_keep_their_status_keys_and_answers(record, tmp_path):
    if record["command"].startswith("init"):
        (tmp_path / "starter.toml").unlink()
    status, data = run(upgraded(record["command"]))
    assert status == record["status"], data
    # A plan says why a figure is missing only for as long as it is.
    found = tuple(f".why_null.{name}" for name in data if data[name] is not None)
    assert {key for key in record["keys"] if not key.startswith(found)} - shape(data) == set()
    assert data.get("answer") == record.get("answer", data.get("answer"))


@pytest.mark.parametrize("part", range(8))
def test_proofs_replay(part):
    proofs = lines("proofs.jsonl")[part::8]
    assert len(proofs) > 40
    for proof in proofs:
        verdict = bc.verify(proof)
        assert (verdict.verdict, verdict.claim) == ("proved", proof["claim"])


def test_a_finite_family_opens_whole():
    spaces = finite.Family.load(FILES / "family.json").to_json()["spaces"]
    assert spaces == stored("family.json")["spaces"]


def test_points_open():
    rows = (FILES / "points.csv").read_text().splitlines()[1:]
    assert sum(map(len, sim.read_points(FILES / "points.csv"))) == len(rows)


@pytest.mark.parametrize("name", ["samples.json", "majority.json", "surface.json"])
def test_measured_sizes_plot(name):
    plot = bc.plot("m >= 100/n", "m", vary="n=1..3", points=FILES / name)
    assert list(plot.curves[-1].y) == [float(row["m"]) for row in stored(name)["rows"]]


@pytest.mark.parametrize("name", ["surface.json", "transfer.json"])
def test_training_results_open_whole(name):
    opened = training.load(FILES / name).to_json()
    assert opened["runs"]["values"] == stored(name)["runs"]["values"]
    assert opened["settings"].items() >= stored(name)["settings"].items()
    assert shape(stored(name)) <= shape(opened)


@pytest.mark.usefixtures("among_files")
@pytest.mark.parametrize("command", [SURFACE, TRANSFER])
def test_a_checkpoint_is_resumed_and_not_run_again(command, tmp_path):
    path = tmp_path / f"{command.split()[1]}-checkpoint.json"
    checkpoint = json.loads(path.read_text())
    # A figure that no run would give shows that this run came from the file.
    first = checkpoint["runs"]["values"][0]
    first[next(i for i, cell in enumerate(first) if isinstance(cell, float))] = 0.123456
    path.write_text(json.dumps(checkpoint))
    status, data = run(f"{command} --checkpoint {path.name}")
    assert status == 0, data
    assert sorted(data["runs"]["values"]) == sorted(checkpoint["runs"]["values"])
