"""Baxter 2000. Each result stands beside its erratum and its repair; `checks` audits them."""
