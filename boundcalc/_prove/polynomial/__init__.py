"""Tactics for goals in many variables: linear, polynomial, rational, or with roots."""
