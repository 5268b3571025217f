"""Each data set is built so that the right answer is known beforehand."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundcalc.errors import InputError
from boundcalc.sim.training import Examples, OwnTasks, Recipe, compare, surface, train, transfer
from boundcalc.sim.training._data import Data
from boundcalc.sim.training._examples import pack
from boundcalc.sim.training._loss import BatchLoss, split
from boundcalc.sim.training._network import through
from boundcalc.sim.training._statistics import mean

QUICK = Recipe(evaluations=100, starts=1)
FAST = {"recipe": QUICK, "decay": 0.01, "seeds": 5}


def tasks_of(label, sizes, d=8):
    """`label` takes the inputs and each row's task."""
    task = np.repeat(range(len(sizes)), sizes)
    x = np.random.default_rng(0).normal(size=(len(task), d))
    return pd.DataFrame(x).add_prefix("x").assign(task=task, y=label(x, task))


def test_sharing_helps_where_tasks_use_one_feature_with_opposite_signs():
    result = compare(tasks_of(lambda x, task: x.sum(1) * (-1) ** task > 0, [16] * 30), **FAST)
    shared, separate, pooled, constant = (it.error.value for it in result.scores.values())
    assert result.verdict == "helps"
    assert shared < 0.12 < 0.2 < separate < 0.4 < min(pooled, constant)
    assert "beats the separate, pooled and constant models" in str(result)


def test_sharing_hurts_where_each_task_needs_a_feature_of_its_own():
    data = tasks_of(lambda x, task: x[range(len(x)), task] > 0, [120] * 8)
    narrow = FAST | {"recipe": Recipe(l=1, k=1, evaluations=100, starts=1)}
    assert compare(data, **narrow).verdict == "hurts"


def test_nothing_is_claimed_on_noise_and_decay_keeps_the_models_near_the_constant():
    data = tasks_of(lambda x, _: np.random.default_rng(1).random(len(x)), [40] * 6, d=3)
    result = compare(data, recipe=QUICK, seeds=3, decay=[0.0001, 3])
    assert result.verdict == "unclear"
    for score in result.rows:
        assert score.error.value == pytest.approx(1 / 12, rel=0.25)
        assert score.decay in (3, None)


def test_the_tasks_weigh_the_same_and_one_row_is_trained_on_but_not_scored():
    data = tasks_of(lambda x, task: np.where(task == 1, np.arange(len(x)) / 99, 0.5), [90, 2, 1])
    result = compare(data, **FAST)
    # The second task's constant is one of its two targets, which lie 1/99 apart.
    assert result.scores["constant"].error.value == pytest.approx((0 + 99**-2) / 2)
    assert [*result.tasks] == ["0", "1"]
    assert "1 of the tasks, first 2" in str(result)


def test_related_rows_leak_unless_they_are_grouped():
    coins = tasks_of(lambda x, _: np.random.default_rng(1).random(len(x)) < 0.5, [16] * 4)
    copies = coins.rename_axis("patient").reset_index().loc[np.repeat(coins.index, 5)]
    leaky = compare(copies.drop(columns="patient"), **FAST).scores["separate"].error.value
    sound = compare(copies, group_column="patient", **FAST).scores["separate"].error.value
    assert leaky < 0.05 < 0.35 < sound


def test_a_group_is_held_out_from_all_its_tasks():
    rng = np.random.default_rng(0)
    groups, tasks = rng.integers(40, size=300), np.split(np.arange(300), [4, 20, 100])
    data = Data(np.zeros((300, 1)), np.zeros(300), {}, groups)
    for _ in range(20):
        training, testing = data.divide(tasks, 0.25, rng)
        seen, held = np.concatenate(training), np.concatenate(testing)
        assert sorted([*seen, *held]) == [*range(300)]
        assert not {*groups[seen]} & {*groups[held]}
        assert all(map(len, training + testing))
        assert 55 < len(held) < 105


