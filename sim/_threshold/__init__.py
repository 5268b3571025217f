"""Threshold networks."""
