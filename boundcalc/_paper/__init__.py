"""A LaTeX document to links, their context, and their verdicts."""
