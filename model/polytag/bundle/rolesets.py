"""PropBank's rolesets: which ones a word may evoke, and what their roles mean."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from polytag.indexes import Indexes, Inputs, Segments

# The rolesets that PropBank's frame files call auxiliaries. They have no roles.
AUXILIARIES = frozenset({"be.03", "have.01", "do.01", "get.24", "become.03"})

# What annotators wrote to each other in a role's description: "(haha)", " - animate only!".
_ASIDE = re.compile(
    r"\s\((?:[^()]|\([^()]*\))*(?:\)|$)|(?: -|,)? (?:animate )?only!|\. haha\.|[!*]|^\[|\]$"
)
_BRITISH = (
    (re.compile(r"(?<=\w\w[iy])s(?=e$|ation$)"), "z"),
    (re.compile(r"(?<=\w\wo)u(?=r$)"), ""),
    (re.compile(r"(?<=\w[aeio]l)$"), "l"),
)
_PREFIX = re.compile(r"^(?:co|re|pre)-")  # which leaves the roles as they are

N_TRAITS, N_TRAIT_ROWS = 12, 1021


class Roleset(msgspec.Struct, array_like=True, gc=False):
    name: str
    meanings: dict[str, str]  # by role, such as "ARG0"
    # For each of ARG0 to ARG5, its function tag and its VerbNet role, as rows of a hashed table.
    traits: tuple[int, ...] = ()


class Rolesets(msgspec.Struct):
    """`candidates[word class][lemma]` lists (roleset, kind) pairs, flat.

    A candidate's kind stands for its particle (`pick_up`) or else its rank among the word's
    senses. Kinds are shared between words, so the head can rank senses that it never saw.
    """

    rolesets: list[Roleset]
    candidates: dict[str, dict[str, tuple[int, ...]]]
    n_kinds: int

    def named(self, name: str) -> Roleset | None:
        number = bisect_left(self.rolesets, name, key=lambda each: each.name)  # they are in order
        return next(
            (each for each in self.rolesets[number : number + 1] if each.name == name), None
        )

    def candidates_of(self, word: str, lemma: str, tag: str) -> tuple[int, ...]:
        """Look under the word's own class first (V, N or J), then under the others."""
        for forms in chain([(lemma.lower(), word.lower())], _other_spellings(lemma.lower())):
            for word_class in (tag[:1], "V", "N", "J"):
                table = self.candidates.get(word_class, {})
                if found := next(filter(None, map(table.get, forms)), None):
                    return found
        return ()


def _other_spellings(lemma: str) -> Iterator[tuple[str, ...]]:
    """The frame files spell in American, and list few words with a hyphen."""
    american = lemma
    for british, replacement in _BRITISH:
        american = british.sub(replacement, american)
    yield american, american.replace("-", "")
    yield _PREFIX.sub("", lemma), _PREFIX.sub("", american)


def traits_of(rolesets: Sequence[Roleset | None]) -> Indexes:
    """(n_rolesets, N_TRAITS). Row 0 of the table stands for what is not known."""
    unknown = (0,) * N_TRAITS
    rows = [(each and each.traits) or unknown for each in rolesets]
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, N_TRAITS)


@cache
def plain_meaning(description: str | None) -> str | None:
    return description and _ASIDE.sub("", description).strip()


def candidate_inputs(
    states: Any, predicates: Indexes, candidates: Sequence[tuple[int, ...]]
) -> Inputs:
    """The roleset head's inputs. Each predicate's candidates are a segment."""
    segments = Segments([len(flat) // 2 for flat in candidates])
    flat = np.fromiter(chain.from_iterable(candidates), np.int64)
    return Inputs(
        segments,
        states=states,
        predicates=predicates,
        candidate_frame=segments.owner,
        candidate_roleset=flat[::2].copy(),
        candidate_kind=flat[1::2].copy(),
    )
