"""Certified evaluation in exact and ball arithmetic."""
