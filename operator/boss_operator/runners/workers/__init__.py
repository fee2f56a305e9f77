"""The operator's side of workers. It decides where attempts run, and never which."""
