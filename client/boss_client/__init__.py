"""Runs, submits, follows and fetches studies."""
