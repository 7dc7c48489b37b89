"""Recipes, and the one loop that trains by them."""
