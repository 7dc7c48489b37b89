"""A reproducible, weighted sample of paragraphs from a folder of unlabelled text."""

import json
import lzma
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from polytag.options import Markup, Options
from polytag.pipeline.sources import Source, cut_sections
from polytag.text.lexemes import Break, Lexer
from polytag_training.corpora.treebanks import MASC_DEV
from polytag_training.data.sources import listed_sources, source_name

HELD_OUT_SHARE = 0.03
LONGEST_PARAGRAPH = 110  # words; longer ones are cut, to keep transformer inputs short

_RARE_RANK = 6000  # in the word table
_NAME_OR_VERB = re.compile(r" ([A-Z][A-Za-z]+|[a-z]{3,}ed)\b")
_AMOUNT = re.compile(r"[$\xa3\u20ac] ?\d|\d(?:%| percent| per cent| [mb]illion)")


class Paragraph(NamedTuple):
    source: str
    text: str

    @property
    def n_words(self) -> int:
        return len(self.text.split())


def sample_paragraphs(
    folder: Path,
    weights: Mapping[str, float],
    lexer: Lexer | None = None,
    *,
    held_out: bool = False,
) -> list[Paragraph]:
    """Order all paragraphs so that any prefix is a weighted sample.

    A source is a `.txt` file or a `.jsonl` or `.jsonl.xz` file of `{"text": ...}` lines, named by
    its stem. Its weight is 1 unless given. A fixed share of documents is only ever `held_out`, and
    of the rest, paragraphs with more to teach are likelier. With a `lexer`, sources that keep their
    layout are read as polytag reads documents.
    """
    keyed = []
    for path in sorted(folder.rglob("*")):
        source = source_name(path)
        weight, listed = weights.get(source, 1.0), listed_sources().get(source)
        for document in documents(path) if weight else ():
            if (_uniform("document" + document) < HELD_OUT_SHARE) != held_out:
                continue
            if lexer and listed and listed.markup:
                document = as_read(document, listed.markup, lexer)
            for text in _paragraphs(document):
                own = weight if held_out or not lexer else weight * richness(text, lexer.ranks)
                keyed.append((-math.log(_uniform(text)) / own, Paragraph(source, text)))
    return [paragraph for _, paragraph in sorted(set(keyed))]


def as_read(document: str, markup: Markup, lexer: Lexer) -> str:
    """What the encoder sees of a document, with a blank line at each boundary."""
    options = Options(frozenset(), markup=markup)
    pieces: list[str] = []
    for section in cut_sections([Source([document])], options):
        lexemes = list(section.lexemes(options, lexer))
        spaces = lexer.unpack(lexemes)[:, -1].tolist()
        for lexeme, space in zip(lexemes, spaces, strict=True):
            pieces += "\n\n" if lexeme.before == Break.PARAGRAPH else " " * space, lexeme.form
        pieces.append("\n\n")
    return "".join(pieces)


def richness(text: str, ranks: Mapping[str, int]) -> float:
    """From 0.3 to 3: how full a paragraph is of rare names, rare verbs and amounts."""
    n_rare = sum(
        ranks.get(word.lower(), _RARE_RANK) >= _RARE_RANK for word in _NAME_OR_VERB.findall(text)
    )
    return min(3, 0.3 + 15 * (n_rare + len(_AMOUNT.findall(text))) / (text.count(" ") + 10))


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
    """A file's documents, less those of MASC whose gold labels are held out."""
    if path.suffix == ".txt":
        yield path.read_text(encoding="utf-8-sig")
    elif path.name.endswith((".jsonl", ".jsonl.xz")):
        opener = lzma.open if path.suffix == ".xz" else open
        with opener(path, "rt", encoding="utf-8-sig") as lines:
            for record in (json.loads(line) for line in lines if line.strip()):
                if not any(name in str(record.get("id")) for name in MASC_DEV):
                    yield record["text"]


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
