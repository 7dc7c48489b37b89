"""The language model's score for a sentence."""

import numpy as np

from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found


class FluencyDecoder(Decoder):
    def decode(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> dict[str, list[float]]:
        """The mean of the tokens' scores, summed as integers so that no order of adding matters."""
        scores = self.model.run(self.name, batch.inputs())["fluency"][:, 0]
        totals = np.add.reduceat(np.rint(scores * 1000).astype(np.int64), batch.sentences.starts)
        return {"fluency": (totals // batch.sentences.lengths / 1000).tolist()}
