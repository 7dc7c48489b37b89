"""Runs a pipeline on gold sentences."""

from collections.abc import Iterable, Iterator, Sequence

import polytag
from polytag.options import Options
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source
from polytag_training.data.examples import Sentence


def annotate_gold(
    pipeline: Pipeline,
    sentences: Sequence[Sentence],
    tasks: Iterable[str],
    *,
    give_predicates: bool = False,
) -> Iterator[tuple[Sentence, polytag.Sentence]]:
    """Each sentence with the pipeline's result for it, read alone and on its gold tokens."""
    sources = (
        Source(
            tokens=[each.words],
            predicates=[[frame.token for frame in each.frames]] if give_predicates else None,
        )
        for each in sentences
    )
    documents = pipeline.documents(sources, Options(frozenset(tasks)))
    return zip(sentences, (document.sentences[0] for document in documents), strict=True)
