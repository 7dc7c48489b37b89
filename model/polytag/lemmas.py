"""Lemmas from a word and its Penn tag: a table of exceptions, then regular English spelling."""

import re
from collections.abc import Mapping, Sequence

from polytag.memo import Memo
from polytag.spelling import normalise

_PLURAL = ((r"(?<=..)ies$", "y"), (r"(?<=ss|sh|ch|zz|.x)es$", ""), (r"(?<=[^s])'?s$", ""))


def _stem(ending: str) -> tuple[tuple[str, str], ...]:
    return (
        (rf"([bdgmnprt])(?<=[aeiou]\1\1){ending}$", ""),
        (rf"(?:(?<=[cuvz])|(?<=[^aeo]at)|(?<=[aeiou]s|[dr]g|[bcdfgkpt]l)){ending}$", "e"),
        (rf"(?<=..){ending}$", ""),
    )


_PAST = ((r"(?<=..)ied$", "y"), *_stem("ed"))
_RULES = {
    "NNS": _PLURAL,
    "NNPS": _PLURAL,
    "VBZ": _PLURAL,
    "VBD": _PAST,
    "VBN": _PAST,
    "VBG": _stem("ing"),
    "JJR": ((r"ier$", "y"), *_stem("er")),
    "RBR": ((r"ier$", "y"), *_stem("er")),
    "JJS": ((r"iest$", "y"), *_stem("est")),
    "RBS": ((r"iest$", "y"), *_stem("est")),
}
_PATTERNS = {tag: [(re.compile(a), b) for a, b in rules] for tag, rules in _RULES.items()}
_LONGEST_ENDING = 4
_KEEP_CASE = {"NNP", "NNPS", "ADD", "SYM", "NFP"}


def regular_lemma(form: str, tag: str) -> str:
    lemma = form if tag in _KEEP_CASE else form.lower()
    for pattern, replacement in _PATTERNS.get(tag, ()):
        if match := pattern.search(lemma, len(lemma) - _LONGEST_ENDING):
            return lemma[: match.start()] + replacement
    return lemma


class Lemmatizer:
    """`exceptions[tag][form]` is the lemma wherever `regular_lemma` would be wrong."""

    def __init__(self, exceptions: Mapping[str, Mapping[str, str]]) -> None:
        self.exceptions = exceptions
        self._known: Memo[str] = Memo(self._look_up)

    def __call__(self, word: str, tag: str) -> str:
        return self._known[f"{tag} {word}"]

    def each(self, words: Sequence[str], tags: Sequence[str]) -> list[str]:
        return list(map(self._known.__getitem__, map(" ".join, zip(tags, words, strict=True))))

    def _look_up(self, key: str) -> str:
        tag, _, word = key.partition(" ")
        form = normalise(word) or word
        table = self.exceptions.get(tag, {})
        lemma = table.get(form) or (None if tag in _KEEP_CASE else table.get(form.lower()))
        return lemma or regular_lemma(form, tag)
