"""Starts attempts, watches them, and decides what their results and faults mean."""
