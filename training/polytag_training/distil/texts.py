"""A reproducible, weighted sample of paragraphs from a folder of unlabelled text."""

import json
import lzma
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import msgspec

HELD_OUT_SHARE = 0.03
LONGEST_PARAGRAPH = 110  # words; longer ones are cut, to keep transformer inputs short


class Paragraph(NamedTuple):
    source: str
    text: str

    @property
    def n_words(self) -> int:
        return len(self.text.split())


class SourceWeights(msgspec.Struct, forbid_unknown_fields=True):
    """How much likelier than usual each source's paragraphs are to be drawn, for each purpose."""

    entities: dict[str, float] = {}  # for spaCy to label
    teacher: dict[str, float] = {}  # for the teacher to label
    edited: dict[str, float] = {}  # for the held-out entity sets

    @classmethod
    def read(cls, path: Path) -> "SourceWeights":
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=cls)


def sample_paragraphs(
    folder: Path, weights: Mapping[str, float], *, held_out: bool = False
) -> list[Paragraph]:
    """Order all paragraphs so that any prefix is a sample weighted by source.

    A source is a `.txt` file or a `.jsonl` or `.jsonl.xz` file of `{"text": ...}` lines, named by
    its stem. Its weight is 1 unless given. A fixed share of documents is only ever `held_out`.
    """
    keyed = []
    for path in sorted(folder.rglob("*")):
        source = path.name.split(".")[0]
        weight = weights.get(source, 1.0)
        for document in documents(path) if weight else ():
            if (_uniform("document" + document) < HELD_OUT_SHARE) == held_out:
                keyed += [
                    (-math.log(_uniform(text)) / weight, Paragraph(source, text))
                    for text in _paragraphs(document)
                ]
    return [paragraph for _, paragraph in sorted(set(keyed))]


def shards(paragraphs: Iterable[Paragraph], n_words: int) -> Iterator[list[Paragraph]]:
    """Group paragraphs, in order, into lists of about `n_words` words."""
    shard, size = [], 0
    for paragraph in paragraphs:
        shard.append(paragraph)
        size += paragraph.n_words
        if size >= n_words:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def documents(path: Path) -> Iterator[str]:
    if path.suffix == ".txt":
        yield path.read_text(encoding="utf-8-sig")
    elif path.name.endswith((".jsonl", ".jsonl.xz")):
        opener = lzma.open if path.suffix == ".xz" else open
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            yield from (json.loads(line)["text"] for line in lines if line.strip())


def _paragraphs(document: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\s*\n", document):
        words: list[str] = []
        for sentence in re.split(r"(?<=[a-z]{3}[.?!])\s+(?=[A-Z])", paragraph):
            following = sentence.split()
            if words and len(words) + len(following) > LONGEST_PARAGRAPH:
                yield " ".join(words)
                words = []
            if len(following) <= 2 * LONGEST_PARAGRAPH:
                words += following
        if words:
            yield " ".join(words)


def _uniform(text: str) -> float:
    digest = blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return (int.from_bytes(digest) + 1) / 2**48
