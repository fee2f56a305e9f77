"""Runs a user's script as a trainer: it keeps the trial contract on the script's behalf.

`attempt` runs the script with `script/`, reads its scores with `scores/`, finds its checkpoint and
that checkpoint's own score with `checkpoints/`, and writes the result with `result`.
"""
