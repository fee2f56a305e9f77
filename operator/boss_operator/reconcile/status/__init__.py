"""Builds the status of a study, and publishes it to the store."""
