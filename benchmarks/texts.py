"""Text to time on: documents of every genre that no training or tuning step ever draws."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import click

from polytag import Tagger
from polytag_training.data.texts import sample_paragraphs

text_folder = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


class Texts:
    """Each call takes the next stretch of text, so caches have not seen it."""

    def __init__(self, folder: Path) -> None:
        self._paragraphs = cycle(each.text for each in sample_paragraphs(folder, {}, held_out=True))
        self._tagger = Tagger()

    def paragraphs(self, count: int) -> list[str]:
        return list(islice(self._paragraphs, count))

    def sentences(self, count: int) -> list[str]:
        documents = self._tagger.pipe(self._paragraphs, tasks=[])
        return list(islice((s.text for document in documents for s in document.sentences), count))

    def document(self, n_characters: int) -> str:
        return "".join(_until(n_characters, (f"{each}\n\n" for each in self._paragraphs)))[
            :n_characters
        ]


def count_words(texts: Iterable[str]) -> int:
    """Words are counted at white space, so that both systems are credited with the same."""
    return sum(len(text.split()) for text in texts)


def _until(n_characters: int, pieces: Iterator[str]) -> Iterator[str]:
    while n_characters > 0:
        yield (piece := next(pieces))
        n_characters -= len(piece)
