"""This project's own results, which are in no paper."""
