"""One convention for entities, whoever labelled them.

Money holds its currency, and a possessive stays outside a name. spaCy's labels follow OntoNotes,
which does the opposite of both.
"""

from polytag.indexes import Segments
from polytag.results import tags_of
from polytag.tasks.money import NUMERIC_TYPES, find_amounts
from polytag.text.kinds import kind_of
from polytag_training.corpora.entities import POSSESSIVES
from polytag_training.data.examples import Span, spans_of

# In these the possessive is as often part of the name itself: Valentine's, Breakfast at Tiffany's.
_MAY_END_IN_POSSESSIVE = ("WORK_OF_ART", "EVENT", "DATE")


def conventional(words: list[str], tags: list[str]) -> list[str]:
    """The entities' BIO tags in polytag's convention. Unknown tags stay unknown."""
    spans = [
        span._replace(end=span.end - 1)
        if span.end - span.start > 1
        and words[span.end - 1].lower() in POSSESSIVES
        and span.label not in _MAY_END_IN_POSSESSIVE
        else span
        for span in spans_of(tags)
    ]
    for start, end in find_amounts(bytes(map(kind_of, words)), Segments([len(words)])):
        touched = [span for span in spans if span.start < end and start < span.end]
        if all(span.label in NUMERIC_TYPES for span in touched):
            first, last = (
                min([start, *(s.start for s in touched)]),
                max([end, *(s.end for s in touched)]),
            )
            spans = [span for span in spans if span not in touched] + [Span(first, last, "MONEY")]
    return [old and new for old, new in zip(tags, tags_of(spans, len(tags)), strict=True)]
