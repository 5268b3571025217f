"""The search above goals: for claims with binders, orders or a limit, which rule comes first."""
