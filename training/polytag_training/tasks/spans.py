"""Heads that mark labelled spans with BIO tags: chunks, entities, and users' own tasks."""

from collections.abc import Iterable

import polytag
from polytag.output.layers import span_layers
from polytag.pipeline.run import Pipeline
from polytag.tasks.bio import bio_labels
from polytag_training.corpora.entities import NAME_OF_TYPE, POSSESSIVES
from polytag_training.data.examples import Sentence, spans_of
from polytag_training.scoring.metrics import Key, Tallies, Tally, scores_by_key
from polytag_training.scoring.running import annotate_gold
from polytag_training.tasks.tags import Tags


class Spans(Tags):
    def classes(self, layer: str, sentences: Iterable[Sentence]) -> list[str]:
        tags = super().classes(layer, sentences)
        return bio_labels(sorted({tag[2:] for tag in tags if tag != "O"}))

    def calibrated_by(self) -> tuple[str, ...]:
        """Gold data marks entities only as names: people, organisations and places."""
        return (*self.task.layers, "names") if "ner" in self.task.layers else self.task.layers

    @staticmethod
    def score(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
        for layer, _, spans in span_layers(found):
            if layer in gold.layers:
                tallies[layer].add_spans(set(spans_of(gold.layers[layer])), scores_by_key(spans))
        if "name" in gold.layers and found.entities is not None:
            _score_names(tallies["names"], gold, found)

    @staticmethod
    def score_further(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
        named = [each for each in sentences if "name" in each.layers and "ner" in pipeline.tasks]
        lowered = [Sentence([word.lower() for word in each.words], each.layers) for each in named]
        for gold, found in annotate_gold(pipeline, lowered, ["ner"]):
            _score_names(tallies["names, lower-cased"], gold, found)


def _score_names(tally: Tally, gold: Sentence, found: polytag.Sentence) -> None:
    """Compare as PER, ORG and LOC, less a leading "the" and a trailing possessive."""
    tags, entities = gold.layers["name"], found.entities or []

    def trim(start: int, end: int, label: str) -> Key:
        start += end - start > 1 and gold.words[start].lower() == "the"
        end -= end - start > 1 and gold.words[end - 1].lower() in POSSESSIVES
        return start, end, label

    predicted = {
        trim(span.token_start, span.token_end, NAME_OF_TYPE[span.label]): span.score
        for span in entities
        if span.label in NAME_OF_TYPE and all(tags[span.token_start : span.token_end])
    }
    tally.add_spans({trim(*span) for span in spans_of(tags)}, predicted, scores_by_key(entities))
