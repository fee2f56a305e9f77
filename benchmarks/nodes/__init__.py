"""Trials on several nodes: their speed, their faults, and a budget's last trial."""
