"""Annotated sentences, as every corpus reader gives them and as training takes them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from polytag.bundle.rolesets import AUXILIARIES
from polytag.text.tokenizer import tokenize
from polytag_training.files import atomic

# One label for each token. A label is a string: "" where it is not known, and "A|B" where it is
# one of several. A teacher's labels are an array of its likeliest classes (see `targets`).
Labels = Any

_LONGEST_PASSAGE = 120  # words; a longer paragraph is cut between sentences


class Frame(msgspec.Struct, gc=False):
    token: int
    roleset: str
    tag: str  # the predicate's Penn tag, which narrows the choice of roleset
    roles: Labels  # may be empty, for a frame that only teaches its roleset

    @property
    def is_auxiliary(self) -> bool:
        """PropBank's annotators marked the passive's "get" as get.03 (become) with no arguments."""
        if self.roleset == "get.03" and isinstance(self.roles, list):
            return not any("ARG" in tag for tag in self.roles)
        return self.roleset in AUXILIARIES


class Sentence(msgspec.Struct, gc=False):
    words: list[str]
    layers: dict[str, Labels] = {}  # a sentence may lack any layer
    frames: list[Frame] = []
    spaces: list[bool] | None = None  # whether a space precedes each word

    def select(self, kept: Sequence[int]) -> Sentence:
        """The sentence with only these tokens, less the frames whose predicates are gone."""

        def pick(values: Labels) -> Labels:
            if not len(values):
                return values
            return [values[i] for i in kept] if isinstance(values, list) else values[list(kept)]

        layers = {name: pick(labels) for name, labels in self.layers.items()}
        if isinstance(heads := layers.get("head"), list):
            moved = {str(old): str(new) for new, old in enumerate(kept)}
            layers["head"] = [moved.get(head, "") for head in heads]
        return Sentence(
            pick(self.words),
            layers,
            [
                Frame(kept.index(frame.token), frame.roleset, frame.tag, pick(frame.roles))
                for frame in self.frames
                if frame.token in kept
            ],
            self.spaces and pick(self.spaces),
        )


Passage = list[Sentence]  # what lies between two boundaries: a paragraph, or a sentence read alone


class Span(NamedTuple):
    start: int
    end: int
    label: str


def spans_of(tags: Sequence[str]) -> list[Span]:
    """Read IOB1, BIO or BIOES tags. Anything else is outside every span."""
    spans: list[Span] = []
    is_open = False
    for i, tag in enumerate(tags):
        prefix, label = tag[:2], tag[2:]
        if prefix in ("I-", "E-") and is_open and spans[-1].label == label:
            spans[-1] = spans[-1]._replace(end=i + 1)
        elif prefix in ("B-", "I-", "E-", "S-"):
            spans.append(Span(i, i + 1, label))
        is_open = prefix in ("B-", "I-")
    return spans


def sentences_of(passages: Iterable[Passage]) -> Iterator[Sentence]:
    return (sentence for passage in passages for sentence in passage)


def count_words(passage: Passage) -> int:
    return sum(len(sentence.words) for sentence in passage)


def shorten(passages: Sequence[Passage]) -> Iterator[Passage]:
    for passage in passages:
        part: Passage = []
        for sentence in passage:
            if part and count_words([*part, sentence]) > _LONGEST_PASSAGE:
                yield part
                part = []
            part.append(sentence)
        yield part


def text_of(passage: Passage) -> tuple[str, list[tuple[int, int]]]:
    """The passage as raw text, and where each word starts and ends in it."""
    text, offsets = "", []
    for sentence in passage:
        spaces = sentence.spaces or [True] * len(sentence.words)
        for word, space in zip(sentence.words, spaces, strict=True):
            text += " " + word if space and text else word
            offsets.append((len(text) - len(word), len(text)))
    return text, offsets


def tags_at(passage: Passage, spans: Iterable[tuple[int, int, str]]) -> list[str]:
    """BIO tags from spans of `text_of`'s characters. Where one does not fit, tags are unknown."""
    _, offsets = text_of(passage)
    tags = ["O"] * len(offsets)
    for start, end, label in spans:
        inside = [i for i, (first, last) in enumerate(offsets) if first < end and last > start]
        fits = bool(inside) and offsets[inside[0]][0] == start and offsets[inside[-1]][1] - end < 2
        for i in inside:
            tags[i] = f"{'B' if i == inside[0] else 'I'}-{label}" if fits else ""
    return tags


def tokenized(text: str) -> Sentence:
    tokens = list(tokenize(text))
    return Sentence([word for _, word in tokens], spaces=[bool(gap) for gap, _ in tokens])


def write_passages(path: Path, passages: Iterable[Passage]) -> None:
    with atomic(path) as partial:
        partial.write_bytes(msgspec.json.Encoder().encode_lines(passages))


def read_passages(path: Path) -> list[Passage]:
    return msgspec.json.Decoder(Passage).decode_lines(path.read_bytes())
