"""Baxter's two papers."""

from boundcalc._model import Paper

BAXTER_2000 = Paper(
    key="baxter2000",
    authors=("Jonathan Baxter",),
    title="A Model of Inductive Bias Learning",
    year=2000,
    journal="Journal of Artificial Intelligence Research",
    volume="12",
    pages="149--198",
)
BAXTER_1996 = Paper(
    key="baxter1996",
    authors=("Jonathan Baxter",),
    title="Learning Model Bias",
    year=1996,
    booktitle="Advances in Neural Information Processing Systems",
    volume="8",
)
