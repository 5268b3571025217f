import numpy as np
import pytest

from boundcalc.errors import FileError, InputError, RangeError
from boundcalc.sim.training import (
    Environment,
    Examples,
    OwnTasks,
    Recipe,
    SymmetricBoolean,
    Teacher,
    surface,
    transfer,
)

QUICK = Recipe(evaluations=150, starts=1)


def ones(inputs):
    return (inputs > 0).sum(axis=1)


def test_symmetric_functions_are_those_of_the_paper():
    environment, rng = SymmetricBoolean(), np.random.default_rng(0)
    tables = set()
    for task in environment.new_tasks([], rng):
        inputs, targets, probabilities = environment.test_set(task)
        table = sorted({*zip(ones(inputs), targets, strict=True)})
        assert [count for count, _ in table] == [1, 2, 3, 4]
        tables.add(tuple(value for _, value in table))
    assert len(tables) == 14
    assert not tables & {(0, 0, 0, 0), (1, 1, 1, 1)}
    # binomial(10, c) inputs have c ones, and each count is drawn a quarter of the time.
    assert len(np.unique(inputs, axis=0)) == 385
    assert np.bincount(ones(inputs)).tolist() == [0, 10, 45, 120, 210]
    assert np.bincount(ones(inputs), probabilities)[1:] == pytest.approx([0.25] * 4)
    drawn = ones(environment.examples(1, 8000, rng).inputs)
    assert np.bincount(drawn)[1:] / 8000 == pytest.approx([0.25] * 4, abs=0.02)
    assert len({*environment.choose(500, rng)}) == 14


def test_a_teachers_tasks_share_its_features():
    teacher = Teacher(d=5, l=3, k=2)
    outputs = np.array([teacher.test_set(task).targets for task in range(8)])
    sums = np.arctanh(2 * outputs - 1)
    assert np.linalg.matrix_rank(sums, tol=1e-6) == 2
    assert outputs.std(axis=1).min() > 0.2
    assert not np.allclose(outputs[0], Teacher(d=5, l=3, k=2, seed=1).test_set(0).targets)


def test_sharing_helps_on_a_teacher():
    errors = surface(Teacher(), n=[1, 12], m=11, seeds=4, recipe=QUICK).errors
    assert errors[12, 11] < errors[1, 11] / 3


def own_tasks(scale=1.0, **options):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(4, 40, 2))
    pairs = {f"t{i}": (scale * (x + 7), np.sign(x[:, 0]) * (-1) ** i) for i, x in enumerate(inputs)}
    return OwnTasks(pairs, **options)


def test_held_out_rows_are_never_trained_on():
    tasks = own_tasks()
    training, test = tasks.examples(2, 30, np.random.default_rng(1)), tasks.test_set(2)
    assert len(test.targets) == 10
    assert len(np.unique(np.vstack([training.inputs, test.inputs]), axis=0)) == 40
    assert {*training.targets} == {0, 1}


def test_the_units_of_inputs_do_not_matter():
    assert own_tasks(1e6).test_set(0).inputs == pytest.approx(own_tasks().test_set(0).inputs)


def test_own_tasks_give_a_surface_and_transfer_on_a_grid_that_fits_them():
    result = surface(own_tasks(), seeds=1, goal=0.05, recipe=QUICK)
    assert max(result.errors) == (4, 30)
    assert result.errors[4, 30] < 0.05 < result.errors[4, 1]
    assert "targets -1 to 1 scaled to [0, 1]" in str(result)
    moved = transfer(own_tasks(), new_m=5, seeds=1, recipe=QUICK)
    assert [(run.n, run.new_tasks, run.unseen) for run in moved.runs[1:]] == [
        (1, 3, 3),
        (2, 2, 2),
        (3, 1, 1),
    ]


def test_a_grid_larger_than_the_data_is_refused():
    with pytest.raises(RangeError, match="n must be at most 4"):
        surface(own_tasks(), n=5)
    with pytest.raises(RangeError, match="m must be at most 30"):
        surface(own_tasks(), m=[1, 31])
    with pytest.raises(RangeError, match="leave a new task"):
        transfer(own_tasks(), n=4)


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ({"a": ([1], [0])}, "task a: it has one row"),
        ([([1, 2], [3, 3])], "every target is 3"),
        ([([1, 2], [0, 1]), ([1, None], [0, 1])], "task 2: inputs hold a missing"),
        ([], "no tasks"),
    ],
)
def test_unusable_tasks_are_named(tasks, message):
    with pytest.raises(InputError, match=message):
        OwnTasks(tasks)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("task,u,v,score\na,1,2,0\na,3,5,1\nb,4,0.5,1\nb,2,2,0\n", {}),
        ("y;u;task;v\n0;1;a;2\n1;4;b;0,5\n1;3;a;5\n0;2;b;2\n", {}),
        ("z,u,v,id\n0,1,2,7\n1,3,5,7\n1,4,0.5,8\n0,2,2,8\n", {"task": "id", "target": "Z"}),
    ],
)
def test_a_csv_file_gives_what_its_arrays_give(text, options, tmp_path):
    (tmp_path / "tasks.csv").write_text(text)
    arrays = OwnTasks([([[1, 2], [3, 5]], [0, 1]), ([[4, 0.5], [2, 2]], [1, 0])])
    read = OwnTasks.from_csv(tmp_path / "tasks.csv", **options)
    assert read.describe()["data"] == arrays.describe()["data"]


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("task,y\na,1\na,0\n", None, "at least one input column"),
        ("task,y,label\na,1,0\na,0,1\n", None, "may be y or label"),
        ("task,x,score\na,1,0\na,0,1\n", "scor", "Did you mean score"),
        ("task,x,y\na,1e999,0\na,0,1\n", None, "huge number"),
    ],
)
def test_a_csv_file_without_a_clear_target_is_refused(text, target, message, tmp_path):
    (tmp_path / "tasks.csv").write_text(text)
    with pytest.raises(FileError, match=message):
        OwnTasks.from_csv(tmp_path / "tasks.csv", target=target)


class Coins(Environment):
    """Targets are fair coins, and there is one input."""

    def describe(self):
        return {"name": "coins"}

    def choose(self, n, rng):
        return range(n)

    def examples(self, task, m, rng):
        return Examples(np.zeros((m, 1)), np.arange(m) % 2.0)

    def test_set(self, task):
        return self.examples(task, 2, None)


def test_a_users_environment_whose_runs_all_fail_has_them_all_counted():
    result = surface(Coins(), n=[1, 2], m=[2, 4], seeds=3, recipe=QUICK)
    assert (result.unfitted, len(result.runs)) == (12, 12)
    assert [*result.errors.values()] == pytest.approx([0.25] * 4, abs=1e-4)
    assert [row.unreached for row in result.rows] == [3, 3]
    assert result.fit is None
    assert "more than 4 at n = 1" in str(result)
    assert "12 of 12 runs failed to fit" in str(result)
