"""The top-level calls: each joins the engine to the catalog."""
