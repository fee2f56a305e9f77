"""Runs attempts on workers, which are Jobs that keep their GPUs from one attempt to the next.

This is the operator's side. The workers themselves are in `boss_trial.worker`.
"""
