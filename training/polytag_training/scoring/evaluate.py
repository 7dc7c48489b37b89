"""Scores a pipeline against annotated passages, on each layer that both have."""

from collections import defaultdict
from collections.abc import Sequence

import polytag
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source
from polytag_training.data.examples import Passage, Sentence, sentences_of, text_of
from polytag_training.scoring.metrics import Key, Tallies, Tally
from polytag_training.scoring.running import annotate_gold
from polytag_training.tasks.registry import KINDS


def evaluate(pipeline: Pipeline, passages: Sequence[Passage], *, thorough: bool = False) -> Tallies:
    """Score on gold tokens, each sentence alone.

    `thorough` adds the scores that need further runs: from raw text, lower-cased, on given
    predicates, and for fluency.
    """
    tallies: Tallies = defaultdict(Tally)
    sentences = [s for s in sentences_of(passages) if len(s.words) <= pipeline.longest]
    for gold, found in annotate_gold(pipeline, sentences, pipeline.tasks):
        score_sentence(tallies, gold, found)
    if thorough:
        for kind in KINDS.values():
            kind.score_further(tallies, pipeline, sentences)
        if "sentence" in pipeline.model.manifest.heads:
            split = [passage for passage in passages if "end" in passage[0].layers]
            sources = (Source([text_of(passage)[0]]) for passage in split)
            documents = pipeline.documents(
                sources, pipeline.options({"parse"}.intersection(pipeline.tasks))
            )
            for passage, document in zip(split, documents, strict=True):
                score_boundaries(tallies, passage, document)
                for kind in KINDS.values():
                    kind.score_raw(tallies, passage, document)
    return tallies


def summary(tallies: Tallies) -> dict[str, float]:
    return {name: round(tally.f1(), 2) for name, tally in tallies.items() if tally.gold}


def score_sentence(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
    for kind in KINDS.values():
        kind.score(tallies, gold, found)


def score_boundaries(tallies: Tallies, passage: Passage, document: polytag.Document) -> None:
    offsets = text_of(passage)[1]
    tokens = (token for sentence in document.sentences for token in sentence.tokens)
    found: dict[Key, float] = {(token.start, token.end, ""): 1.0 for token in tokens}
    tallies["tokens"].add({(start, end, "") for start, end in offsets}, found)
    gold = set()
    for sentence in passage:
        gold.add((offsets[0][0], offsets[len(sentence.words) - 1][1], ""))
        offsets = offsets[len(sentence.words) :]
    tallies["sentences"].add(gold, {(s.start, s.end, ""): 1.0 for s in document.sentences})
