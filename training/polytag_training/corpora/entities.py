"""What gold names (PER, ORG and LOC) say about OntoNotes' entity types."""

from collections.abc import Container, Sequence

from polytag.output.glosses import ENTITIES
from polytag.results import tags_of
from polytag_training.data.examples import Sentence, spans_of

# The OntoNotes types that each kind of gold name stands for.
TYPES_OF_NAME = {"PER": ("PERSON",), "ORG": ("ORG",), "LOC": ("LOC", "GPE", "FAC")}
NAME_OF_TYPE = {label: name for name, labels in TYPES_OF_NAME.items() for label in labels}
POSSESSIVES = ("'s", "'", "\u2019s", "\u2019")

# Gold data does not mark dates, money and the rest, so its O may be any of them.
_NOT_A_NAME = "|".join(
    ["O", *(f"{edge}-{label}" for label in ENTITIES if label not in NAME_OF_TYPE for edge in "BI")]
)


def plain_entities(sentence: Sentence) -> list[str]:
    """Three types only: PERSON, ORG and LOC."""
    names = sentence.layers["name"]
    spans = [span._replace(label=TYPES_OF_NAME[span.label][0]) for span in spans_of(names)]
    return [name and tag for name, tag in zip(names, tags_of(spans, len(names)), strict=True)]


def compatible_entities(sentence: Sentence) -> list[str]:
    """For each token, all of the 18 types' tags that agree with the gold names."""
    names = sentence.layers["name"]
    tags = entities_from_names(sentence.words, names, ENTITIES)
    return [_NOT_A_NAME if tag == "O" else tag for tag in tags]


def entities_from_names(words: Sequence[str], names: list[str], known: Container[str]) -> list[str]:
    """Each name as any of the `known` types that it may be, and all else as O.

    OntoNotes takes a leading "the" into a name. Gold data does not.
    """
    tags = [name and "O" for name in names]
    for start, end, name in spans_of(names):
        types = [label for label in TYPES_OF_NAME[name] if label in known]
        tags[start:end] = [_any("B", types)] + [_any("I", types)] * (end - start - 1)
        if start and names[start - 1] == "O" and words[start - 1].lower() == "the":
            tags[start - 1 : start + 1] = "O|" + _any("B", types), _any("BI", types)
    return tags


def _any(edges: str, types: Sequence[str]) -> str:
    return "|".join(f"{edge}-{label}" for edge in edges for label in types)
