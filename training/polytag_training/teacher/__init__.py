"""The teacher, a large network that labels text for the shipped one to learn from."""