def test_intervals_over_divisions_cover_only_with_the_correction():
    """The mean of 30 standard normal draws has squared error 1 + 1/30 on a new one."""
    rng, covered = np.random.default_rng(0), {1 / 3: 0, 0: 0}
    for _ in range(400):
        rows = rng.permuted(np.tile(rng.normal(size=40), (10, 1)), axis=1)
        errors = ((rows[:, 30:] - rows[:, :30].mean(axis=1, keepdims=True)) ** 2).mean(axis=1)
        for overlap in covered:
            _, low, high = mean(errors.tolist(), overlap=overlap)
            covered[overlap] += (low <= 1 + 1 / 30 <= high) / 400
    assert covered[0] < 0.8 < 0.92 < covered[1 / 3]


@pytest.mark.parametrize("labels", [[0, 1, 2], [7, 3, 5], ["cat", "dog", "fox"]])
def test_class_labels_get_zero_one_error_in_any_order(labels):
    data = tasks_of(lambda x, _: np.array(labels)[np.arange(len(x)) % 3], [24] * 3, d=1)
    data["x0"] = np.arange(72) % 3
    result = surface(OwnTasks.from_csv(data), n=2, m=[1, 18], seeds=2, recipe=QUICK)
    assert result.errors[2, 18] == 0
    # Two tasks hold out six rows each.
    assert result.runs[0].true_error * 12 == pytest.approx(round(result.runs[0].true_error * 12))
    assert result.errors[2, 1] > 0.3
    assert "0-1 error on 3 classes" in str(result)
    assert result.theory[2].examples is None
    moved = transfer(OwnTasks.from_csv(data), n=2, m=18, new_m=18, seeds=1, recipe=QUICK)
    assert moved.curves[2, 18][18].error.value == 0


def test_the_loss_can_be_named():
    def classes(targets, **options):
        return OwnTasks([(range(6), targets * 2)], **options).describe().get("classes")

    assert classes([0, 1, 2]) == 3
    assert classes([0, 1, 2], loss="squared") is None
    assert classes([0, 1, 1]) is None
    assert classes([0, 1, 1], loss="zero-one") == 2


def test_a_small_task_does_not_cap_the_others():
    tasks = OwnTasks.from_csv(tasks_of(lambda x, _: x[:, 0] > 0, [4, 80], d=1))
    rng = np.random.default_rng(0)
    assert tasks.grid()[1][-1] == 60
    assert [len(tasks.examples(task, 60, rng).targets) for task in (0, 1)] == [3, 60]
    assert "3 to 60 training rows" in str(surface(tasks, n=2, m=60, seeds=1, recipe=QUICK))


@pytest.mark.parametrize("sizes", [(3, 5, 4), (450, 400, 420), (2, 900, 7, 30, 5)])
@pytest.mark.parametrize("classes", [1, 3])
def test_every_layout_gives_the_plain_loss_and_its_slope(sizes, classes):
    rng = np.random.default_rng(0)
    inputs = [rng.normal(size=(m, 2)).astype(np.float32) for m in sizes]
    tasks = [Examples(x, rng.random((len(x), classes))) for x in inputs]
    packed = pack(tasks)
    loss = BatchLoss([packed], (3, 2), 0, np.float64)

    def plain(weights):
        *shared, heads = split(weights, loss.shapes)
        pairs = zip(np.split(heads, len(sizes)), tasks, strict=True)
        return np.mean(
            [np.mean(((1 + through([*shared, h], x)) / 2 - y) ** 2) for h, (x, y, _) in pairs]
        )

    weights, step = rng.normal(size=(2, loss.size))
    (value,), (gradient,) = loss(weights[None])
    assert value == pytest.approx(plain(weights))
    slope = (plain(weights + 1e-6 * step) - plain(weights - 1e-6 * step)) / 2e-6
    assert gradient @ step == pytest.approx(slope, rel=1e-5)
    assert packed.inputs[:, 0].size <= max(2 * sum(sizes), 32)


def test_a_network_takes_classes_as_rows():
    task = Examples(np.arange(3.0)[:, None], np.eye(3))
    assert train([task]).error([task]) == 0


