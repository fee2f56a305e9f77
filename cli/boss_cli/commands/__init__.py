"""The commands. Each imports what it needs when it runs, so that `boss --help` answers at once."""
