"""The errors that polytag raises. Their messages never quote the text being annotated."""


class PolytagError(Exception):
    """Any error of polytag's own."""


class BundleError(PolytagError):
    """A model bundle is missing, corrupt, or made for another version."""


class InputError(PolytagError, ValueError):
    """The input or an option is not valid."""


class UnknownWordError(PolytagError, LookupError):
    """A word is not in the model's word table."""
