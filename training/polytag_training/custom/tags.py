"""Reads tags however they are spelled. Spans of every scheme come out as BIO."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from polytag.results import tags_of
from polytag_training.custom.annotated import Annotated
from polytag_training.data.examples import spans_of

IGNORED = "_"

_PREFIXED = re.compile(r"(?i)(?P<edge>[BIESLUM])[-_](?P<label>\S.*)")
_SUFFIXED = re.compile(r"(?P<label>\S.*)[-_](?P<edge>[BIESLUM])")
_BARE = re.compile(r"(?P<edge>[BIESLU])(?P<label>)")
_NUMBER = re.compile(r"-?\d+(\.0)?")
_EDGES = {"L": "E", "U": "S", "M": "I"}
_OUTSIDE = ("O", "o", "0")
_PLACEHOLDERS = {IGNORED, "-", "-X-", ""}
_NO_LOSS = "-100"  # Hugging Face's class for a token that is not to be learned
_SPAN_LAYERS = ("chunk", "ner")
_TOKEN_LAYERS = ("xpos", "upos", "lemma", "head", "relation", "features", "end", "predicate")


def is_numbered(file: Annotated, layer: str) -> bool:
    tags = file.tags(layer).keys() - {""}
    return layer not in _TOKEN_LAYERS and bool(tags) and all(map(_NUMBER.fullmatch, tags))


def name_classes(file: Annotated, names: Sequence[str], layer: str | None) -> None:
    """Put `names` in place of the numbers in `layer`, or else in the last column of numbers."""
    numbered = [each for each in file.layers if names and is_numbered(file, each)]
    if not numbered:
        return
    layer = layer if layer and layer in numbered else numbered[-1]
    for other in (each for each in numbered if each != layer):
        file.note(f"column {other}", "numbers with no names were passed over")
        file.drop(other)
    known = {str(number): name for number, name in enumerate(names)} | {_NO_LOSS: "", "": ""}
    for sentence, places in file.having(layer):
        for i, tag in enumerate(tags := sentence.layers[layer]):
            if (name := known.get(tag.removesuffix(".0"))) is None:
                raise file.error(places[i], f"--labels names 0 to {len(names) - 1}, but not {tag}")
            tags[i] = name


def normalise_tags(file: Annotated, mapping: Mapping[str, str]) -> None:
    """Find the columns of spans and their schemes, and map the labels of all columns."""
    for layer in file.layers:
        counts = file.tags(layer)
        if layer not in _TOKEN_LAYERS and counts.keys() <= _PLACEHOLDERS:
            file.drop(layer)
            continue
        del counts[""]
        pattern = _PREFIXED if layer in file.schemes else span_pattern(counts)
        [(commonest, _)] = counts.most_common(1) or [("", 0)]
        has_runs = "O" in counts or commonest in _OUTSIDE or "O" in map(mapping.get, counts)
        is_plain = not (pattern or has_runs or layer in _SPAN_LAYERS)
        if is_plain or layer in _TOKEN_LAYERS or is_numbered(file, layer):
            for sentence, _ in file.having(layer) if layer not in ("head", "lemma") else ():
                sentence.layers[layer] = [mapping.get(tag, tag) for tag in sentence.layers[layer]]
            continue
        file.schemes.setdefault(layer, _scheme(counts, pattern))
        for sentence, places in file.having(layer):
            tags = sentence.layers[layer]
            sentence.layers[layer] = bio_tags(file, tags, places, pattern, mapping)


def span_pattern(counts: Counter[str]) -> re.Pattern[str] | None:
    """How a column spells its span tags, if most of its tags are such. Any other is a slip."""
    marked = {tag: n for tag, n in counts.items() if tag not in _OUTSIDE}
    for pattern in _PREFIXED, _SUFFIXED, _BARE:
        edges = {tag: match["edge"] for tag in marked if (match := pattern.fullmatch(tag))}
        opens = not set(edges.values()).isdisjoint("BISUbisu" if pattern is _PREFIXED else "B")
        if opens and 2 * sum(marked[tag] for tag in edges) > sum(marked.values()):
            return pattern
    return None


def bio_tags(
    file: Annotated,
    tags: Sequence[str],
    places: Sequence[str],
    pattern: re.Pattern[str] | None = _PREFIXED,
    mapping: Mapping[str, str] = {},
) -> list[str]:
    """With no `pattern`, a run of one plain tag is a span. An unknown tag, "", stays unknown."""
    spelled = []
    for tag, place in zip(tags, places, strict=True):
        if not tag or tag in _OUTSIDE:
            spelled.append("O")
        elif pattern is None:
            spelled.append(f"I-{tag}")
        elif match := pattern.fullmatch(tag):
            edge = match["edge"].upper()
            spelled.append(f"{_EDGES.get(edge, edge)}-{match['label'] or 'span'}")
        else:
            raise file.error(place, f"`{tag}` is not O or a span tag such as B-DRUG or I-DRUG")
    spans = ((start, end, mapping.get(label, label)) for start, end, label in spans_of(spelled))
    mapped = tags_of((span for span in spans if span[2] != "O"), len(tags))
    return [new if old else "" for old, new in zip(tags, mapped, strict=True)]


def _scheme(counts: Counter[str], pattern: re.Pattern[str] | None) -> str:
    if pattern is None:
        return "plain tags, where a run of one tag is a span"
    edges = {match["edge"].upper() for match in map(pattern.fullmatch, counts) if match}
    for name, own in ("BILOU", "LU"), ("BIOES", "ES"), ("BIO", "B"):
        if edges.intersection(own):
            return f"{name} tags"
    return "IO tags"
