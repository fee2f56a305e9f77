"""Builds the documentation site and the files of a release."""
