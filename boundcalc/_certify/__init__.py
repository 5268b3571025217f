"""What held-out losses prove: bounds for each task, for their mean, and for a new task."""
