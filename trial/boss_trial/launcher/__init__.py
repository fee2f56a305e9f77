"""Runs a user's script as a trainer, by following the trial contract on its behalf.

`attempt` runs the script with `script/`, reads its scores with `scores/`, finds its checkpoint and
that checkpoint's own score with `checkpoints/`, and writes the result with `result`.
"""
