"""The library's one class."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from polytag.bundle.loader import SHIPPED, Bundle
from polytag.errors import BundleError, InputError
from polytag.options import Markup, Offsets, Options, Split
from polytag.pipeline.assemble import Portion, join_portions
from polytag.pipeline.parallel import render_in_parallel
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source, make_source
from polytag.results import Document, Sentence
from polytag.tasks.similar import Similar, similar_words

Tokens = Sequence[Sequence[str]]
Predicates = Sequence[Sequence[int]]


class Tagger:
    """Annotates English with the shipped model, or with the bundle in the folder `model`.

    A Tagger may be shared between threads. For long input it uses `threads` cores: the caller's,
    and a worker process for each of the others.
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
        markup: Markup = "none",
        min_score: float | None = None,
    ) -> Document:
        """Annotate one document: raw `text`, or your own sentences of `tokens`."""
        document = text if tokens is None else tokens
        if document is None or (text is None) == isinstance(document, str) or (text and tokens):
            raise InputError("Pass either one string or `tokens`; for many texts, use `pipe`.")
        options = self._pipeline.options(
            tasks, split=split, offsets=offsets, markup=markup, min_score=min_score
        )
        return next(self._run([make_source(document, options, predicates)], options))

    def pipe(
        self,
        texts: Iterable[str | Tokens],
        *,
        tasks: Iterable[str] | None = None,
        split: Split = "auto",
        predicates: Iterable[Predicates] | None = None,
        offsets: Offsets = "codepoint",
        markup: Markup = "none",
        min_score: float | None = None,
    ) -> Iterator[Document]:
        """Annotate documents lazily, in batches and in order. Each is a string, or `tokens`.

        `predicates`, if given, has an item for each document.
        """
        if isinstance(texts, str):
            raise InputError("`pipe` takes many texts; for one string, use `annotate`.")
        given = repeat(None) if predicates is None else predicates
        options = self._pipeline.options(
            tasks, split=split, offsets=offsets, markup=markup, min_score=min_score
        )
        sources = (
            make_source(document, options, indexes)
            for document, indexes in zip(texts, given, strict=predicates is not None)
        )
        return self._run(sources, options)

    def similar(self, word: str, limit: int = 10) -> list[Similar]:
        """The words most closely related to `word`, as (word, score) pairs."""
        return similar_words(self._bundle, word, limit)

    def _run(self, sources: Iterable[Source], options: Options) -> Iterator[Document]:
        rendered = render_in_parallel(self._pipeline, sources, options, _Sentences, self._threads)
        return join_portions(Portion(each.value, each.is_last) for each in rendered)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the model and does not hold it, so it is cheap to send with each task."""
        return _reopen, (self._folder, self._threads, self._bundle.hash)

    def __repr__(self) -> str:
        return f"<Tagger {self.name}: {', '.join(self.tasks)}>"


class _Sentences(list[Sentence]):
    """Crosses between processes as MessagePack, which is several times quicker than pickle."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (msgspec.msgpack.encode(self),)


def _unpack(packed: bytes) -> list[Sentence]:
    return msgspec.msgpack.decode(packed, type=list[Sentence])


@lru_cache(maxsize=4)
def _reopen(folder: Path | None, threads: int, expected_hash: str) -> Tagger:
    tagger = Tagger(folder, threads=threads)
    if tagger._bundle.hash != expected_hash:
        raise BundleError(
            f"{tagger._bundle.folder} is not the model that this Tagger was pickled with;"
            " install the same polytag and bundle on every machine."
        )
    return tagger
