"""What gold names (PER, ORG and LOC) say about OntoNotes' entity types."""

from collections.abc import Sequence

from polytag.bio import tags_of
from polytag.glosses import ENTITIES
from polytag_training.examples import Sentence, spans_of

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
    """For each token, all of the 18 types' tags that agree with the gold names.

    OntoNotes takes a leading "the" and a trailing possessive into a name. Gold data does not.
    """
    names, words = sentence.layers["name"], sentence.words
    tags = [_NOT_A_NAME if name == "O" else "" for name in names]
    for start, end, name in spans_of(names):
        types = TYPES_OF_NAME[name]
        tags[start:end] = [_any("B", types)] + [_any("I", types)] * (end - start - 1)
        if start and names[start - 1] == "O" and words[start - 1].lower() == "the":
            tags[start - 1 : start + 1] = "O|" + _any("B", types), _any("BI", types)
        if end < len(words) and names[end] == "O" and words[end].lower() in POSSESSIVES:
            tags[end] = "O|" + _any("I", types)
    return tags


def _any(edges: str, types: Sequence[str]) -> str:
    return "|".join(f"{edge}-{label}" for edge in edges for label in types)
