"""The library's one class."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any

from polytag.bundle import SHIPPED, Bundle
from polytag.errors import BundleError, InputError
from polytag.parallel import finish_in_order, join_portions
from polytag.pipeline import Pipeline
from polytag.results import Document
from polytag.similar import Similar, similar_words
from polytag.sources import Offsets, Source, Split, make_source

Tokens = Sequence[Sequence[str]]
Predicates = Sequence[Sequence[int]]


class Tagger:
    """Annotates English with the shipped model, or with the bundle in the folder `model`.

    A Tagger may be shared between threads. It also uses `threads` of its own for long input.
    """

    def __init__(self, model: str | PathLike[str] | None = None, *, threads: int = 1) -> None:
        if threads < 1:
            raise InputError(f"`threads` must be 1 or more, not {threads}.")
        self._folder = None if model is None else Path(model).absolute()
        self._threads = threads
        self._bundle = Bundle(self._folder or SHIPPED)
        self._pipeline = Pipeline(self._bundle)

    @property
    def name(self) -> str:
        return self._bundle.manifest.name

    @property
    def tasks(self) -> list[str]:
        """Every task that the model has."""
        return list(self._pipeline.tasks)

    def annotate(
        self,
        text: str | None = None,
        *,
        tokens: Tokens | None = None,
        tasks: Iterable[str] | None = None,
        split: Split = "auto",
        predicates: Predicates | None = None,
        offsets: Offsets = "codepoint",
    ) -> Document:
        """Annotate one document: raw `text`, or your own sentences of `tokens`."""
        document = text if tokens is None else tokens
        if document is None or (text is None) == isinstance(document, str) or (text and tokens):
            raise InputError("Pass either one string or `tokens`; for many texts, use `pipe`.")
        source = make_source(document, split=split, offsets=offsets, predicates=predicates)
        return next(self._run([source], tasks))

    def pipe(
        self,
        texts: Iterable[str | Tokens],
        *,
        tasks: Iterable[str] | None = None,
        split: Split = "auto",
        predicates: Iterable[Predicates] | None = None,
        offsets: Offsets = "codepoint",
    ) -> Iterator[Document]:
        """Annotate documents lazily, in batches and in order. Each is a string, or `tokens`.

        `predicates`, if given, has an item for each document.
        """
        if isinstance(texts, str):
            raise InputError("`pipe` takes many texts; for one string, use `annotate`.")
        given = repeat(None) if predicates is None else predicates
        sources = (
            make_source(document, split=split, offsets=offsets, predicates=indexes)
            for document, indexes in zip(texts, given, strict=predicates is not None)
        )
        return self._run(sources, tasks)

    def similar(self, word: str, limit: int = 10) -> list[Similar]:
        """The words most closely related to `word`, as (word, score) pairs."""
        return similar_words(self._bundle, word, limit)

    def _run(self, sources: Iterable[Source], tasks: Iterable[str] | None) -> Iterator[Document]:
        slices = self._pipeline.slices(sources, self._pipeline.choose_tasks(tasks))
        return join_portions(finish_in_order(slices, self._threads))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the model and does not hold it, so it is cheap to send with each task."""
        return _reopen, (self._folder, self._threads, self._bundle.hash)

    def __repr__(self) -> str:
        return f"<Tagger {self.name}: {', '.join(self.tasks)}>"


@lru_cache(maxsize=4)
def _reopen(folder: Path | None, threads: int, expected_hash: str) -> Tagger:
    tagger = Tagger(folder, threads=threads)
    if tagger._bundle.hash != expected_hash:
        raise BundleError(
            f"{tagger._bundle.folder} is not the model that this Tagger was pickled with;"
            " install the same polytag and bundle on every machine."
        )
    return tagger
