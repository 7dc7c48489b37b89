"""Keeps fine-tuning from erasing what a user's file does not mention.

The bundle's own answers become the targets wherever the file is silent: for the layers that it
lacks, for the types of span that it never uses, and on other text.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from random import Random

from polytag.bundle.loader import Bundle
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source
from polytag.tasks.bio import span_types
from polytag_training.corpora.entities import TYPES_OF_NAME, entities_from_names
from polytag_training.corpora.written import read_written
from polytag_training.data.examples import Passage, Sentence, sentences_of, spans_of
from polytag_training.data.targets import likeliest
from polytag_training.teacher.labeller import Labeller


def steadied(bundle: Bundle, passages: list[Passage]) -> tuple[list[Passage], list[Passage]]:
    """The user's sentences with their gaps filled, and as many others to rehearse beside them.

    The user's are read in pairs, which holds sentence ends steady too.
    """
    sentences = list(sentences_of(passages))
    labels = bundle.manifest.labels
    taught = _taught_types(bundle, sentences)
    for sentence, own in zip(sentences, _label(bundle, passages), strict=True):
        if names := sentence.layers.pop("name", None):
            sentence.layers["ner"] = entities_from_names(sentence.words, names, taught["ner"])
        for layer in taught.keys() & sentence.layers.keys():
            tags = likeliest(own.layers[layer], labels[layer])
            _add_other_types(sentence.layers[layer], tags, taught[layer])
        if "predicate" not in sentence.layers:
            sentence.frames = own.frames
        ends = ["no"] * (len(sentence.words) - 1) + ["yes"]
        sentence.layers = own.layers | {"end": ends} | sentence.layers

    outside = _outside_text("train")
    rehearsed = _label(bundle, Random(0).sample(outside, min(len(outside), len(sentences) + 200)))
    for sentence in rehearsed:
        for layer, types in taught.items():
            either = "|".join(["O", *(f"{edge}-{name}" for edge in "BI" for name in types)])
            tags = likeliest(sentence.layers[layer], labels[layer])
            sentence.layers[layer] = [either] * len(tags)
            _add_other_types(sentence.layers[layer], tags, types)
    pairs = [sentences[i : i + 2] for i in range(0, len(sentences), 2)]
    return pairs, [[sentence] for sentence in rehearsed]


def count_outside(bundle: Bundle) -> dict[str, int]:
    """How many entities of each type, chunks and arguments are found in text that no run sees."""
    pipeline = Pipeline(bundle)
    sources = (Source(tokens=[each.words]) for each in sentences_of(_outside_text("dev")))
    counts: Counter[str] = Counter()
    for document in pipeline.documents(sources, pipeline.options()):
        [sentence] = document.sentences
        counts.update(entity.label for entity in sentence.entities or ())
        counts["chunks"] += len(sentence.chunks or ())
        counts["arguments"] += sum(len(frame.arguments) for frame in sentence.frames or ())
    return dict(counts.most_common())


def _taught_types(bundle: Bundle, sentences: Sequence[Sentence]) -> dict[str, set[str]]:
    """For each layer of spans that the file has, the bundle's types that it uses."""
    heads, taught = bundle.manifest.heads, dict[str, set[str]]()
    for sentence in sentences:
        for layer, tags in sentence.layers.items():
            used = {span.label for span in spans_of(tags)}
            if layer == "name":
                layer, used = "ner", {each for name in used for each in TYPES_OF_NAME[name]}
            if layer in heads and heads[layer].kind == "spans":
                known = span_types(heads[layer].labels[layer])
                taught.setdefault(layer, set()).update(used.intersection(known))
    return taught


def _add_other_types(tags: list[str], own: list[str], taught: Collection[str]) -> None:
    """Copy into `tags` the bundle's own spans of untaught types, where `tags` has no span."""
    for start, end, label in spans_of(own):
        if label not in taught and all(tag[:2] in ("O", "O|") for tag in tags[start:end]):
            tags[start:end] = own[start:end]


def _label(bundle: Bundle, passages: list[Passage]) -> list[Sentence]:
    labeller = Labeller(bundle)
    groups = (labeller.label(group, find_sentences=False) for group in labeller.groups(passages))
    return [sentence for group in groups for sentence in sentences_of(group)]


def _outside_text(split: str) -> list[Passage]:
    return [each for name, corpus in read_written() if f".{split}." in name for each in corpus]
