"""The training core against the same training in PyTorch, and its memory as seeds are added.

    python benchmarks/training.py [--seeds S]

Both sides get the same samples, first weights, loss, stopping rule and restarts, in single
precision on one thread, and both sum over distinct inputs only. Needs torch, which nothing else
in the project uses. Exits with 1 if a target is missed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import time
import tracemalloc
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from grid import aligned

from boundcalc.sim.training import Examples, Network, Recipe, SymmetricBoolean, surface, train_many

RECIPE = Recipe()
ENVIRONMENT = SymmetricBoolean()
GOAL = 0.01
LEAST_SPEEDUP = 5
# The share of runs that reach the goal may fall this far below PyTorch's.
QUALITY_SLACK = 0.02
MOST_MEMORY_GROWTH = 1.1


def train_in_torch(tasks: Sequence[Examples], seed: int) -> Network:
    n, m = len(tasks), len(tasks[0].targets)
    distinct, row = np.unique(np.vstack([t.inputs for t in tasks]), axis=0, return_inverse=True)
    place = row.ravel(), np.repeat(np.arange(n), m)
    shares, targets = np.zeros((2, len(distinct), n), np.float32)
    np.add.at(shares, place, 1 / (4 * n * m))
    targets[place] = 2 * np.concatenate([task.targets for task in tasks]) - 1
    x, y, share = map(torch.from_numpy, (distinct.astype(np.float32), targets, shares))
    shapes = [(units, below + 1) for below, units in pairwise([x.shape[1], RECIPE.l, RECIPE.k, n])]
    sizes = [units * each for units, each in shapes]

    def layers(weights: torch.Tensor) -> list[torch.Tensor]:
        return [part.view(shape) for part, shape in zip(weights.split(sizes), shapes, strict=True)]

    def error(weights: torch.Tensor) -> torch.Tensor:
        values = x
        for layer in layers(weights):
            values = torch.addmm(layer[:, -1], values, layer[:, :-1].T).tanh()
        return (share * (values - y).square()).sum()

    def descend(weights: torch.Tensor) -> None:
        optimiser = torch.optim.LBFGS(
            [weights],
            max_iter=RECIPE.patience,
            max_eval=RECIPE.patience,
            history_size=RECIPE.history,
            line_search_fn="strong_wolfe",
        )
        losses = []

        def closure() -> torch.Tensor:
            optimiser.zero_grad()
            loss = error(weights) + RECIPE.decay / (n * m) * weights.dot(weights)
            loss.backward()
            losses.append(loss.item())
            return loss

        while len(losses) < RECIPE.evaluations:
            before = optimiser.step(closure).item()
            if before - min(losses) <= RECIPE.tolerance * before:
                break

    rng, found = np.random.default_rng(seed), []
    for start in range(1, RECIPE.starts + 1):
        first = rng.uniform(-RECIPE.spread, RECIPE.spread, sum(sizes))
        weights = torch.tensor(first, dtype=torch.float32, requires_grad=True)
        descend(weights)
        final = weights.detach()
        arrays = tuple(layer.numpy() for layer in layers(final))
        found.append(Network(arrays, error(final).item(), start, RECIPE))
        if found[-1].fitted:
            break
    return min(found, key=lambda network: network.training_error)


def compare_speed(seeds: int) -> bool:
    ns, ms = ENVIRONMENT.grid()
    train_in_torch([ENVIRONMENT.examples(1, 5, np.random.default_rng(0))], 0)  # Loads its modules.
    rows, totals = [], np.zeros((2, 4))
    for n in ns:
        rng = np.random.default_rng(n)
        chosen = [(ENVIRONMENT.choose(n, rng), m) for m in ms for _ in range(seeds)]
        samples = [[ENVIRONMENT.examples(task, m, rng) for task in tasks] for tasks, m in chosen]
        tests = [[ENVIRONMENT.test_set(task) for task in tasks] for tasks, _ in chosen]
        begun = time.process_time()
        ours = train_many(samples, RECIPE)
        between = time.process_time()
        theirs = [train_in_torch(sample, seed) for seed, sample in enumerate(samples)]
        seconds = between - begun, time.process_time() - between
        figures = np.zeros((2, 4))
        for side, networks in enumerate((ours, theirs)):
            errors = np.array([it.error(test) for it, test in zip(networks, tests, strict=True)])
            unfitted = sum(not network.fitted for network in networks)
            figures[side] = seconds[side], (errors < GOAL).sum(), errors.sum(), unfitted
        rows.append(table_row(str(n), figures, len(samples)))
        totals += figures
    runs = len(ns) * len(ms) * seeds
    rows.append(table_row("all", totals, runs))
    print(f"The paper's grid, {seeds} seeds, {runs} runs. Pairs are boundcalc / torch.")
    print(aligned(["n", "CPU seconds", "ratio", "reached goal", "true error", "unfitted"], rows))
    (our_seconds, we_reach, *_), (their_seconds, they_reach, *_) = totals
    fast = their_seconds >= LEAST_SPEEDUP * our_seconds
    return bool(fast and we_reach >= they_reach - QUALITY_SLACK * runs)


def table_row(label: str, figures: np.ndarray, runs: int) -> list[str]:
    seconds, reached, error, unfitted = figures.T
    return [
        label,
        "{:.2f} / {:.1f}".format(*seconds),
        f"{seconds[1] / seconds[0]:.1f}",
        "{:.1%} / {:.1%}".format(*reached / runs),
        "{:.4f} / {:.4f}".format(*error / runs),
        "{:.0f} / {:.0f}".format(*unfitted),
    ]


def compare_memory() -> bool:
    peaks = {}
    for seeds in (30, 120, 480):
        tracemalloc.start()
        surface(n=21, m=171, seeds=seeds)
        peaks[seeds] = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
    print("\nPeak memory allocated by surface(n=21, m=171):")
    print(aligned(["seeds", "MiB"], [[str(seeds), f"{peak:.1f}"] for seeds, peak in peaks.items()]))
    return peaks[480] <= MOST_MEMORY_GROWTH * peaks[30]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    torch.set_num_threads(1)
    print(f"torch {torch.__version__}, NumPy {np.__version__}")
    met = [compare_speed(parser.parse_args().seeds), compare_memory()]
    print("\nAll targets are met." if all(met) else "\nA target is missed.")
    raise SystemExit(not all(met))
