"""Finds what would make a score misleading: duplicate images, and splits that are too small."""
