"""What a study starts from: its frozen spec, and what it takes from other studies."""
