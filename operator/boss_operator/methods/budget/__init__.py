"""A study with a budget: a ladder of ever longer trials, each of which goes on from the best."""
