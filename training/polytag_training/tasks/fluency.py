"""The language model: a head that ranks real text above text with a word replaced."""

from random import Random
from typing import TYPE_CHECKING

import numpy as np
from torch import Tensor, nn

from polytag.indexes import Inputs
from polytag.pipeline.run import Pipeline
from polytag_training.data.examples import Sentence
from polytag_training.network.settings import HeadSettings
from polytag_training.scoring.metrics import Tallies
from polytag_training.scoring.running import annotate_gold
from polytag_training.tasks.base import Kind, Step
from polytag_training.tasks.tags import TokenHead

if TYPE_CHECKING:
    from polytag_training.network.network import Network


class Fluency(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        return TokenHead({"fluency": 1}, settings, network)

    def loss(self, step: Step) -> Tensor:
        """Text must outscore a copy with a word replaced, by a margin of 1.

        Words are replaced about ten apart. Each is judged by its own score and by the summed
        scores of the words nearer to it than to any other.
        """
        batch, random = step.batch, step.random
        sentences, features = batch.sentence_rows, batch.inputs["features"]
        n_parts = np.maximum(sentences.lengths // 10, 1)
        part = sentences.position * n_parts[sentences.owner] // sentences.lengths[sentences.owner]
        part += (n_parts.cumsum() - n_parts)[sentences.owner]
        sizes = np.bincount(part)
        replaced = sizes.cumsum() - sizes + random.integers(sizes)
        copy = features.copy()
        copy[replaced, :-1] = features[random.integers(len(batch), size=len(replaced)), :-1]
        copy_states = step.network.encode(Inputs(batch.inputs.segments, features=copy))
        real, false = (
            step.network.read(self.name, Inputs(sentences, states=each))["fluency"].float()[:, 0]
            for each in (step.states, copy_states)
        )
        margin = real - false
        totals = margin.new_zeros(len(sizes)).index_add(0, margin.new_tensor(part).long(), margin)
        hinges = (1 - totals).relu().sum() + (1 - margin[replaced]).relu().sum()
        return 5 * hinges + 0.01 * real.square().sum()  # the last term anchors the scale at 0

    @staticmethod
    def score_further(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
        """How often a sentence outranks a copy whose middle word is drawn from running text."""
        running = [word for sentence in sentences for word in sentence.words]
        if "fluency" not in pipeline.tasks or len(set(running)) < 2:
            return
        random = Random(0)
        real = [sentence for sentence in sentences if len(sentence.words) >= 5]
        copies = [Sentence(sentence.words.copy()) for sentence in real]
        for copy in copies:
            middle = len(copy.words) // 2
            word = copy.words[middle]
            while copy.words[middle] == word:
                copy.words[middle] = random.choice(running)
        both = (
            [found.fluency or 0 for _, found in annotate_gold(pipeline, each, ["fluency"])]
            for each in (real, copies)
        )
        for first, second in zip(*both, strict=True):
            tallies["fluency"].add_choice("real", "real" if first > second else "copy")
