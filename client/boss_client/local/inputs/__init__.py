"""Pins a local study to the code and the data that its trials started with."""
