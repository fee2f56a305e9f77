"""Finds a script's checkpoint, and works out which score belongs to it. Start at `scoring`.

`discovery` finds the files, `save_watcher` records when each was saved, and `matching` pairs the
saves with the scores. `names` reads the epoch or step in a file's name.
"""
