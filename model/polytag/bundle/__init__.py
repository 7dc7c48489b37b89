"""A bundle is the folder that holds a model: its networks, its tables and a manifest."""
