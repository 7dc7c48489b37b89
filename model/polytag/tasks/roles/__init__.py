"""Semantic roles: predicates, then their arguments, then their rolesets, and so frames."""
