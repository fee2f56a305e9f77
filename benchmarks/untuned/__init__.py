"""Compares a budget with its peers on ranges that nobody has tuned."""
