"""A simulated CUDA device. See docs/development/testing.md for what it cannot show."""
