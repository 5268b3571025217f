"""The prover's worker answers the question that was asked, and ends with its caller."""

import cProfile
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import boundcalc as bc
from boundcalc._prove import worker
from boundcalc._prove.budget import limited

PACKAGE = str(Path(bc.__file__).parents[1])
NOISE = """
import os, sys
print("ready"); print('{"result": {"verdict": "proved"}}', flush=True)
os.write(1, b"no newline"); sys.stdout.write("left in the buffer")
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def test_prints_at_start_up_and_the_encoding_leave_replies_alone(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(NOISE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-16")
    monkeypatch.setattr(worker, "_idle", [])
    try:
        verdicts = [bc.check(claim, timeout=60).verdict for claim in ("x^2 >= 0", "x^2 < 0") * 2]
    finally:
        worker._stop_all()
    assert verdicts == ["proved", "refuted"] * 2


@posix
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGINT"])
def test_a_busy_worker_ends_with_its_caller_in_silence(ending):
    script = (
        "import boundcalc as bc; from boundcalc._prove import worker\n"
        "try:\n"
        "    bc.check('1 > 0'); print(worker._idle[0].process.pid, flush=True)\n"
        # Fermat's theorem for cubes keeps it busy.
        "    bc.check('a^3 + b^3 != c^3', ['a > 0', 'b > 0'], 'a,b,c', timeout=600)\n"
        "except KeyboardInterrupt: pass"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": PACKAGE},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as caller:
        pid = int(caller.stdout.readline())
        time.sleep(0.2)
        caller.send_signal(getattr(signal, ending))
        assert caller.stderr.read() == b""
    for _ in range(600):
        if not _is_running(pid):
            return
        time.sleep(0.05)
    os.kill(pid, signal.SIGKILL)
    pytest.fail("the worker outlived its caller")


def _is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_limited_work_leaves_a_profiler_running():
    with cProfile.Profile():
        before = sys.getprofile()
        with limited(60):
            pass
        assert sys.getprofile() is before


def spin():
    while True:
        str(Path("a") / "b")


def test_an_inner_limit_neither_ends_nor_extends_an_outer_one():
    reached = []

    def work():
        for seconds in (0.01, 1000):
            with suppress(TimeoutError), limited(seconds):
                spin()
            reached.append(seconds)

    with pytest.raises(TimeoutError), limited(0.3):
        work()
    assert reached == [0.01]
