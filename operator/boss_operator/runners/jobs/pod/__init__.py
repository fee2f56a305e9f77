"""Builds and checks the pod that runs an attempt or a worker."""
