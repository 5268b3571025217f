"""`referee` on real LaTeX sources with labelled links and planted slips.

    python benchmarks/referee.py FOLDER [PAPER ...]

FOLDER holds a folder for each paper, links.jsonl and planted.jsonl. Every suspect of the whole
sources is listed, to be read. Exits with 1 if a figure misses its target.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from grid import aligned

from boundcalc._paper.judging import steps_of
from boundcalc._paper.source import read_manuscript

# The labels, the verdicts that are counted, and the least and greatest share allowed.
TARGETS = {
    "links read": ("plain context argument mistake", "proved suspect argument unknown", 0.9, 1),
    "plain, proved": ("plain", "proved", 0.85, 1),
    "context, proved": ("context", "proved", 0.5, 1),
    "argument, suspect": ("argument", "suspect", 0, 0.03),
    "plain and context, suspect": ("plain context", "suspect", 0, 0.03),
    "own mistakes, suspect": ("mistake", "suspect", 0.5, 1),
    "planted slips, suspect": ("planted", "suspect", 0.7, 1),
    "mistakes and slips, proved": ("mistake planted", "proved", 0, 0),
}


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def run(folder: Path, root: str, cache: Path) -> tuple[list[dict], str]:
    """The links, and a whole process's seconds: by the clock, and of the processors."""
    program = (
        "import boundcalc, json, sys; "
        "print(json.dumps(boundcalc.referee(sys.argv[1], cache=sys.argv[2], jobs=2).to_json()))"
    )
    start = os.times()
    command = [sys.executable, "-c", program, root, str(cache)]
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    *_, user, system, clock = (end - begin for begin, end in zip(start, os.times(), strict=True))
    return json.loads(output)["links"], f"{clock:.1f} ({user + system:.1f})"


def verdict_at(links: list[dict], row: dict) -> str:
    """A line may hold several links. A suspect among them counts, and a proof only if all agree."""
    found = [k["verdict"] for k in links if (k["file"], k["line"]) == (row["file"], row["line"])]
    if "suspect" in found or ("proved" in found and row["label"] in ("plain", "context")):
        return "suspect" if "suspect" in found else "proved"
    return next((verdict for verdict in found if verdict != "proved"), (found or ["unread"])[0])


def plant(folder: Path, slips: list[dict]) -> None:
    for slip in slips:
        path = folder / slip["file"]
        lines = path.read_text(encoding="utf-8").split("\n")
        assert slip["old"] in lines[slip["line"] - 1], slip
        lines[slip["line"] - 1] = lines[slip["line"] - 1].replace(slip["old"], slip["new"], 1)
        path.write_text("\n".join(lines), encoding="utf-8")


def growth(root: Path) -> float:
    """The time to read a document twice over, as a multiple of the time to read it once."""
    tokens, times = read_manuscript(root).documents[0], []
    for copies in (1, 2):
        start = time.process_time()
        steps_of([tokens * copies])
        times.append(time.process_time() - start)
    return times[1] / times[0]


def measure(source: Path, labels: list[dict], slips: list[dict]) -> tuple[Counter, list[str]]:
    root = labels[0]["root"]
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache = Path(scratch, "paper"), Path(scratch, "cache")
        shutil.copytree(source, folder, copy_function=shutil.copyfile)
        links, cold = run(folder, root, cache)
        plant(folder, slips[:1])
        _, rerun = run(folder, root, cache)
        plant(folder, slips[1:])
        planted, _ = run(folder, root, cache)
    for link in links:
        if link["verdict"] == "suspect":
            print(f"{source.name}/{link['file']}:{link['line']}: {link['reading']}", flush=True)
    tally = Counter((row["label"], verdict_at(links, row)) for row in labels)
    tally.update(("planted", verdict_at(planted, slip | {"label": "planted"})) for slip in slips)
    counts = Counter(link["verdict"] for link in links)
    figures = [len(links), *(counts[verdict] for verdict in ("proved", "suspect", "unread"))]
    times = cold, rerun, f"{growth(source / root):.1f}"
    return tally, [source.name, *map(str, figures), *times]


def share(tally: Counter, labels: str, verdicts: str) -> tuple[int, int]:
    found = {key: count for key, count in tally.items() if key[0] in labels.split()}
    return sum(n for key, n in found.items() if key[1] in verdicts.split()), sum(found.values())


def main(folder: Path, chosen: list[str]) -> int:
    labels, slips = defaultdict(list), defaultdict(list)
    for name, groups in (("links", labels), ("planted", slips)):
        for row in rows_of(folder / f"{name}.jsonl"):
            groups[row["paper"]].append(row)
    papers = chosen or list(labels)
    tallies, runs = zip(*(measure(folder / p, labels[p], slips[p]) for p in papers), strict=True)
    header = ["source", "links", "proved", "suspect", "unread"]
    header += ["s (CPU)", "after an edit", "twice over"]
    print(aligned(header, runs))
    rows, is_met = [], True
    for title, (kinds, verdicts, least, most) in TARGETS.items():
        shares = [share(tally, kinds, verdicts) for tally in (*tallies, sum(tallies, Counter()))]
        count, total = shares[-1]
        is_met &= least * total <= count <= most * total
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}"
        rows.append(
            [title, *(f"{a}/{b}" for a, b in shares), f"{count / max(total, 1):.0%}", target]
        )
    print(aligned(["", *papers, "all", "share", "target"], rows))
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]) if sys.argv[1:] else __doc__)
