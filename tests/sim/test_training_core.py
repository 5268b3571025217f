import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from boundcalc.errors import InputError, LimitError, RangeError
from boundcalc.sim.training import Recipe, SymmetricBoolean, Teacher, train, train_many
from boundcalc.sim.training._examples import Examples, pack
from boundcalc.sim.training._lbfgs import Curvature, minimise
from boundcalc.sim.training._loss import BatchLoss, split

QUICK = Recipe(evaluations=120, starts=2)


def random_tasks(sizes, repeating, rng):
    def inputs(m):
        return rng.integers(2, size=(m, 3)) if repeating else rng.integers(99, size=(m, 3)) / 64

    return [Examples(inputs(m), rng.random(m)) for m in sizes]


def plain_loss(layers, tasks, decay):
    """Equation (40) plus the decay term, one example at a time."""
    total = 0
    for head, (inputs, targets, _) in zip(layers[-1], tasks, strict=True):
        for values, target in zip(inputs, targets, strict=True):
            for layer in [*layers[:-1], head[None]]:
                values = np.tanh(layer @ [*values, 1])
            total += ((1 + values[0]) / 2 - target) ** 2 / len(targets) / len(tasks)
    examples = sum(len(task.targets) for task in tasks)
    return total + decay * sum((layer**2).sum() for layer in layers) / examples


@pytest.mark.parametrize(
    ("sizes", "repeating", "shared", "groups"),
    [
        ((9, 20, 5), True, (4, 2), 1),
        ((160, 150, 140), False, (4, 2), 3),
        ((7,), False, (1, 1), 1),
        ((12,), True, (), 1),
    ],
)
def test_loss_is_equation_40_and_gradient_matches_finite_differences(
    sizes, repeating, shared, groups
):
    rng = np.random.default_rng(0)
    samples = [random_tasks(sizes, repeating, rng) for _ in range(2)]
    assert len(pack(samples[0]).inputs) == groups
    loss = BatchLoss([pack(tasks) for tasks in samples], shared, 0.3, np.float64)
    weights = rng.normal(size=(2, loss.size))
    values, gradient = loss(weights)
    for row, tasks, value in zip(weights, samples, values, strict=True):
        assert value == pytest.approx(plain_loss(split(row, loss.shapes), tasks, 0.3), rel=1e-12)
    for index, nudge in enumerate(1e-6 * np.eye(loss.size)):
        slope = (loss(weights + nudge)[0] - loss(weights - nudge)[0]) / 2e-6
        assert gradient[:, index] == pytest.approx(slope, abs=1e-8)


def test_curvature_is_the_textbook_bfgs_update_over_the_last_pairs():
    rng = np.random.default_rng(1)
    root = rng.normal(size=(6, 6))
    gradient, kept = rng.normal(size=(1, 6)), []
    curvature = Curvature(gradient, history=3)
    for turn in range(9):
        s = rng.normal(size=6)
        y = -s if turn == 4 else (root @ root.T + np.eye(6)) @ s
        assert curvature.learn(np.array([True]), s[None], y[None])[0] == (turn != 4)
        kept = kept if turn == 4 else [*kept, (s, y)][-3:]
        # Nocedal and Wright, Numerical Optimization, (7.16) and (7.20).
        s, y = kept[-1]
        inverse = np.eye(6) * (s @ y) / (y @ y)
        for s, y in kept:
            v = np.eye(6) - np.outer(y, s) / (s @ y)
            inverse = v.T @ inverse @ v + np.outer(s, s) / (s @ y)
        assert curvature.newton_step(gradient)[0] == pytest.approx(inverse @ gradient[0])


def test_minimise_finds_rosenbrocks_minimum_from_every_start():
    class Valleys:
        def __call__(self, points):
            return np.array([*map(rosen, points)]), np.array([*map(rosen_der, points)])

        def keep(self, rows):
            pass

    starts = np.array([[-1.2, 1], [1, 1], [3, -4], [-30, 20]], float)
    assert minimise(Valleys(), starts, Recipe()) == pytest.approx(np.ones((4, 2)), abs=1e-6)


