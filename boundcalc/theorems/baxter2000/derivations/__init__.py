"""The derivations of Baxter 2000, written with `boundcalc.steps`. Not public: use `derive`."""

from boundcalc.theorems.baxter2000.derivations.registry import IDS, replay

__all__ = ["IDS", "replay"]
