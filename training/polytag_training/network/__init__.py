"""The PyTorch network. Every module takes flat rows and a mapping of named inputs."""
