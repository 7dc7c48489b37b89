"""Turning unlabelled text into model-labelled training data."""
