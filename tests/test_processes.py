"""Workers end with their parent, and keep quiet on Ctrl-C."""

import os
import signal
import subprocess
import sys

import pytest

PARENT = """
import time
from boundcalc._processes import results

try:
    for _ in results(time.sleep, [0, 600, 600, 600], jobs=2):
        print("working", flush=True)
except KeyboardInterrupt:
    pass
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL", "Ctrl-C"])
def test_no_worker_outlives_its_parent_or_prints_a_traceback(stop):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as parent:
        assert parent.stdout.readline() == "working\n"
        if stop == "Ctrl-C":
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.send_signal(getattr(signal, stop))
        try:
            # The workers hold the pipes too, which close only when all of them have ended.
            _, errors = parent.communicate(timeout=120)
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert "Traceback" not in errors
