"""Reads and writes the files of a run folder and of a study's store."""
