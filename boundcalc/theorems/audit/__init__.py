"""The audit of Baxter 2000."""
