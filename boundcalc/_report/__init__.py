"""Tables, plots and LaTeX."""
