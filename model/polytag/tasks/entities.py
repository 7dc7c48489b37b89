"""Named entities. Whether a span is an entity is judged apart from which type it has."""

import numpy as np

from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Found
from polytag.tasks.bio import Spans
from polytag.tasks.candidates import Extents, fit_together, is_wanted
from polytag.tasks.money import join_amounts
from polytag.tasks.spans import SpanDecoder
from polytag.text.kinds import WordKind

LEAST_PRESENCE = 0.4  # the probability of being an entity of any type that a span needs


class EntityDecoder(SpanDecoder):
    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Spans:
        probabilities = self.model.run(self.name, batch.inputs())[self.layer]
        probabilities = join_amounts(probabilities, batch.kinds, batch.sentences, self.types)
        if emoji := list(batch.rows_of(WordKind.EMOJI)):
            probabilities[emoji] = np.eye(1, probabilities.shape[1])
        extents = Extents(probabilities, batch.sentences)
        firsts, lasts = extents.propose()
        if not len(firsts):
            return Spans(firsts, firsts, firsts, np.empty(0, np.float32))
        presence = extents.begins[firsts] * extents.probability(firsts, lasts)
        # A name's last word says most about its type, whether its tag is a B or an I.
        by_type = probabilities[lasts, 1:].reshape(len(lasts), 2, -1).sum(1)
        confidence = presence * by_type.max(1) / (by_type.sum(1) + 1e-9)
        spans = Spans(firsts, lasts + 1, by_type.argmax(1), confidence)
        is_present = presence >= LEAST_PRESENCE
        spans = spans.select(is_wanted(spans, is_present, options.min_score, self.calibrate))
        return fit_together(spans, np.full(len(spans.starts), -1))
