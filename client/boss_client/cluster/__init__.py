"""Reaches the resources and the store of a cluster."""
