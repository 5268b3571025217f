"""Files of format version 1, which every later release must open. Never write them anew."""

from pathlib import Path

import boundcalc as bc
from boundcalc import finite

STORED = Path(__file__).parent / "stored"


def test_simulated_sample_sizes():
    points = STORED / "samples-v1.json"
    values = {"d_H": "2 + 0*n", "eps": 0.2, "delta": 0.05}
    plot = bc.plot("cor13", "m", values, vary="n=1,2", points=points)
    measured = plot.curves[-1]
    # As the file has them.
    assert (measured.y, measured.intervals) == ((29, 23), ((26, 29), (23, 24)))


def test_a_finite_family():
    # The indicators of three points give three patterns on them.
    assert finite.growth(finite.Family.load(STORED / "family-v1.json"), n=1, m=3) == 3
