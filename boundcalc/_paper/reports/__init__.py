"""What `referee` returns, and its forms: terminal, Markdown, JSON, SARIF and HTML."""
