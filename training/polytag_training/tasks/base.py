"""What training needs to know about a kind of head."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from torch import Tensor, nn

import polytag
from polytag.indexes import Inputs
from polytag.pipeline.run import Pipeline
from polytag.tasks.base import Task
from polytag_training.data.batches import Batch
from polytag_training.data.examples import Passage, Sentence
from polytag_training.data.targets import Targets
from polytag_training.export.quantise import Scale
from polytag_training.export.translate import translate_head
from polytag_training.network.settings import HeadSettings
from polytag_training.scoring.metrics import Tallies

if TYPE_CHECKING:
    from polytag_training.network.network import Network, Tape


@dataclass(frozen=True)
class Step:
    """One batch as the losses see it, after the encoder has read it."""

    tape: Tape  # which runs the heads, and has the scores of those that have run
    batch: Batch
    states: Tensor
    targets: Mapping[str, Targets]  # by layer
    related: Sequence[Sequence[int]]  # groups of related words, as rows of the word table
    random: np.random.Generator

    @property
    def network(self) -> Network:
        return self.tape.network

    def inputs(self) -> Inputs:
        """The inputs of a head that reads each sentence's states."""
        return Inputs(self.batch.sentence_rows, states=self.states)


class Kind:
    """An instance stands for one task. A subclass holds what every task of its kind shares."""

    # The head whose hidden states this one reads, in place of the encoder's. Its loss is then
    # part of that head's.
    reads: ClassVar[str | None] = None

    def __init__(self, name: str, task: Task) -> None:
        self.name = name
        self.task = task

    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        """A new head, which takes its inputs by name and gives its scores by name."""
        raise NotImplementedError

    def also_reads(self, network: Network) -> tuple[str, ...]:
        """The tasks whose results this network's head takes as inputs."""
        return ()

    def reads_encoder(self, network: Network) -> bool:
        return not self.reads

    def classes(self, layer: str, sentences: Iterable[Sentence]) -> list[str]:
        """The classes of one of the task's layers, from the training data."""
        raise NotImplementedError

    def gives_probabilities(self, output: str) -> bool:
        """Whether this output of the head passes through a softmax."""
        return output in self.task.layers

    def is_decoded(self, output: str) -> bool:
        """Whether serving code works on this output's values, and does not just pass them on."""
        return self.gives_probabilities(output)

    def loss(self, step: Step) -> Tensor | None:
        """The loss summed over the batch, or None if the batch teaches this task nothing."""
        return None

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        """Typical inputs of the head, which set its int8 scales. `sentences` has the `states`."""
        return sentences

    def export(self, tape: Tape, sentences: Inputs, scales: Mapping[str, Scale]) -> bytes:
        """The head as an ONNX graph. `scales` are those of the bytes that the encoder gives."""
        network = tape.network
        return translate_head(
            network.head(self.name),
            network.tensors(self.name, self.sample(tape, sentences)),
            scales if self.reads_encoder(network) else {},
            self.gives_probabilities,
        )

    def calibrated_by(self) -> tuple[str, ...]:
        """The scores whose outcomes the head's calibration curve is fitted to."""
        return ()

    @staticmethod
    def score(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
        """Count what was found in one sentence, for every task of this kind."""

    @staticmethod
    def score_raw(tallies: Tallies, gold: Passage, found: polytag.Document) -> None:
        """Count what was found in a passage's raw text, whose tokens may not be the gold ones."""

    @staticmethod
    def score_further(tallies: Tallies, pipeline: Pipeline, sentences: list[Sentence]) -> None:
        """Add the scores that need the pipeline to be run again."""
