"""Proof search, and the checker that replays its proofs."""
