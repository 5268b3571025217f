"""Routes from a family to a sample size."""
