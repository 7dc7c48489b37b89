"""A sentence's results by layer, found through what the tasks declare. Writers walk these."""

from collections.abc import Iterator
from typing import NamedTuple

from polytag.results import Sentence, Span
from polytag.tasks.registry import TASKS


class SpanLayer(NamedTuple):
    name: str  # as in training data and CoNLL columns: "ner"
    field: str  # as in the JSON: "entities"
    spans: list[Span]


def token_layers(sentence: Sentence) -> dict[str, list[str]]:
    """Each layer that has a label for every token. One that has no features gets `_`."""
    tokens = sentence.tokens
    layers = {
        layer: ["_" if (value := getattr(token, field)) is None else str(value) for token in tokens]
        for task in TASKS.values()
        if any(getattr(tokens[0], field, None) is not None for field in task.fills.values())
        for layer, field in task.fills.items()
    }
    custom = [token.custom or {} for token in tokens]
    return layers | {layer: [labels[layer] for labels in custom] for layer in custom[0]}


def span_layers(sentence: Sentence) -> Iterator[SpanLayer]:
    for task in TASKS.values():
        for layer, field in task.fills.items() if task.kind == "spans" else ():
            if (spans := getattr(sentence, field)) is not None:
                yield SpanLayer(layer, field, spans)
    yield from (SpanLayer(name, name, spans) for name, spans in (sentence.custom or {}).items())
