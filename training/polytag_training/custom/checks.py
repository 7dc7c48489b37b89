"""Refuses labels that would teach nonsense, and names the line of each."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from polytag_training.custom.annotated import Annotated, Places
from polytag_training.custom.tags import IGNORED, is_numbered
from polytag_training.errors import DataError

_RARE = 2  # a label with no more spans than this may be a slip for a much commoner one
_MUCH = 5
_MOST_LABELS = 200
_MOST_UNKNOWN = 0.2  # of a column's tags; the others can still be learned


def check_named(file: Annotated, column: str) -> None:
    if is_numbered(file, column):
        raise file.error(
            next(file.having(column)).places[0],
            f"the tags in column {column} are numbers, which do not say where spans begin and end;"
            " name the classes in order from 0, as in --labels O,B-band,I-band",
        )


def check_new_labels(file: Annotated, column: str, meant: Collection[str]) -> None:
    """For a column whose labels a new head will take as they are. Those in `meant` are no slips."""
    check_named(file, column)
    labels, has_spans = file.labels(column), column in file.schemes
    if len(labels) < (1 if has_spans else 2):
        raise DataError(f"Column {column} of {file.path} marks nothing, so it cannot be learned.")
    n_labelled = sum(map(len, labels.values()))
    if len(labels) > max(20, min(_MOST_LABELS, n_labelled // 3), n_labelled // 20):
        raise file.error(
            next(iter(labels.values()))[0],
            f"column {column} has {len(labels)} different labels among {n_labelled}, so it seems"
            " to hold words; name the right one with --layer or --columns",
        )
    commoner: dict[str, str] = {}
    for label, places in labels.items():
        if "|" in label or re.match(r"[BI]-", label):
            reason = "has a |" if "|" in label else "is a span tag, among plain ones"
            raise file.error(places[0], f"the label `{label}` {reason}; mend it, or see --map")
        like = commoner.get(_folded(label))
        if not like and has_spans and len(places) <= _RARE:
            frequent = [x for x in commoner.values() if len(labels[x]) >= _MUCH * len(places)]
            like = _closest(label, frequent, cutoff=0.8)
        if like and label not in meant:
            raise file.error(
                places[0],
                f"`{label}` ({len(places)} in all) looks like a slip for `{like}`"
                f" ({len(labels[like])}); mend it, join them with --map '{label}={like}', or keep"
                f" both with --map '{label}={label}'",
            )
        commoner.setdefault(_folded(label), label)


def check_known(
    file: Annotated, column: str, layer: str, known: Collection[str], is_for_scoring: bool
) -> None:
    """For a column that is one of the model's layers, whose labels are `known`."""
    labels = file.labels(column)
    if not (unknown := [label for label in labels if label not in known]):
        return
    are_few = count_among(labels, unknown) <= _MOST_UNKNOWN * count_among(labels, labels)
    if layer == "features" or (are_few and (is_for_scoring or column not in file.schemes)):
        listed = " ".join(unknown[:8]) + " ..." * (len(unknown) > 8)
        places = [place for label in unknown for place in labels[label]]
        file.notes[f"the model's {layer} lacks the labels {listed}"] = places
        return
    first, *others = unknown
    also = f" (nor {', '.join(f'`{x}` at {labels[x][0]}' for x in others[:4])})" if others else ""
    like = _closest(first, known, cutoff=0.6) or "LABEL"
    raise file.error(
        labels[first][0],
        f"the model's {'ner' if layer == 'name' else layer} has no label `{first}`{also}. Map it,"
        f" as in --map '{first}={like}', drop it with --map '{first}=O', teach it with add-task, or"
        " leave the column out with --columns",
    )


def check_trees(file: Annotated) -> None:
    """A head is an index from 0, and the root's is its own. CoNLL-U's reader makes them so."""
    for sentence, places in file.having("head"):
        heads = sentence.layers["head"] = [h.replace(IGNORED, "") for h in sentence.layers["head"]]
        indexes = {"", *map(str, range(len(heads)))}
        rule = "a head is a token's index in its sentence, from 0, and the root's is its own"
        for head, place in zip(heads, places, strict=True):
            if head not in indexes:
                raise file.error(place, f"`{head}` is not a head; {rule}")
        relations = sentence.layers.get("relation", [""] * len(heads))
        for i, (head, relation) in enumerate(zip(heads, relations, strict=True)):
            if head and relation == "root" and head != str(i):
                raise file.error(places[i], f"the root has a head; {rule}")


def check_roles(file: Annotated, known: Collection[str]) -> None:
    for sentence, places in file.examples:
        for frame in sentence.frames:
            for role in sorted({tag[2:] for tag in frame.roles if tag not in known} - {""}):
                file.note(places[frame.token], f"the model lacks the role {role}")


def count_among(labels: Places, wanted: Collection[str]) -> int:
    return sum(len(places) for label, places in labels.items() if label in wanted)


def _closest(label: str, others: Collection[str], cutoff: float) -> str | None:
    by_folded = {_folded(other): other for other in others}
    matches = get_close_matches(_folded(label), by_folded, 1, cutoff)
    return by_folded[matches[0]] if matches else None


def _folded(label: str) -> str:
    return re.sub(r"(?<=\w)[ _-](?=\w)", "", label).casefold()
