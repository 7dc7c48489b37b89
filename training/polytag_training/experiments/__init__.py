"""Variants of the network that exist only to be compared, and are never shipped."""
