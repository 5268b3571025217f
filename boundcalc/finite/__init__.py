"""Finite models in exact arithmetic."""
