"""Derivation steps and simplification."""
