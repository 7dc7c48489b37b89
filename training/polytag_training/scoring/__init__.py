"""Scores for a model, always measured through the serving code."""
