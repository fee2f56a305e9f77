"""Drafts a manifest for a training script, or for a folder of images.

`script` reads a script's `options`, watches a short `probe` of it, and asks `score`, `length`,
`checkpoint`, `warm_start` and `ranges` for their parts of the `draft`. They go by the names that
scripts commonly use, and know no script in particular.
"""
