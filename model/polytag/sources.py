"""A document to annotate, with the options for reading it."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import msgspec

from polytag.errors import InputError

Split = Literal["auto", "lines", "none"]
Offsets = Literal["codepoint", "utf16"]

LONGEST_SENTENCE = 512  # tokens


class Source(msgspec.Struct):
    """Either `blocks` of raw text, which may be read lazily, or the caller's own `tokens`."""

    blocks: Iterable[str] = ()
    tokens: Sequence[Sequence[str]] | None = None
    predicates: Sequence[Sequence[int]] | None = None
    split: Split = "auto"
    offsets: Offsets = "codepoint"


def make_source(
    document: str | Sequence[Sequence[str]],
    *,
    split: Split = "auto",
    offsets: Offsets = "codepoint",
    predicates: Sequence[Sequence[int]] | None = None,
    longest_sentence: int = LONGEST_SENTENCE,
) -> Source:
    """Check a document, which is raw text or sentences of tokens, against its options."""
    for name, value, choices in ("split", split, _SPLITS), ("offsets", offsets, _OFFSETS):
        if value not in choices:
            raise InputError(f"`{name}` must be one of {', '.join(choices)}.")
    if isinstance(document, str):
        if predicates is not None:
            raise InputError("`predicates` indexes your own tokens, so send `tokens` with it.")
        return Source((document,), split=split, offsets=offsets)
    if split != "auto":
        raise InputError("`split` is for raw text, so leave it out when you send `tokens`.")
    _check_tokens(document, longest_sentence)
    if predicates is not None:
        _check_predicates(predicates, document)
    return Source(tokens=document, predicates=predicates, offsets=offsets)


_SPLITS, _OFFSETS = get_args(Split), get_args(Offsets)


def _check_tokens(sentences: Sequence[Sequence[str]], longest: int) -> None:
    if not isinstance(sentences, list | tuple):
        kind = type(sentences).__name__
        raise InputError(f"A document is a string or a list of lists of tokens, not {kind}.")
    for number, words in enumerate(sentences):
        if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
            raise InputError(
                f"`tokens[{number}]` must be a list of strings, one for each token of a sentence."
            )
        if not words or not all(words):
            raise InputError(f"`tokens[{number}]` is empty or has an empty token; leave it out.")
        if len(words) > longest:
            raise InputError(
                f"`tokens[{number}]` has {len(words)} tokens and the limit is {longest};"
                " split the sentence."
            )


def _check_predicates(
    predicates: Sequence[Sequence[int]], sentences: Sequence[Sequence[str]]
) -> None:
    if len(predicates) != len(sentences):
        raise InputError(
            f"`predicates` has {len(predicates)} lists for {len(sentences)} sentences;"
            " give one for each, even if it is empty."
        )
    for number, (indexes, words) in enumerate(zip(predicates, sentences, strict=True)):
        if not all(index in range(len(words)) for index in indexes):
            raise InputError(
                f"`predicates[{number}]` must hold indexes from 0 to {len(words) - 1}."
            )
        if len(set(indexes)) < len(indexes):
            raise InputError(f"`predicates[{number}]` repeats an index; name each token once.")
