"""Certified solution of inequalities in one unknown."""
