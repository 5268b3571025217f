"""The derivations of Baxter 2000."""
