"""Readers for annotated corpora, and the one shape that they all produce."""
