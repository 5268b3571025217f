"""Threshold networks: exact counting, shattering, and measured sample sizes."""
