"""Measurability: Lemmas 31 and 32. They hold no formula, and are not checked."""

from boundcalc._model import Erratum
from boundcalc.theorems.baxter2000.paper import PERMISSIBLE, result

PROJECTION = Erratum("E11", "the proof of part (6) has a gap; countable families are not affected")

LEMMA_31 = result(
    "lem31",
    "Lemma 31",
    "A sum of permissible classes is permissible",
    hypotheses=[PERMISSIBLE.worded("each of the n classes is permissible")],
    sense="the tuples that take one entry from each class form a permissible class",
    remarks=["The paper gives no proof. Index the tuples by the product of the index sets."],
    status="cited",
)

LEMMA_32 = result(
    "lem32",
    "Lemma 32",
    "What permissibility makes measurable",
    hypotheses=["the measures are completed", PERMISSIBLE],
    sense="(1) the n-task class, (2) the union of the spaces and (3) each space are permissible; "
    "(4) suprema and infima over a space and (5) each space's best error are measurable; "
    "(6) the class of best errors is permissible",
    follows_from=["lem31"],
    status="cited",
    errata=[PROJECTION],
)

STATEMENTS = (LEMMA_31, LEMMA_32)
