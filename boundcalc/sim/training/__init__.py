"""Shared features trained with NumPy, and the learning-to-learn experiment of Baxter 1996."""

from boundcalc.sim.training._comparison import Comparison, compare
from boundcalc.sim.training._environments import Environment, SymmetricBoolean, Teacher
from boundcalc.sim.training._examples import Examples
from boundcalc.sim.training._load import load
from boundcalc.sim.training._network import Network, train, train_many
from boundcalc.sim.training._own_tasks import OwnTasks
from boundcalc.sim.training._recipe import Recipe
from boundcalc.sim.training._surface import Surface, surface
from boundcalc.sim.training._transfer import Transfer, transfer

__all__ = [
    "Comparison",
    "Environment",
    "Examples",
    "Network",
    "OwnTasks",
    "Recipe",
    "Surface",
    "SymmetricBoolean",
    "Teacher",
    "Transfer",
    "compare",
    "load",
    "surface",
    "train",
    "train_many",
    "transfer",
]