def test_a_version_1_checkpoint_on_a_file_is_resumed(tmp_path):
    stored = Path(__file__).parent / "stored_training"
    path = shutil.copy(stored / "own-checkpoint-v1.json", tmp_path)
    tasks = OwnTasks.from_csv(stored / "own.csv")
    result = surface(tasks, n=[1, 2], m=[2, 5], seeds=1, checkpoint=path)
    assert [*map(list, result.runs)] == json.loads(Path(path).read_text())["runs"]["values"]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"task": 1}, {}, "at least two tasks"),
        ({"g": [0, 0, 0, 1, 1, 1]}, {"group_column": "g"}, "no task has two groups"),
        ({}, {"group_column": "task", "task_column": "task"}, "task has another role"),
        ({"name": [*"abcdef"]}, {}, "name holds 6 different texts"),
        ({"y": ["a", "b", None, "a", "b", "a"]}, {}, "row 2 has no value in y"),
        ({"y": [f"${i}.50" for i in range(6)]}, {}, "y holds text that seldom repeats"),
        ({"x0": 1e200}, {}, "row 0, x0: it holds a huge number"),
        ({}, {"loss": "hinge"}, "loss must be zero-one or squared"),
        ({}, {"seeds": 1}, "seeds must be a whole number from 2"),
    ],
)
def test_what_cannot_be_compared_is_refused(change, options, message):
    with pytest.raises(InputError, match=message):
        compare(tasks_of(lambda x, _: x[:, 0], [3, 3]).assign(**change), **options)


def test_the_units_of_an_input_do_not_matter():
    data = tasks_of(lambda x, _: x[:, 0] > 0, [12, 12], d=1)
    plain, tiny = (compare(data.assign(x0=data.x0 * it), **FAST) for it in (1, 2.0**-700))
    assert plain.rows == tiny.rows


def test_columns_are_read_as_the_result_says():
    data = pd.DataFrame(
        {"task": [*"aaa", *["NA"] * 3], "note": range(6), "w": ["1 kg", "2 kg"] * 3}
    )
    about = compare(data, task_column=1, target_column=2, **FAST).settings["environment"]
    assert about["target"] == "note"
    assert about["notes"] == [
        "Inputs: w (as text). Tasks: task.",
        "'NA' in row 3 was read as a task's name.",
    ]


@pytest.mark.parametrize(
    ("options", "inputs"),
    [
        ({}, "x0"),
        ({"group_column": "index"}, "x0"),
        ({"input_columns": "x0,row_id"}, "x0 and row_id"),
    ],
)
def test_row_numbers_are_used_only_if_named(options, inputs):
    data = tasks_of(lambda x, _: x[:, 0], [3, 3], d=1).assign(row_id=range(6))
    about = compare(data.reset_index(), **options, **FAST).settings["environment"]
    assert about["notes"][0] == f"Inputs: {inputs}. Tasks: task."


def test_the_command_reads_text_inputs_and_writes_every_format(cli, tmp_path, pdflatex):
    data = tasks_of(lambda x, _: np.where(x[:, 0] > 0, "up", "down"), [12, 20], d=1)
    data = data.assign(x0=np.where(data.x0 > 0, "hot", "cold"), id=range(32), who=[*range(16)] * 2)
    data.to_csv(tmp_path / "d.csv", sep=";")
    command = f"sim compare {tmp_path}/d.csv --input-columns x0 --group-column who --seeds 2 "
    command += f"evaluations=50 decay=0.01 --plot {tmp_path}/p.png -o {tmp_path}/t.tex --json"
    found = cli(command + " m=1,50").json
    errors = {row["model"]: row["error"] for row in found["rows"] if row["m"] == 50}
    assert errors["shared"] == errors["pooled"] == 0 < errors["constant"]
    options = {"input_columns": "x0", "group_column": "who", "decay": 0.01, "seeds": 2, "m": 50}
    result = compare(data, recipe=Recipe(evaluations=50, starts=1), **options)
    assert result.to_json()["tasks"] == found["tasks"]
    assert [it.get_text() for it in result.plot().axes[0].get_xticklabels()] == [*errors]
    assert "pooled" in (tmp_path / "t.tex").read_text()
    pdflatex(result.to_latex(standalone=True))
