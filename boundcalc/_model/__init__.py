"""Statements, families, and their binding to values."""
