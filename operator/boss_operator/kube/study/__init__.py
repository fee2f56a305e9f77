"""Reads and writes the resource of a study: its id, its status and its Events."""
