"""Lets results that hold spaCy's spans pass through `Doc.to_json`."""

from typing import Any

from spacy.tokens import Span, Token


class Plain(dict[str, Any]):
    """A base for dataclasses. The attributes hold spans, and the items the same as JSON values."""

    def __post_init__(self) -> None:
        self.update({name: _plain(value) for name, value in vars(self).items()})


def _plain(value: object) -> object:
    """Spans and tokens have the keys that they have elsewhere in `Doc.to_json`, and their text."""
    if isinstance(value, Span):
        place = {"start": value.start_char, "end": value.end_char}
        return place | {"label": value.label_, "text": value.text}
    if isinstance(value, Token):
        place = {"id": value.i, "start": value.idx, "end": value.idx + len(value)}
        return place | {"text": value.text}
    return value
