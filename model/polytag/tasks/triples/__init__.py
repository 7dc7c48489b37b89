"""Triples: one statement each, made from frames and the dependency tree."""
