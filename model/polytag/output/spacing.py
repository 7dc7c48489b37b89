"""Where a sentence has spaces between its tokens, as it was read."""

from collections.abc import Iterator
from itertools import pairwise

from polytag.results import Sentence


def spaced_words(sentence: Sentence) -> list[str]:
    """Each token's form, followed by a space if one follows it."""
    pairs = zip(sentence.tokens, spaces_after(sentence), strict=True)
    return [(token.form or token.text) + " " * has_space for token, has_space in pairs]


def spaces_after(sentence: Sentence) -> Iterator[bool]:
    """With a markup, a gap in the source may be a tag, so the prose says where the spaces are."""
    tokens, reached = sentence.tokens, 0
    for token, following in pairwise(tokens):
        if sentence.prose is None:
            yield token.end < following.start
        else:
            reached += len(token.form or token.text)
            has_space = sentence.prose[reached] == " "
            reached += has_space
            yield has_space
    yield True
