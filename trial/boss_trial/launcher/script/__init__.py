"""Runs the script: its processes, its working folder, the library it may import, a watchdog."""
