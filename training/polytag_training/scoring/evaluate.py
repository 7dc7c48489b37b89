"""Scores a pipeline against annotated passages, on each layer that both have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import polytag
from polytag.parallel import finish_in_order, join_portions
from polytag.pipeline import Pipeline
from polytag.sources import Source
from polytag_training.corpora.entities import NAME_OF_TYPE, POSSESSIVES
from polytag_training.examples import Passage, Sentence, sentences_of, spans_of, text_of
from polytag_training.scoring.metrics import Key, Tally

Tallies = defaultdict[str, Tally]

_TOKEN_FIELDS = {"xpos": "pos", "upos": "upos", "lemma": "lemma"}
_UNSCORED_ROLES = ("V", "C-V")


def evaluate(pipeline: Pipeline, passages: Sequence[Passage], *, thorough: bool = False) -> Tallies:
    """Score on gold tokens, each sentence alone.

    `thorough` adds the scores that need further runs: from raw text, lower-cased, on given
    predicates, and for fluency.
    """
    tallies: Tallies = defaultdict(Tally)
    sentences = [s for s in sentences_of(passages) if len(s.words) <= pipeline.longest]
    tasks = [task for task in pipeline.tasks if task != "fluency"]
    for gold, found in _annotate(pipeline, sentences, tasks):
        score_sentence(tallies, gold, found)
    if thorough:
        _score_lower_cased(tallies, pipeline, sentences)
        _score_given_predicates(tallies, pipeline, sentences)
        _score_fluency(tallies, pipeline, sentences)
        if "sentence" in pipeline.model.manifest.heads:
            split = [passage for passage in passages if "end" in passage[0].layers]
            sources = (Source([text_of(passage)[0]]) for passage in split)
            for passage, document in zip(split, run(pipeline, sources, ()), strict=True):
                score_boundaries(tallies, passage, document)
    return tallies


def summary(tallies: Tallies) -> dict[str, float]:
    return {name: round(tally.f1(), 2) for name, tally in tallies.items() if tally.gold}


def run(
    pipeline: Pipeline, sources: Iterable[Source], tasks: Iterable[str]
) -> Iterator[polytag.Document]:
    return join_portions(finish_in_order(pipeline.slices(sources, frozenset(tasks)), 1))


def score_sentence(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
    for layer, field in _TOKEN_FIELDS.items():
        if layer in gold.layers and getattr(found.tokens[0], field) is not None:
            for label, token in zip(gold.layers[layer], found.tokens, strict=True):
                tallies[layer].add_choice(label, getattr(token, field))
    by_layer = {"chunk": found.chunks, "ner": found.entities, **(found.custom or {})}
    for layer, spans in by_layer.items():
        if layer in gold.layers and spans is not None:
            tallies[layer].add(set(spans_of(gold.layers[layer])), _keys(spans))
    if "name" in gold.layers and found.entities is not None:
        _score_names(tallies["names"], gold, found)
    if "predicate" in gold.layers and found.frames is not None:
        _score_roles(tallies["srl"], gold, found)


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


def _annotate(
    pipeline: Pipeline, sentences: Sequence[Sentence], tasks: Iterable[str], given: bool = False
) -> Iterator[tuple[Sentence, polytag.Sentence]]:
    sources = (
        Source(tokens=[s.words], predicates=[[f.token for f in s.frames]] if given else None)
        for s in sentences
    )
    return zip(sentences, (d.sentences[0] for d in run(pipeline, sources, tasks)), strict=True)


def _keys(spans: Iterable[polytag.Span], *prefix: int) -> dict[Key, float]:
    return {(*prefix, span.token_start, span.token_end, span.label): span.score for span in spans}


def _score_names(tally: Tally, gold: Sentence, found: polytag.Sentence) -> None:
    """Compare as PER, ORG and LOC, less a leading "the" and a trailing possessive."""
    tags = gold.layers["name"]

    def trim(start: int, end: int, label: str) -> Key:
        start += end - start > 1 and gold.words[start].lower() == "the"
        end -= end - start > 1 and gold.words[end - 1].lower() in POSSESSIVES
        return start, end, label

    predicted = {
        trim(span.token_start, span.token_end, NAME_OF_TYPE[span.label]): span.score
        for span in found.entities or ()
        if span.label in NAME_OF_TYPE and all(tags[span.token_start : span.token_end])
    }
    tally.add({trim(*span) for span in spans_of(tags)}, predicted)


def _score_roles(tally: Tally, gold: Sentence, found: polytag.Sentence) -> None:
    """Compare (predicate, span, label), except at tokens that the corpus left unannotated."""
    expected = {(frame.token, *span) for frame in gold.frames for span in spans_of(frame.roles)}
    predicted: dict[Key, float] = {}
    for frame in found.frames or ():
        if gold.layers["predicate"][frame.token]:
            predicted |= _keys(frame.arguments, frame.token)
    tally.add(
        {key for key in expected if key[-1] not in _UNSCORED_ROLES},
        {key: score for key, score in predicted.items() if key[-1] not in _UNSCORED_ROLES},
    )


def _score_lower_cased(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
    named = [s for s in sentences if "name" in s.layers and "ner" in pipeline.tasks]
    lowered = [Sentence([word.lower() for word in s.words], s.layers) for s in named]
    for gold, found in _annotate(pipeline, lowered, ["ner"]):
        _score_names(tallies["names, lower-cased"], gold, found)


def _score_given_predicates(
    tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]
) -> None:
    framed = [
        s for s in sentences if s.frames and "predicate" in s.layers and "srl" in pipeline.tasks
    ]
    for gold, found in _annotate(pipeline, framed, ["srl"], given=True):
        _score_roles(tallies["srl, given predicates"], gold, found)
        for expected, frame in zip(gold.frames, found.frames or (), strict=True):
            tallies["rolesets"].add_choice(expected.roleset, frame.roleset)


def _score_fluency(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
    """How often a sentence outranks a copy whose middle word is drawn from running text."""
    running = [word for sentence in sentences for word in sentence.words]
    if "fluency" not in pipeline.tasks or len(set(running)) < 2:
        return
    random = Random(0)
    real = [sentence for sentence in sentences if len(sentence.words) >= 5]
    copies = [Sentence(sentence.words.copy()) for sentence in real]
    for copy in copies:
        middle = len(copy.words) // 2
        word = copy.words[middle]
        while copy.words[middle] == word:
            copy.words[middle] = random.choice(running)
    both = (
        [s.fluency or 0 for _, s in _annotate(pipeline, x, ["fluency"])] for x in (real, copies)
    )
    for first, second in zip(*both, strict=True):
        tallies["fluency"].add_choice("real", "real" if first > second else "copy")
