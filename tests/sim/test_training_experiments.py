import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from boundcalc.errors import FileError
from boundcalc.sim.training import (
    Network,
    Recipe,
    Surface,
    SymmetricBoolean,
    load,
    surface,
    transfer,
)
from boundcalc.sim.training._runs import SurfaceRun, representation_error
from boundcalc.sim.training._statistics import ratio, student_quantile
from boundcalc.sim.training._study import Study, Trial

STORED = Path(__file__).parent / "stored_training"


def test_examples_per_task_fall_from_about_79_to_about_26():
    # A separate implementation of the recipe found 79 and 26 over 30 seeds. The margins are three
    # standard errors. Every run at n = 21 succeeds well before m = 71, so that row stops there.
    (alone,) = surface(n=1).rows
    (many,) = surface(n=21, m=range(1, 72, 10)).rows
    assert alone.m_star.value == pytest.approx(79, abs=13)
    assert many.m_star.value == pytest.approx(26, abs=5)
    assert alone.unreached == many.unreached == 0


def test_the_gain_needs_both_related_tasks_and_sharing():
    def error(control):
        recipe = Recipe(evaluations=400, starts=2)
        return surface(n=9, m=51, seeds=3, control=control, recipe=recipe).errors[9, 51]

    assert error(None) < 0.01
    assert min(error("unshared"), error("unrelated")) > 0.05


def test_one_task_alone_is_no_harder_under_a_control():
    cell = {"n": 1, "m": 151, "seeds": 12}
    assert surface(**cell, control="unshared").runs == surface(**cell).runs
    assert sum(run.true_error < 0.01 for run in surface(**cell, control="unrelated").runs) >= 6


def made_up(needed, B=20.0):
    """A surface on m = 10, 20, ..., 60 whose seeds succeed from the given m on."""
    ms, seeds = range(10, 61, 10), len(next(iter(needed.values())))
    settings = {"n": [*needed], "m": ms, "seeds": seeds, "seed": 0, "goal": 0.01}
    runs = [
        SurfaceRun(n, m, seed, 0.01 if m < least else 0.009, 0.0, m != 10, 1, 1.0)
        for n, row in needed.items()
        for m in ms
        for seed, least in enumerate(row)
    ]
    return Surface(Study.of(SymmetricBoolean(), None, **settings), tuple(runs), 0.01, 0.05, B)


def test_intervals_and_fit_agree_with_scipy():
    needed = {1: [60, 50, 60, 40], 2: [30, 40, 40, 30], 10: [20, 20, 10, 30]}
    result = made_up(needed)
    assert result.m_star == {1: 52.5, 2: 35, 10: 20}
    for row in result.rows:
        interval = stats.ttest_1samp(needed[row.n], 0).confidence_interval()
        assert row.m_star[1:] == pytest.approx(interval)
    line = stats.linregress([1, 1 / 2, 1 / 10], [52.5, 35, 20])
    assert (result.fit.a.value, result.fit.b.value) == pytest.approx((line.intercept, line.slope))
    assert [row.gain.value for row in result.rows] == [1, 1.5, 2.625]
    assert (result.unfitted, result.rows[0].unfitted) == (12, 4)
    for freedom in (1, 9, 999):
        assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom))


def test_the_gains_interval_covers_the_true_ratio_95_times_in_100():
    rng = np.random.default_rng(0)
    gains = [
        ratio(rng.normal(78, 13, 10).tolist(), rng.normal(26, 5, 10).tolist()) for _ in range(1500)
    ]
    assert np.mean([gain.low <= 3 <= gain.high for gain in gains]) == pytest.approx(0.95, abs=0.02)


def test_a_row_that_never_succeeds_gives_bounds_and_not_values():
    result = made_up({1: [40, 40], 5: [60, 99]})
    assert (result.m_star[5], result.rows[1].unreached) == (65, 1)
    # The second seed may need no more than 61, so the mean is known only to exceed 60.
    assert "more than 60 at n = 5" in str(result)
    assert ">60.0" in str(result)
    assert "<0.67" in str(result)
    assert "the fit is rough" in str(result)


def test_seeds_that_agree_give_no_interval():
    result = made_up({1: [40, 40], 5: [20, 30]})
    assert result.rows[0].m_star == (40, None, None)
    assert "no interval" in str(result)


def test_bounds_are_theorem_4_and_the_1996_gain():
    # By hand from (28) and (41), for 10-6-4: 94 shared weights, and 5 for each task.
    kappa = 4 * math.e * 2 * (20 / 4 * 4) * (1 + 20 / 4 * 6)
    for n, theory in made_up({1: [10], 21: [10]}).theory.items():
        log_capacity = 2 * (5 * n + 94) * math.log(kappa / (0.01 / 16))
        assert theory.examples == math.ceil(64e4 / n * (math.log(4 / 0.05) + log_capacity))
        assert theory.gain == pytest.approx(99 / (5 + 94 / n))
    assert made_up({2: [10], 4: [10]}).theory[4].gain == pytest.approx((5 + 47) / (5 + 23.5))


