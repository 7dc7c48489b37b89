"""The steps that a request goes through. `run.py` shows them in order."""
