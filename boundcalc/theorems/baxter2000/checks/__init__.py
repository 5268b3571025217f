"""What the audit does with each statement. No verdict is recorded here: the checks compute it."""
