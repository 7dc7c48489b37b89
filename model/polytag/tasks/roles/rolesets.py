"""Chooses each predicate's roleset among those that its lemma may evoke."""

from collections.abc import Container, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from polytag.bundle.manifest import Model
from polytag.bundle.rolesets import AUXILIARIES, Roleset, candidate_inputs
from polytag.indexes import Indexes, Segments
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found, Task
from polytag.text.cache import LONGEST_KEY

# The task that chooses rolesets before the roles are known, for a role head that reads them.
FIRST_SENSES = "_first_senses"

# Words that may be a particle in the strict sense. Rolesets such as be_all.05 name others.
_PARTICLES = frozenset(
    "about across along apart around aside away back by down forward in off on out over through"
    " together up".split()
)
_LONGEST_OBJECT = 12  # tokens that may stand between a verb and its particle


Flat = tuple[int, ...]  # candidates, as `Rolesets.candidates` lists them


class Tagged(NamedTuple):
    """The tokens of a batch, with their Penn tags and lemmas."""

    words: Sequence[str]
    tags: Sequence[str]
    lemmas: Sequence[str]


class RolesetDecoder(Decoder):
    def __init__(self, name: str, task: Task, model: Model) -> None:
        super().__init__(name, task, model)
        self._choose = RolesetChooser(model)

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> list[Roleset | None]:
        rows, _, is_given = found["predicate"]
        tokens = Tagged(batch.words, found["pos"]["xpos"], found["lemma"]["lemma"])
        verb_parts = set(found["srl"].verb_parts) if "srl" in self.task.reads else set()
        choose = partial(self._choose, batch.states, tokens=tokens, sentences=batch.sentences)
        if FIRST_SENSES not in found:
            return choose(rows, may_be_auxiliary=is_given, verb_parts=verb_parts)
        # The roles can change only the senses of verbs to which they gave a particle.
        chosen: list[Roleset | None] = found[FIRST_SENSES].copy()
        if verb_parts:
            joined = rows.searchsorted(sorted({row for row, _ in verb_parts}))
            again = choose(rows[joined], may_be_auxiliary=is_given[joined], verb_parts=verb_parts)
            for number, roleset in zip(joined.tolist(), again, strict=True):
                chosen[number] = roleset
        return chosen


class RolesetChooser:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._table = model.lexicon.rolesets
        self._candidates = lru_cache(10_000)(self._look_up)

    @cached_property
    def _is_auxiliary(self) -> np.ndarray:
        return np.array([each.name in AUXILIARIES for each in self._table.rolesets])

    def __call__(
        self,
        states: np.ndarray,
        rows: Indexes,
        tokens: Tagged,
        sentences: Segments,
        may_be_auxiliary: np.ndarray,
        verb_parts: Container[tuple[int, int]] = (),
    ) -> list[Roleset | None]:
        """The predicate head passes over auxiliaries, so only a caller's predicate may be one.

        `verb_parts` has the rows of each predicate and token that the role head joins as one verb.
        """
        table = self._table
        stops = sentences.ends[sentences.owner[rows]].tolist()
        options = [
            self._options(tokens, row, stop, verb_parts)
            for row, stop in zip(rows.tolist(), stops, strict=True)
        ]
        chosen = [table.rolesets[flat[0]] if flat else None for flat in options]
        ambiguous = [i for i, flat in enumerate(options) if len(flat) > 2]
        if not ambiguous:
            return chosen
        inputs = candidate_inputs(states, rows[ambiguous], [options[i] for i in ambiguous])
        frames, rolesets = inputs["candidate_frame"], inputs["candidate_roleset"]
        scores = self._model.run("roleset", inputs)["roleset"]
        scores[self._is_auxiliary[rolesets] & ~may_be_auxiliary[ambiguous][frames]] = -np.inf
        best = rolesets[np.lexsort((-scores, frames))[inputs.segments.starts]]
        for i, number in zip(ambiguous, best.tolist(), strict=True):
            chosen[i] = table.rolesets[number]
        return chosen

    def _options(
        self, tokens: Tagged, row: int, stop: int, verb_parts: Container[tuple[int, int]]
    ) -> Flat:
        """The word's candidates that agree with what follows it, up to the next verb.

        A particle's roleset needs that word there, and a word that is surely a particle decides.
        """
        word = tokens.words[row]
        if len(word) > LONGEST_KEY:  # no predicate is, and it must not be cached
            return ()
        flat, by_particle = self._candidates(word, tokens.lemmas[row], tokens.tags[row])
        if not by_particle:
            return flat
        allowed = by_particle.get("", ())
        for other in range(row + 1, min(stop, row + 2 + _LONGEST_OBJECT)):
            word, tag = tokens.words[other].lower(), tokens.tags[other]
            if own := by_particle.get(word):
                is_next = other == row + 1
                ends_clause = other + 1 == stop or tokens.tags[other + 1] in (".", ",")
                is_sure = tag == "RP" or (ends_clause and not is_next) or (row, other) in verb_parts
                if is_sure and word in _PARTICLES:
                    return own
                if is_next or tag == "RB":
                    allowed += own
            elif tag.startswith("VB") and tokens.tags[other - 1] not in ("DT", "PRP$", "JJ"):
                break
        return allowed

    def _look_up(self, word: str, lemma: str, tag: str) -> tuple[Flat, dict[str, Flat]]:
        """A word's candidates, and the same by the particle that they need, if any needs one.

        A noun such as "layoff" holds its own particle.
        """
        flat = self._table.candidates_of(word, lemma, tag)
        groups: dict[str, Flat] = {}
        for i in range(0, len(flat), 2):
            verb, *particles = self._table.rolesets[flat[i]].name.partition(".")[0].split("_")
            particle = particles[0] if particles and verb == lemma.lower() else ""
            groups[particle] = groups.get(particle, ()) + flat[i : i + 2]
        return flat, groups if any(groups) else {}
