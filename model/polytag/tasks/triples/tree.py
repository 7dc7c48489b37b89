"""A batch's words, tags and trees as plain lists, with the questions that triples ask of them."""

from collections.abc import Container, Sequence

import msgspec

from polytag.indexes import Segments

NOUN_TAGS = frozenset(["NN", "NNS", "NNP", "NNPS", "PRP", "CD", "$"])
SUBJECTS = frozenset(["nsubj", "nsubj:pass", "nsubj:outer", "csubj", "csubj:pass"])
NOUN_CLAUSES = frozenset(["acl", "acl:relcl"])

_BEFORE_NOUN = frozenset(
    "det det:predet amod compound nummod nmod:poss nmod:desc advmod punct".split()
)
_AFTER_NOUN = frozenset(["flat", "nummod", "compound"])


class Phrase(msgspec.Struct, frozen=True, gc=False):
    """Rows from `start` up to `end`, with the row of their head word."""

    start: int
    end: int
    head: int


class Tree:
    """Everything is by row. A root is its own head."""

    def __init__(
        self,
        lemmas: Sequence[str],
        tags: Sequence[str],
        heads: list[int],
        relations: list[str],
        sentences: Segments,
    ) -> None:
        self._owners = sentences.owner
        self.lemmas = [lemma.lower() for lemma in lemmas]
        self.tags = tags
        self.heads = heads
        self.relations = relations
        self.children: list[list[int]] = [[] for _ in heads]
        for row, head in enumerate(heads):
            if head != row:
                self.children[head].append(row)

    def dependents(self, row: int, relations: Container[str]) -> list[int]:
        return [child for child in self.children[row] if self.relations[child] in relations]

    def lemma_beside(self, row: int, step: int) -> str:
        """The lemma so many rows on, or "" if that is outside the sentence."""
        other = row + step
        is_inside = 0 <= other < len(self.heads) and self._owners[other] == self._owners[row]
        return self.lemmas[other] if is_inside else ""

    def clause_head(self, verb: int) -> int:
        """The word that a verb's subject and auxiliaries hang from: "big" in "It has been big"."""
        return self.heads[verb] if self.relations[verb] == "cop" else verb

    def is_clause(self, phrase: Phrase) -> bool:
        copulas = self.dependents(phrase.head, ("cop",))
        return self.tags[phrase.head][0] == "V" or any(
            phrase.start <= x < phrase.end for x in copulas
        )

    def phrase(
        self, head: int, *, without: Container[str] = (), before: int | None = None
    ) -> Phrase:
        """A word with what hangs from it, less its own preposition, conjunction and punctuation.

        It stops short of any dependent whose relation is in `without`, and of the one at `before`.
        """
        start = end = head
        for child in reversed(self.children[head]):
            if child < head and self.relations[child] not in ("case", "mark", "cc", "punct"):
                if self.relations[child] in without:
                    break
                start = self._furthest(child, 0)
        for child in self.children[head]:
            if child > head and self.relations[child] != "punct":
                if self.relations[child] in without or child == before:
                    break
                end = self._furthest(child, -1)
        while end > head and self.tags[end] in (",", ".", ":"):
            end -= 1
        return Phrase(min(start, head), max(end, head) + 1, head)

    def noun_phrase(self, within: Phrase) -> Phrase:
        """The head noun with its determiner and the modifiers before it: "the old boat"."""
        start = end = head = within.head
        for child in reversed(self.children[head]):
            if child < head:
                if self.relations[child] not in _BEFORE_NOUN:
                    break
                start = start if self.relations[child] == "punct" else self._furthest(child, 0)
        for child in self.children[head]:
            if child > head:
                if self.relations[child] not in _AFTER_NOUN:
                    break
                end = self._furthest(child, -1)
        return Phrase(max(start, within.start), min(end + 1, within.end), head)

    def _furthest(self, row: int, side: int) -> int:
        """The first row (side 0) or the last (side -1) of a word's phrase."""
        while (children := self.children[row]) and (children[side] > row) == bool(side):
            row = children[side]
        return row
