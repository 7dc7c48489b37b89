"""Part-of-speech tags, chunks, named entities and semantic roles for English."""

import os

# ONNX Runtime reads this as it is imported, and otherwise reports usage over the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from polytag.errors import BundleError, InputError, PolytagError, UnknownWordError
from polytag.results import Argument, Document, Frame, Participant, Sentence, Span, Token, Triple
from polytag.tagger import Tagger

__all__ = [
    "Argument",
    "BundleError",
    "Document",
    "Frame",
    "InputError",
    "Participant",
    "PolytagError",
    "Sentence",
    "Span",
    "Tagger",
    "Token",
    "Triple",
    "UnknownWordError",
]
