import json
import socket
import sys

import pytest
import threadpoolctl

from boundcalc import _processes
from boundcalc.errors import FileError, InputError
from boundcalc.sim.training import OwnTasks, Recipe, _store, _study, surface, transfer

QUICK = Recipe(evaluations=30, starts=1)
GRID = {"n": [1, 2, 5], "m": [6, 31], "seeds": 2, "recipe": QUICK}


@pytest.fixture(scope="module")
def whole():
    return surface(**GRID)


def stop_after(runs):
    def progress(done, total):
        if done >= runs:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(
    ("experiment", "more", "kept", "total"), [(surface, {}, 8, 12), (transfer, {"new_m": 3}, 6, 14)]
)
def test_an_interrupted_run_resumes_and_repeats_nothing(
    experiment, more, kept, total, tmp_path, monkeypatch
):
    path, reports, trained = tmp_path / "run.json", [], []
    uninterrupted = experiment(**GRID, **more)
    with pytest.raises(KeyboardInterrupt):
        experiment(**GRID, **more, checkpoint=path, progress=stop_after(5))
    assert len(json.loads(path.read_text())["runs"]["values"]) == kept

    def counted(work, todo, *where):
        todo = [*todo]
        trained.extend(trial for job in todo for trial in job)
        return _processes.results(work, todo, *where)

    monkeypatch.setattr(_store, "results", counted)
    resumed = experiment(**GRID, **more, checkpoint=path, progress=lambda *it: reports.append(it))
    assert resumed.to_json() == uninterrupted.to_json()
    assert (reports[0], reports[-1]) == ((kept, total), (total, total))
    assert experiment(**GRID, **more, checkpoint=path).runs == resumed.runs
    assert len(trained) == total - kept


@pytest.fixture
def checkpoint(tmp_path):
    surface(**GRID, checkpoint=tmp_path / "run.json")
    return tmp_path / "run.json"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeds": 3}, "seeds = 2, not 3"),
        ({"seed": 1}, "seed = 0, not 1"),
        ({"m": 6}, r"m = \[6, 31\], not \[6\]"),
        ({"control": "unshared"}, "control = None, not unshared"),
        ({"recipe": Recipe(evaluations=30, starts=1, decay=0)}, "decay = 0.003, not 0"),
    ],
)
def test_other_settings_are_refused_and_the_file_is_kept(change, message, checkpoint):
    before = checkpoint.read_bytes()
    with pytest.raises(FileError, match=message):
        surface(**GRID | change, checkpoint=checkpoint)
    assert checkpoint.read_bytes() == before


def test_other_data_and_other_experiments_are_refused(checkpoint, tmp_path):
    with pytest.raises(FileError, match="checkpoint of a surface experiment"):
        transfer(**GRID, checkpoint=checkpoint)
    tasks, edited = (OwnTasks([([1, 2, last], [0, 1, 0])]) for last in (3, 4))
    with pytest.raises(FileError, match="environment = symmetric Boolean functions, not 1 given"):
        surface(tasks, checkpoint=checkpoint)
    surface(tasks, recipe=QUICK, checkpoint=tmp_path / "own.json")
    with pytest.raises(FileError, match="the environment's data"):
        surface(edited, recipe=QUICK, checkpoint=tmp_path / "own.json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "Upgrade boundcalc"),
        ('"version": 1', '"version": "1"', "no valid format version"),
        ("]}}", "", "not whole JSON"),
        ("boundcalc.checkpoint", "notes", "not a boundcalc.checkpoint"),
        ("[1, 6, 0, ", "[1, 7, 0, ", "damaged"),
        ("[1, 6, 0, ", "[1, 6, 0, -", "damaged"),
        ("false", "null", "damaged"),
    ],
)
def test_a_file_that_is_not_a_sound_checkpoint_is_never_overwritten(old, new, message, checkpoint):
    text = checkpoint.read_text().replace(old, new)
    checkpoint.write_text(text)
    with pytest.raises(FileError, match=message):
        surface(**GRID, checkpoint=checkpoint)
    assert checkpoint.read_text() == text


def test_numbers_do_not_depend_on_the_jobs_or_the_rest_of_the_grid(whole, monkeypatch):
    monkeypatch.setattr(_study, "_RUNS_PER_JOB", 1)
    assert surface(**GRID).runs == whole.runs
    assert surface(n=5, m=31, seeds=1, seed=1, recipe=QUICK).runs == whole.runs[-1:]


def test_a_job_is_no_larger_with_more_seeds():
    def largest_job(seeds):
        settings = {"n": [21], "m": [1, 171], "seeds": seeds, "seed": 0, "goal": 0.01}
        study = _study.Study(environment={"name": ""}, d=10, recipe=QUICK, **settings)
        return max(map(len, study.jobs(study.trials())))

    assert largest_job(1000) == largest_job(100) < 100


def test_joblib_gives_the_same_numbers(whole):
    assert surface(**GRID, jobs=2).runs == whole.runs


def thread_counter():
    """A function that is sent whole to a worker, which cannot import this file."""

    def most_threads(job):
        pools = threadpoolctl.threadpool_info()
        return max((it["num_threads"] for it in pools if it["user_api"] == "blas"), default=1)

    return most_threads


def test_work_in_this_process_has_one_blas_thread_as_on_a_worker():
    with threadpoolctl.threadpool_limits(2):
        assert [*_processes.results(thread_counter(), [0], 1, None)] == [1]


@pytest.fixture
def cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    # As on a worker without a nanny, BLAS starts with several threads.
    nanny = pytest.importorskip("dask.config").config["distributed"]["nanny"]
    monkeypatch.setitem(nanny, "pre-spawn-environ", {})
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        # Without an address here the scheduler's status server takes port 8787.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        **options,
    ) as cluster:
        yield cluster


def test_a_dask_cluster_gives_the_same_numbers(whole, cluster, tmp_path, monkeypatch):
    where = {"scheduler": cluster.scheduler_address, "checkpoint": tmp_path / "run.json"}
    with pytest.raises(KeyboardInterrupt):
        surface(**GRID, **where, progress=stop_after(1))
    assert surface(**GRID, **where).runs == whole.runs
    assert cluster.scheduler.n_tasks >= 3

    assert {*_processes.results(thread_counter(), range(4), 1, cluster.scheduler_address)} == {1}
    with pytest.raises(InputError, match=r"failed \(ValueError"):
        [*_processes.results(int, ["one"], 1, cluster.scheduler_address)]
    cluster.scale(0)
    cluster.sync(cluster._correct_state)
    monkeypatch.setattr(_processes, "WORKER_SECONDS", 0.1)
    with pytest.raises(InputError, match="no workers"):
        surface(**GRID, scheduler=cluster.scheduler_address)


def test_an_unreachable_scheduler_is_reported(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(_processes, "CONNECT_SECONDS", 0.2)
    # Bound but not listening: the port is ours, and refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            surface(**GRID, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="pip install distributed"):
            surface(**GRID, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
