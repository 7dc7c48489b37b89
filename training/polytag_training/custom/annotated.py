"""A user's annotated file once it is read, with the line that each token came from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from polytag_training.data.examples import Passage, Sentence, spans_of
from polytag_training.errors import DataError

Places = dict[str, list[str]]  # where each label is used


class Example(NamedTuple):
    sentence: Sentence
    places: Sequence[str]  # of each token, such as "line 3"


@dataclass
class Annotated:
    """Until a column is matched with one of a model's layers, the file's name for it is its key."""

    path: Path
    form: str = ""  # such as "doccano"
    examples: list[Example] = field(default_factory=list)
    schemes: dict[str, str] = field(default_factory=dict)  # of each layer that holds spans
    columns: dict[str, str] = field(default_factory=dict)  # that each matched layer came from
    notes: dict[str, list[str]] = field(default_factory=dict)  # what was done, and at which places

    def note(self, place: str, what: str) -> None:
        self.notes.setdefault(what, []).append(place)

    def error(self, place: str, reason: str) -> DataError:
        return DataError(f"{self.path}, {place}: {reason}.")

    @property
    def layers(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.examples for name in each.sentence.layers))

    def having(self, layer: str) -> Iterator[Example]:
        return (each for each in self.examples if layer in each.sentence.layers)

    def tags(self, layer: str) -> Counter[str]:
        return Counter(tag for each in self.having(layer) for tag in each.sentence.layers[layer])

    def labels(self, layer: str) -> Places:
        """The places of each label's spans, or of its tokens. The commonest label is first."""
        found: Places = {}
        for sentence, places in self.having(layer):
            tags = sentence.layers[layer]
            is_spans = layer in self.schemes
            starts = ((s.start, s.label) for s in spans_of(tags)) if is_spans else enumerate(tags)
            for start, label in starts:
                if label:
                    found.setdefault(label, []).append(places[start])
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    def keep(self, columns: dict[str, str]) -> None:
        """Keep only these columns, each under the name of its layer."""
        self.columns = columns
        self.schemes = {
            new: self.schemes[old] for new, old in columns.items() if old in self.schemes
        }
        for sentence, _ in self.examples:
            had = sentence.layers
            sentence.layers = {new: had[old] for new, old in columns.items() if old in had}

    def drop(self, layer: str) -> None:
        for sentence, _ in self.examples:
            sentence.layers.pop(layer, None)

    def passages(self) -> list[Passage]:
        """Each sentence, to be read alone."""
        return [[each.sentence] for each in self.examples]
