"""The long run: make differential COUNT=100000 SEED=0 JOBS=2.

A case depends on its seed alone, so a run that was stopped goes on from the last seed it printed.
"""

import argparse
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from .cases import KINDS, kind_of, run_case

RESULTS = ["agreed", "unjudged", "unanswered", "wrong"]
BATCH = 1000


def timed(seed):
    start = time.process_time()
    return run_case(seed), time.process_time() - start


def report(counts, seconds):
    print(f"{'':10}{'cases':>8}", *(f"{it:>10}" for it in [*RESULTS, "answered", "seconds"]))
    for kind in [*KINDS, "all"]:
        if total := sum(counts[kind, result] for result in RESULTS):
            cells = (f"{counts[kind, result]:10,}" for result in RESULTS)
            share = 1 - counts[kind, "unanswered"] / total
            print(f"{kind:10}{total:8,}", *cells, f"{share:10.1%} {seconds[kind]:10.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--kind", choices=KINDS, help="run only the seeds of this kind")
    parser.add_argument("--show", choices=RESULTS, help="list these cases too")
    args = parser.parse_args()
    counts, seconds, end = Counter(), Counter(), args.seed + args.count
    try:
        with ProcessPoolExecutor(args.jobs) as pool:
            for first in range(args.seed, end, BATCH):
                batch = range(first, min(first + BATCH, end))
                seeds = [seed for seed in batch if args.kind in (None, kind_of(seed))]
                results = [*pool.map(timed, seeds, chunksize=20)]
                for seed, (outcome, spent) in zip(seeds, results, strict=True):
                    for kind in (outcome.kind, "all"):
                        counts[kind, outcome.result] += 1
                        seconds[kind] += spent
                    if outcome.result in ("wrong", args.show):
                        print(f"seed {seed}, {outcome.kind}, {outcome.result}: {outcome.detail}")
                print(f"done below seed {batch.stop:,}", file=sys.stderr, flush=True)
    finally:
        report(counts, seconds)
    return bool(counts["all", "wrong"])


if __name__ == "__main__":
    sys.exit(main())
