"""Reads a script's scores. Start at `reader`.

`terminal` splits the output into lines, `parsing` finds the metric in each line, `output` follows
progress bars, and `selection` keeps the validation scores of whole epochs. Each step keeps only
what it is sure of, and raises `AmbiguousScoreError` otherwise. With script.scoreFile, `tables`
parses the file into rows, and `score_file` follows them.
"""
