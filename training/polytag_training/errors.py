class DataError(Exception):
    """Input that training cannot use. The message names the file or setting, and the remedy."""
