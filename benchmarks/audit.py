"""The whole audit, from a cold start, against its limit of one minute.

    python benchmarks/audit.py

Exits with 1 if the audit fails or is too slow.
"""

import json
import resource
import subprocess
import sys
import time

MOST_SECONDS = 60


def main() -> int:
    start = time.monotonic()
    command = [sys.executable, "-m", "boundcalc", "audit", "--json"]
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    seconds = time.monotonic() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = json.loads(run.stdout)
    entries = [entry for key in ("results", "steps", "own") for entry in report[key]]
    findings = [*entries, *filter(None, (entry["repaired"] for entry in entries))]
    print(f"{len(entries)} statements, {sum(f['cases'] for f in findings):,} finite cases")
    print(f"{seconds:.1f} s by the clock, {usage.ru_utime + usage.ru_stime:.1f} s of CPU")
    return int(run.returncode != 0 or seconds > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
