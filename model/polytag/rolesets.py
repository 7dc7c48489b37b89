"""PropBank's rolesets: which ones a word may evoke, and what their roles mean."""

from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from polytag.layout import Indexes, Inputs, Segments

AUXILIARIES = frozenset({"be.03", "have.01", "do.01", "get.03"})


class Roleset(msgspec.Struct, array_like=True, gc=False):
    name: str
    meanings: dict[str, str]  # by role, such as "ARG0"


class Rolesets(msgspec.Struct):
    """`candidates[word class][lemma]` lists (roleset, kind) pairs, flat.

    A candidate's kind stands for its particle (`pick_up`) or else its rank among the word's
    senses. Kinds are shared between words, so the head can rank senses that it never saw.
    """

    rolesets: list[Roleset]
    candidates: dict[str, dict[str, tuple[int, ...]]]
    n_kinds: int

    def candidates_of(self, word: str, lemma: str, tag: str) -> tuple[int, ...]:
        """Look under the word's own class first (V, N or J), then under the others."""
        for word_class in (tag[:1], "V", "N", "J"):
            table = self.candidates.get(word_class, {})
            if found := table.get(lemma.lower()) or table.get(word.lower()):
                return found
        return ()


def candidate_inputs(predicates: Indexes, candidates: Sequence[tuple[int, ...]]) -> Inputs:
    """The roleset head's inputs. Each predicate's candidates are a segment."""
    segments = Segments([len(flat) // 2 for flat in candidates])
    flat = np.fromiter(chain.from_iterable(candidates), np.int64)
    return Inputs(
        segments,
        predicates=predicates,
        candidate_frame=segments.owner,
        candidate_roleset=flat[::2].copy(),
        candidate_kind=flat[1::2].copy(),
    )
