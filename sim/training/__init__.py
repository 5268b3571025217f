"""Training of shared features."""
