"""Project files: the bounds, claims and tables of a paper of your own."""
