"""Finds a script's checkpoint, and works out which of its scores belongs to it.

`discovery` finds the files, `save_watcher` records when each was saved, and `matching` pairs the
saves with the scores.
"""
