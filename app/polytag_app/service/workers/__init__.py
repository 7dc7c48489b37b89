"""The worker processes: how they start, and the work that they do."""
