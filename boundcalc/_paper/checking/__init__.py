"""From a link and its facts to scalar claims, and from the answers to a verdict."""
