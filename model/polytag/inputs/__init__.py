"""Reads the files that people have, as records."""
