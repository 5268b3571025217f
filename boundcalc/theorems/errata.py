"""The faults found in print, in one line each. docs/errata.md has witnesses and repairs."""

from boundcalc._model import Erratum

TASK_METRIC = Erratum(
    "E1", "false under the printed metric (17), true with the same constants under (17')"
)
METRIC_IN_PROOF = Erratum("E1", "the proof needs the repaired metric (17'); no constant changes")
UNEQUAL_ROWS = Erratum("E2", "Lemma 11 is false as printed; it holds with 2 d_H + 1 for d_H")
ZERO_DIMENSION = Erratum("E3", "false at d_H = 0; true with max(d_H, 1) for d_H")
LOWER_BOUND = Erratum("E4", "false as printed; its confidence term is too large")
MISSING_FLOOR = Erratum("E5", "the proof skips the condition m >= 16/eps^2, which does no harm")
NETWORK_CAPACITY = Erratum(
    "E7", "Theorem 7 needs a monotone sigma and eps <= 1, and its kappa grows with the widths"
)
GROWTH_RANGE = Erratum("E8", "(51) needs m >= k + 1 and n m >= max(d, l) + 1")
GROWTH_RANGE_IN_PROOF = Erratum("E8", "the proof uses (51) without its range; the result stands")
CITED_DIMENSION = Erratum("E8", "one step is misstated, and a cited theorem was not checked")
SAUER_RANGE = Erratum("E9", "false unless the sample is large enough for Sauer's lemma")
SECOND_PAPER = Erratum("E10", "needs the metric (17'), and n W_O + W_R weights in the capacity")
