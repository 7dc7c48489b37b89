"""Lemmas from a word and its Penn tag: a table of exceptions, then regular English spelling.

Spelling often leaves a choice, as between "vap" and "vape", and the word table settles it.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from operator import getitem

from polytag.text.cache import Cache
from polytag.text.normalise import normalise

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
WOULD_DOUBLE = re.compile(r"[^aeiou]+[aeiou][bdgkmnprt]")  # as "vap" would, to give "vapping"
_MARGIN = 3  # how much commoner a rival must be than the lemma that the rules prefer
_KEEP_CASE = {"NNP", "NNPS", "ADD", "SYM", "NFP"}


def regular_lemma(form: str, tag: str) -> str:
    lemma = form if tag in _KEEP_CASE else form.lower()
    for pattern, replacement in _PATTERNS.get(tag, ()):
        if match := pattern.search(lemma, len(lemma) - _LONGEST_ENDING):
            return lemma[: match.start()] + replacement
    return lemma


class Lemmatizer:
    """`exceptions[tag][form]` is the lemma wherever the rules would be wrong.

    `ranks` has each known word's place in order of frequency.
    """

    def __init__(
        self, exceptions: Mapping[str, Mapping[str, str]], ranks: Mapping[str, int]
    ) -> None:
        self._ranks = ranks
        self.exceptions = exceptions
        self._known: Cache[Cache[str]] = Cache(lambda tag: Cache(partial(self._look_up, tag), 8000))

    def __call__(self, word: str, tag: str) -> str:
        return self._known[tag][word]

    def each(self, words: Sequence[str], tags: Sequence[str]) -> list[str]:
        return list(map(getitem, map(self._known.__getitem__, tags), words, strict=True))

    def _look_up(self, tag: str, word: str) -> str:
        form = normalise(word) or word
        table = self.exceptions.get(tag, {})
        lemma = table.get(form) or (None if tag in _KEEP_CASE else table.get(form.lower()))
        if not lemma and tag.startswith("VB"):  # "co-wrote" is as irregular as "wrote"
            prefix, hyphen, verb = form.lower().rpartition("-")
            lemma = prefix + hyphen + table[verb] if verb in table else None
        return lemma or self.by_rule(form, tag)

    def by_rule(self, form: str, tag: str) -> str:
        """The regular lemma, or the same with a silent e if the word table knows that better."""
        lemma, lower = regular_lemma(form, tag), form.lower()
        if tag in ("NNS", "VBZ"):
            rival, must_be = lower.removesuffix("s"), False
        elif tag in ("VBD", "VBN", "VBG") and lower in (lemma + "ed", lemma + "ing"):
            rival, must_be = lemma + "e", bool(WOULD_DOUBLE.fullmatch(lemma))
        else:
            return lemma
        if rival not in self._ranks or not rival.endswith("e") or lemma[-1] in "aeiou":
            return lemma
        is_commoner = _MARGIN * self._ranks[rival] < self._ranks.get(lemma, 2 * len(self._ranks))
        return rival if must_be or is_commoner else lemma
