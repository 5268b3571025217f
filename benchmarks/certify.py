"""Times `boundcalc certify` on a million rows, as a whole process, beside pandas on the same file.

The peer reads the file and takes each task's mean in floats, which certifies nothing.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS = 1_000_000
PEER = "import sys, pandas; pandas.read_csv(sys.argv[1]).groupby('task').mean(numeric_only=True)"
CASES = {
    "0-1 losses, 1,000 tasks": (1000, "bits", []),
    "class labels, 1,000 tasks": (1000, "labels", []),
    "real losses, 1,000 tasks": (1000, "reals", []),
    "real losses, 100,000 tasks": (100_000, "reals", []),
    "squared loss, 1,000 tasks": (1000, "scores", ["--loss", "squared"]),
}


def write(path, tasks, kind):
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(0)
    shares = rng.lognormal(size=int(tasks))
    task = rng.choice(int(tasks), ROWS, p=shares / shares.sum())
    labels = np.array(["cat", "dog", "fox"])[rng.choice(3, (2, ROWS), p=[0.9, 0.05, 0.05])]
    columns = {
        "bits": {"loss": rng.binomial(1, 0.1, ROWS)},
        "labels": {"target": labels[0], "prediction": labels[1]},
        "reals": {"loss": rng.beta(1, 9, ROWS)},
        "scores": {"target": rng.random(ROWS), "prediction": rng.random(ROWS)},
    }
    pd.DataFrame({"task": task, **columns[kind]}).to_csv(path, index=False)


def measured(*arguments):
    """CPU seconds and peak megabytes of one Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    scale = 1e6 if sys.platform == "darwin" else 1e3
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / scale


def main():
    print(f"{'a million rows':<28}{'seconds':>8}{'MB':>6}{'pandas':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "losses.csv")
        for name, (tasks, kind, options) in CASES.items():
            # Written by another process, because a child's peak memory starts at its parent's.
            measured(__file__, path, tasks, kind)
            command = ["certify", path, "--task-column", "task", "--json", *options]
            seconds, megabytes = measured("-m", "boundcalc", *command)
            peer, _ = measured("-c", PEER, path)
            print(f"{name:<28}{seconds:>8.1f}{megabytes:>6.0f}{peer:>8.1f}{seconds / peer:>7.1f}")


if __name__ == "__main__":
    write(*sys.argv[1:]) if sys.argv[1:] else main()
