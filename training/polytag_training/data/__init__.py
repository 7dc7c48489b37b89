"""Annotated sentences, and how they become batches and targets."""