def test_b_is_the_largest_trained_weight_unless_given():
    cell = {"n": 2, "m": [5, 20], "seeds": 2, "recipe": Recipe(evaluations=40, starts=1)}
    result = surface(**cell)
    assert max(run.largest_weight for run in result.runs) == result.B
    assert surface(**cell, B=1000).theory[2].examples > result.theory[2].examples


def test_constant_features_have_the_error_of_guessing_the_mean():
    blind = Network((np.zeros((6, 11)), np.zeros((4, 7)), np.zeros((1, 5))), 0, 1, Recipe())
    error = representation_error(SymmetricBoolean(), blind, range(1, 15), Trial(1, 1, 0))
    # The variance of a task is 3/16 for the eight with one or three true counts, else 1/4.
    assert error == pytest.approx((8 * 3 / 16 + 6 / 4) / 14, abs=1e-5)


@pytest.fixture(scope="module")
def transferred():
    return transfer(n=[1, 13], m=41, new_m=[1, 21], seeds=3)


def test_features_from_many_tasks_make_new_tasks_cheap(transferred):
    features, curves = transferred.representations, transferred.curves
    assert features[13, 41].error.value < 0.005 < 0.05 < features[1, 41].error.value
    assert curves[13, 41][21].learnt.value > 0.9
    assert curves[13, 41][21].learnt_unseen > 0.8
    assert curves[1, 41][21].learnt.value < 0.5
    assert curves[0, 0][21].learnt.value < 0.1
    assert {run.new_tasks for run in transferred.runs} == {14}


def test_features_from_many_tasks_cluster_by_count_of_ones(transferred):
    def scatter_within_counts(picture):
        points, ones = np.array([picture.across, picture.up]).T, np.array(picture.ones)
        clusters = [points[ones == count] for count in (1, 2, 3, 4)]
        centres = [cluster.mean(axis=0) for cluster in clusters]
        nearest = min(math.dist(a, b) for i, a in enumerate(centres) for b in centres[:i])
        return max(math.sqrt(cluster.var(axis=0).sum()) for cluster in clusters) / nearest

    one, many = map(scatter_within_counts, transferred.pictures)
    assert many < 0.3 < 1 < one


def test_results_survive_saving(transferred, tmp_path):
    for result in (transferred, made_up({1: [40, 99], 5: [10, 20]})):
        result.save(tmp_path / "result.json")
        assert load(tmp_path / "result.json") == result
        assert json.loads((tmp_path / "result.json").read_text()) == result.to_json()


def test_files_of_version_1_still_open(tmp_path):
    # The expected values are the summaries in the files, which `load` does not read.
    stored = json.loads((STORED / "surface-v1.json").read_text())
    opened = load(STORED / "surface-v1.json").to_json()
    assert opened["m_star"] == stored["m_star"]
    assert [row["thm4"] for row in opened["rows"]] == [row["thm4"] for row in stored["rows"]]

    stored = json.loads((STORED / "transfer-v1.json").read_text())
    opened = load(STORED / "transfer-v1.json").to_json()
    assert [it["learnt"] for it in opened["curves"]] == [it["learnt"] for it in stored["curves"]]

    checkpoint = shutil.copy(STORED / "checkpoint-v1.json", tmp_path)
    resumed = surface(n=[1, 9], m=[11, 41, 121], seeds=2, checkpoint=checkpoint)
    assert resumed.runs[:6] == load(STORED / "surface-v1.json").runs[:6]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("surface", '"version": 1', '"version": 2', "format version 2"),
        ("surface", '"seeds": 2', '"seeds": 3', "damaged"),
        ("surface", '"eps": 0.01', '"eps": "0.01"', "damaged"),
        ("surface", '"runs"', '"other"', "damaged"),
        ("transfer", '"new_m": [1, 21]', '"new_m": [1]', "damaged"),
        ("checkpoint", "", "", "written by save"),
    ],
)
def test_other_files_are_refused(name, old, new, message, tmp_path):
    (tmp_path / "file.json").write_text((STORED / f"{name}-v1.json").read_text().replace(old, new))
    with pytest.raises(FileError, match=message):
        load(tmp_path / "file.json")


def test_plots_show_the_results(transferred):
    *_, needed, gain = made_up({1: [60, 40], 5: [20, 20], 9: [99, 99]}).plot().axes
    assert needed.lines[0].get_xydata().tolist() == [[1, 50], [5, 20]]
    assert [it.get_xydata().tolist() for it in needed.lines if it.get_marker() == "^"] == [
        [[9, 60]]
    ]
    assert "more than" in needed.get_legend_handles_labels()[1]
    assert "less than" in gain.get_legend_handles_labels()[1]
    assert len(made_up({3: [20]}).plot().axes) == 4
    *_, picture = transferred.plot().axes
    assert [len(line.get_xdata()) for line in picture.lines] == [10, 45, 120, 210]


def test_the_table_for_a_paper_says_what_its_signs_mean():
    latex = made_up({1: [40, 40], 5: [60, 99]}).to_latex()
    assert "some seed missed the goal" in latex
    assert "Raise" not in latex
