"""A file for each kind of head: its layers, its loss, its export sample and its score."""
