"""What the methods of a BossStudy share: the pool, warm starts, assignments and the status."""
