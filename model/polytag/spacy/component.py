"""The component: it gives a Doc's tokens to the tagger, and writes the results on the Doc."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc, Span

import polytag
from polytag.output.layers import span_layers
from polytag.spacy.entities import set_entities
from polytag.spacy.frames import set_frames
from polytag.spacy.parse import set_parse
from polytag.spacy.sentences import Aligned, find_sentences
from polytag.spacy.triples import set_triples


class Component:
    def __init__(self, tagger: polytag.Tagger, tasks: list[str] | None) -> None:
        self.tagger = tagger
        self.tasks = tasks
        # One word's result shows what these tasks fill, which an empty Doc must be given too.
        [self._sample] = tagger.annotate(tokens=[["word"]], tasks=tasks).sentences

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """polytag sizes its own batches."""
        ahead, behind = tee((doc, find_sentences(doc, self.tagger)) for doc in docs)
        words = ([[token.text for token in each] for each in sentences] for _, sentences in ahead)
        results = self.tagger.pipe(words, tasks=self.tasks)
        for (doc, sentences), result in zip(behind, results, strict=True):
            pairs = zip(sentences, result.sentences, strict=True)
            self._apply(doc, [Aligned(*pair) for pair in pairs])
            yield doc

    def _apply(self, doc: Doc, sentences: list[Aligned]) -> None:
        _set_tags(sentences)
        self._set_span_groups(doc, sentences)
        if self._sample.entities is not None:
            set_entities(doc, sentences)
        if self._sample.tokens[0].head is not None:
            set_parse(doc, sentences)
        if self._sample.frames is not None:
            set_frames(doc, sentences)
        if self._sample.triples is not None:
            set_triples(doc, sentences)

    def _set_span_groups(self, doc: Doc, sentences: list[Aligned]) -> None:
        groups: dict[str, list[Span]] = {layer.field: [] for layer in span_layers(self._sample)}
        groups.pop("entities", None)  # they go in `doc.ents`
        for sentence in sentences:
            for layer in span_layers(sentence.result):
                if layer.field in groups:
                    groups[layer.field] += map(sentence.span, layer.spans)
        doc.spans.update(groups)


@Language.factory(
    "polytag",
    default_config={"model": None, "tasks": None},
    assigns=[
        *("token.tag", "token.pos", "token.lemma", "token.head", "token.dep", "token.morph"),
        *("doc.ents", "doc.spans", "doc._.frames", "doc._.triples", "span._.entity_score"),
    ],
)
def make_component(
    nlp: Language, name: str, model: str | None, tasks: list[str] | None
) -> Component:
    return Component(polytag.Tagger(model), tasks)


def _set_tags(sentences: list[Aligned]) -> None:
    for tokens, result in sentences:
        for token, found in zip(tokens, result.tokens, strict=True):
            if found.pos and found.upos and found.lemma:
                token.tag_, token.pos_, token.lemma_ = found.pos, found.upos, found.lemma