@pytest.mark.parametrize("environment", [SymmetricBoolean(), Teacher()])
def test_a_run_has_the_same_bits_alone_and_in_a_batch(environment):
    rng = np.random.default_rng(2)
    samples = [
        [environment.examples(task, m, rng) for task in environment.choose(5, rng)]
        for m in (3, 4, 20, 20, 90, 90, 90)
    ]
    for seed, together in enumerate(train_many(samples, QUICK)):
        alone = train(samples[seed], QUICK, seed=seed)
        assert alone.training_error == together.training_error
        assert all(map(np.array_equal, alone.layers, together.layers))


@pytest.fixture(scope="module")
def gates():
    x = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5
    tasks = [(x, [0, 1, 1, 0] * 5), (x, [0, 0, 0, 1] * 5)]
    return x, tasks, train(tasks, Recipe(l=3, k=2))


def test_learns_xor_and_and_together(gates):
    x, tasks, network = gates
    assert [layer.shape for layer in network.layers] == [(3, 3), (2, 4), (2, 3)]
    assert network.predict(x[:4]).round().T.tolist() == [[0, 1, 1, 0], [0, 0, 0, 1]]
    assert network.fitted
    assert network.error(tasks) == pytest.approx(network.training_error, rel=1e-3)


def test_a_new_task_leaves_the_features_frozen(gates):
    x, _, network = gates
    nand = network.fit_task(x, [1, 1, 1, 0] * 5)
    assert nand.predict(x[:4]).round().ravel().tolist() == [1, 1, 1, 0]
    assert np.array_equal(nand.features(x), network.features(x))


def test_logistic_weights_give_the_same_outputs_and_bound_b(gates):
    x, _, network = gates
    values = np.array(x, float)
    for layer in network.logistic_layers():
        values = 1 / (1 + np.exp(-values @ layer[:, :-1].T - layer[:, -1]))
    assert values == pytest.approx(network.predict(x))
    assert network.largest_weight == max(abs(w).max() for w in network.logistic_layers())


def test_contradictory_targets_use_every_start_and_are_reported():
    network = train([([1, 1], [0, 1])], Recipe(starts=3))
    # The best output is 1/2, at a squared distance of 1/4 from both.
    assert network.training_error == pytest.approx(0.25, abs=1e-4)
    assert (network.fitted, network.starts) == (False, 3)


@pytest.mark.filterwarnings("error")
def test_huge_inputs_without_decay_stay_finite():
    network = train([([-1e25, 0, 1e25], [0, 1, 0])], Recipe(decay=0, starts=1))
    assert all(np.isfinite(layer).all() for layer in network.layers)


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([], "no tasks"),
        ([([], [])], "at least one row"),
        ([([[1], [2]], [0])], "one target for each row"),
        ([([1, 2], [-1, 1])], r"lie in \[0, 1\]"),
        ([([1, np.nan], [0, 1])], "missing"),
        ([([[1], [2, 3]], [0, 1])], "equal length"),
        ([([[1]], [0]), ([[1, 2]], [0])], "same input columns"),
        ([([1, 2], [0, 1], [1, 1])], "sum 1"),
        ([5], "pair"),
    ],
)
def test_bad_tasks_are_named(tasks, message):
    with pytest.raises(InputError, match=message):
        train(tasks)


def test_a_network_refuses_data_of_another_shape(gates):
    _, tasks, network = gates
    with pytest.raises(InputError, match="rows of 2 numbers"):
        network.predict([[1, 2, 3]])
    with pytest.raises(InputError, match="each of the 2 tasks"):
        network.error(tasks[:1])


@pytest.mark.parametrize(
    "setting", [{"l": 0}, {"k": 2.5}, {"decay": -1}, {"decay": np.nan}, {"starts": True}]
)
def test_bad_settings_are_named(setting):
    with pytest.raises(RangeError, match=f"^{next(iter(setting))} must"):
        Recipe(**setting)


def test_a_run_too_large_for_memory_is_refused():
    with pytest.raises(LimitError, match="fewer tasks"):
        train([([0, 1], [0, 1])], Recipe(l=1000, k=1000, history=100))
