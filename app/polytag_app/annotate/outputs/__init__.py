"""The output formats, and the file that they go to."""
