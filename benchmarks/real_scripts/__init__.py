"""Runs the seven scripts of examples/real-scripts on their own frameworks."""
