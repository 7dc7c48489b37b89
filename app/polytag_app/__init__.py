"""The `polytag` command: the HTTP service, and annotation of files."""
