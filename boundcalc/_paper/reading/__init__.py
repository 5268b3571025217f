"""From the text of a paper to its links, and what it states about their letters."""
