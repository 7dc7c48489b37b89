"""Works out which of a model's layers the columns of a user's file are."""

import re
from collections.abc import Collection

from polytag.bundle.manifest import Manifest
from polytag.results import tags_of
from polytag.tasks.bio import span_types
from polytag.tasks.registry import TASKS, task_of
from polytag_training.custom.annotated import Annotated, Places
from polytag_training.custom.checks import (
    check_known,
    check_named,
    check_new_labels,
    check_roles,
    check_trees,
    count_among,
)
from polytag_training.data.examples import spans_of
from polytag_training.errors import DataError

_RESERVED = {"encoder", "word", "lemma", "name", "names", "tokens", "sentences", "rolesets"}
_LAYERS = {layer for task in TASKS.values() for layer in task.layers}
_NAMES = ["PER", "ORG", "LOC", "MISC"]  # CoNLL-2003's, which are known as the layer `name`
_UNCHECKED = ("lemma", "end", "predicate")

_Layers = dict[str, list[str]]  # each with its labels


def check_task_name(name: str, manifest: Manifest) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise DataError("A task's name is a lower-case letter, then letters, digits, _ or -.")
    if name in {*TASKS, *_LAYERS, "head", *_RESERVED, *manifest.heads}:
        raise DataError(f"The name {name} is taken; choose another for the task.")


def keep_one_layer(file: Annotated, column: str | None, name: str, meant: Collection[str]) -> None:
    """Make one column the task `name`. Without O, each of its tags is a span of one token."""
    offered = [each for each in file.layers if each != "end"]
    if column is None and offered and (len(offered) == 1 or _LAYERS.isdisjoint(offered)):
        with_spans = [each for each in offered if each in file.schemes]
        column = name if name in offered else (with_spans or offered)[-1]
    if (column := column or name) not in offered:
        choices = ", ".join(offered) or "it has none with tags"
        raise DataError(f"Say which column of {file.path} to learn with --layer: {choices}.")
    check_new_labels(file, column, meant)
    _as_spans(file, column)
    file.keep({name: column})
    for sentence, _ in file.examples:
        sentence.frames = []


def match_layers(
    file: Annotated, manifest: Manifest, *, task: str | None = None, is_for_scoring: bool = False
) -> None:
    """Name each column by the labels that it holds, and check them against the model's.

    With `task`, only that task's layers are looked for. A score can count a label that the model
    lacks as missed, but training cannot learn one.
    """
    spans, tags = _layers_of(manifest, task)
    matched: dict[str, str] = {}
    for column in file.layers:
        choices, labels = spans if column in file.schemes else tags, file.labels(column)
        check_named(file, column)
        if column in _UNCHECKED or (column == "head" and "relation" in tags):
            matched[column] = column
        elif not choices or (column in {*_LAYERS, "head"} and column not in choices):
            file.note(f"column {column}", "a column that the model has no use for was passed over")
        elif labels or column in choices:
            layer, known = _choose_layer(column, labels, choices)
            check_known(file, column, layer, known, is_for_scoring)
            if matched.setdefault(layer, column) != column:
                raise DataError(
                    f"Columns {matched[layer]} and {column} of {file.path} both seem to be"
                    f" {layer}; name them with --columns."
                )
            if layer in spans:
                _as_spans(file, column)
    file.keep(matched)
    if not matched.keys() - {"lemma", "end"}:
        raise DataError(f"{file.path} marks nothing that the model has a head for.")
    _drop_miscellaneous(file)
    check_trees(file)
    check_roles(file, manifest.labels.get("role", ()))


def _layers_of(manifest: Manifest, only: str | None) -> tuple[_Layers, _Layers]:
    """The layers that a column of spans may be, and those that a column of plain tags may be."""
    if only and only not in manifest.heads:
        raise DataError(f"The model has no task {only}.")
    spans, tags = {}, {}
    for name, head in manifest.heads.items():
        task = task_of(name, head)
        for layer, labels in head.labels.items() if only in (None, name, task.part_of) else ():
            if head.kind == "spans":
                spans[layer] = labels = span_types(labels)
            if layer not in ("role", *_UNCHECKED) and not (head.kind == "spans" and task.fills):
                tags[layer] = labels
    return spans, tags


def _choose_layer(column: str, labels: Places, choices: _Layers) -> tuple[str, list[str]]:
    """A column's layer and that layer's labels. One with no such name is known by its labels."""

    def fit(layer: str) -> tuple[int, int, bool]:
        known = [*choices[layer], *(_NAMES if layer == "ner" else ())]
        folded = set(map(str.casefold, known))
        alike = [label for label in labels if label.casefold() in folded]
        return count_among(labels, alike), count_among(labels, known), layer == "ner"

    layer = column if column in choices else max(choices, key=fit)
    are_names = count_among(labels, _NAMES) >= count_among(labels, choices[layer])
    if layer == "ner" and "PER" in labels and are_names:
        return "name", _NAMES
    return layer, choices[layer]


def _as_spans(file: Annotated, column: str) -> None:
    if column not in file.schemes:
        file.schemes[column] = "plain tags with no O, so each token is a span"
        for sentence, _ in file.having(column):
            sentence.layers[column] = [tag and f"B-{tag}" for tag in sentence.layers[column]]


def _drop_miscellaneous(file: Annotated) -> None:
    for sentence, places in file.having("name"):
        spans = spans_of(sentence.layers["name"])
        sentence.layers["name"] = tags_of((s for s in spans if s.label != "MISC"), len(places))
        for span in (each for each in spans if each.label == "MISC"):
            file.note(places[span.start], "a MISC name was passed over")
