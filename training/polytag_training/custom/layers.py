"""Works out which of a model's layers the columns of a user's file are."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path

from polytag.bio import tags_of
from polytag.bundle import Bundle
from polytag_training.errors import DataError
from polytag_training.examples import Passage, Sentence, sentences_of, spans_of
from polytag_training.tasks import TASKS

_RESERVED = {"encoder", "word", "lemma", "name", "names", "tokens", "sentences", "rolesets"}
_NAMES = ["O", *(f"{edge}-{name}" for edge in "BI" for name in ("PER", "ORG", "LOC", "MISC"))]
_NOT_LEARNED = ("lemma", "relation", "end", "predicate")


def check_task_name(name: str, bundle: Bundle) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise DataError("A task's name is a lower-case letter, then letters, digits, _ or -.")
    layers = {layer for task in TASKS.values() for layer in task.layers}
    if name in {*TASKS, *layers, *_RESERVED, *bundle.manifest.heads}:
        raise DataError(f"The name {name} is taken; choose another for the task.")


def keep_one_layer(passages: list[Passage], layer: str | None, name: str, path: Path) -> None:
    """Make one column the task `name`. A plain tag becomes a span of one token, unless it is O."""
    sentences = list(sentences_of(passages))
    counts = _count_labels(sentences)
    offered = list(counts.keys() - {"end"})
    with_spans = {each for each in offered if all(map(_is_span_tag, counts[each]))}
    if layer is None and all(each.isdigit() for each in offered):
        layer = max(with_spans or offered, key=int, default=None)
    layer = layer or (name if name in offered else offered[0] if len(offered) == 1 else None)
    if layer is None or layer not in offered:
        raise DataError(
            f"Say which column of {path} to learn with --layer: {', '.join(sorted(offered))}."
        )
    columns = [sentence.layers.get(layer, [""] * len(sentence.words)) for sentence in sentences]
    if layer not in with_spans:
        columns = [[tag if tag in ("O", "") else f"B-{tag}" for tag in tags] for tags in columns]
    for sentence, tags in zip(sentences, columns, strict=True):
        sentence.layers, sentence.frames = {name: tags}, []


def match_layers(
    passages: list[Passage], known: Mapping[str, list[str]], path: Path, warn: Callable[[str], None]
) -> None:
    """Name unnamed columns by the labels that they hold, and check all labels against `known`."""
    sentences = list(sentences_of(passages))
    choices = {layer: labels for layer, labels in known.items() if layer not in ("role", "end")}
    for column, counts in _count_labels(sentences).items():
        if column in _NOT_LEARNED:
            continue
        del counts[""], counts["O"]
        layer = column
        if column.isdigit():
            layer = max(choices, key=lambda layer: sum(counts[label] for label in choices[layer]))
        if (
            "B-PER" in counts
            and counts.keys() <= set(_NAMES)
            and (column.isdigit() or layer == "ner")
        ):
            layer = "name"
        unknown = sorted(counts.keys() - set(_NAMES if layer == "name" else known.get(layer, ())))
        n_unknown = sum(counts[label] for label in unknown)
        if unknown and (layer not in ("xpos", "upos") or 5 * n_unknown > counts.total()):
            raise DataError(
                f"Column {column} of {path} has labels that the model lacks"
                f" ({', '.join(unknown[:5])}); teach them with add-task, or leave the column out"
                " with --columns."
            )
        if unknown:
            warn(f"{path}: {n_unknown} tokens have tags that the model lacks: {' '.join(unknown)}")
        for sentence in (each for each in sentences if column in each.layers):
            tags = sentence.layers.pop(column)
            if layer == "name":
                tags = tags_of((span for span in spans_of(tags) if span.label != "MISC"), len(tags))
            if counts or not column.isdigit():
                sentence.layers[layer] = tags
    roles = {tag for sentence in sentences for frame in sentence.frames for tag in frame.roles}
    if unknown := sorted(roles - set(known.get("role", ()))):
        warn(f"{path}: the model lacks these roles, and will not learn them: {' '.join(unknown)}")


def _is_span_tag(tag: str) -> bool:
    return tag == "O" or tag[:2] in ("B-", "I-")


def _count_labels(sentences: list[Sentence]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for layer, tags in sentence.layers.items():
            counts.setdefault(layer, Counter()).update(tags)
    return counts
