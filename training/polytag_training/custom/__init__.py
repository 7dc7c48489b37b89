"""Training on users' own annotated files."""
