"""What each task makes of the encoder's states. `registry.py` lists the tasks."""
