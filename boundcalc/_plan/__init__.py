"""Sample sizes by every route that a scheme offers, and trade-offs between them."""
