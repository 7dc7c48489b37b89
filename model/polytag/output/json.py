"""Writes documents as JSON a portion at a time, so that none need be held whole."""

import msgspec

from polytag.pipeline.assemble import Portion


class PortionEncoder:
    def __init__(self) -> None:
        self.is_between_documents = True
        self._has_sentences = False

    def encode(self, portion: Portion, opening: bytes = b"{") -> bytes:
        """`opening` is a new document's JSON up to its `sentences` key."""
        parts: list[bytes] = []
        if self.is_between_documents:
            parts += opening, b'"sentences":['
            self._has_sentences = False
        if portion.sentences:
            parts += b"," * self._has_sentences, msgspec.json.encode(portion.sentences)[1:-1]
            self._has_sentences = True
        self.is_between_documents = portion.is_last
        return b"".join((*parts, b"]}" * portion.is_last))
