"""Deletes the data of studies that have been deleted or have expired."""
