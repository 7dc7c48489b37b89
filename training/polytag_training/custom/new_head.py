"""Trains a new head on the frozen encoder, from as few as a hundred sentences.

The encoder's states keep little of what a word is about, and few examples cannot show a head where
to look for it. So a teacher that also reads the word table is trained first. It labels varied
copies of the user's sentences, and the head learns from those beside the user's own.
"""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import torch
from msgspec.structs import replace
from torch import Tensor

from polytag.indexes import Inputs
from polytag_training.custom.varying import swap_spans, swap_words
from polytag_training.data.batches import Batcher
from polytag_training.data.examples import Sentence
from polytag_training.data.mixture import Mixture
from polytag_training.data.targets import cross_entropy, soften
from polytag_training.network.encoder import ConvolutionalEncoder, Encoder
from polytag_training.network.layers import Tensors
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings
from polytag_training.tasks.base import Step
from polytag_training.tasks.spans import Spans
from polytag_training.train.loop import train
from polytag_training.train.recipe import Recipe
from polytag_training.train.runs import continued_network

_SMOOTHING = 0.1
_WORD_SCALE = 2.5  # brings the word table's values near the size of the states'
_MOST_VARIED_WORDS = 400_000
_VARIED_PER_PASS = 1.5  # varied copies, for each pass over the user's own sentences


class _EncoderWithWords(ConvolutionalEncoder):
    """states: (n_tokens, width + the word table's width)."""

    def __init__(self, table_sizes: Sequence[int], settings: NetworkSettings) -> None:
        super().__init__(table_sizes, settings)
        self.width += settings.table_widths[0]

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        outputs = super().forward(inputs)
        return {"states": torch.cat([outputs["states"], _WORD_SCALE * outputs["word_vectors"]], 1)}


class _SmoothedSpans(Spans):
    """Label smoothing keeps a head from growing sure of the few examples that it has."""

    def loss(self, step: Step) -> Tensor:
        wanted = step.targets[self.name](step.batch.labels(self.name))
        even = wanted.mean(1, keepdims=True)  # and so 0 for a token with no label
        scores = step.network.read(self.name, step.inputs())[self.name]
        return cross_entropy(scores, wanted + _SMOOTHING * (even - wanted))


class _Teacher(Network):
    def build_encoder(self) -> Encoder:
        return _EncoderWithWords(self.lexicon.featurizer.table_sizes, self.settings)


def train_new_head(
    start: Network, name: str, sentences: list[Sentence], recipe: Recipe, n_passes: float
) -> Network:
    """`start` with the head `name`, which is the only one in the recipe."""
    random = Random(recipe.seed)

    def mixture(copies: Iterable[Sentence]) -> Mixture:
        return Mixture(replace(recipe, passes={name: 1}), {name: [[each] for each in copies]})

    network = continued_network(mixture(sentences), start)
    heads = {name: network.settings.heads[name]}
    teacher = _Teacher(
        replace(network.settings, heads=heads, dropout=2 * recipe.network.dropout), network.lexicon
    )
    teacher.encoder.load_state_dict(network.encoder.state_dict())
    teacher.tasks[name] = network.tasks[name] = _SmoothedSpans(name, network.tasks[name].task)
    own = list(swap_spans(sentences, name, n_passes, random))
    train(teacher, mixture(own))

    n_words = sum(len(each.words) for each in sentences)
    n_varied = min(_VARIED_PER_PASS * n_passes, _MOST_VARIED_WORDS / n_words)
    varied = swap_words(list(swap_spans(sentences, name, n_varied, random)), name, network, random)
    _copy_head(teacher, network, name)
    train(network, mixture([*own, *_labelled(teacher, name, varied)]))
    return network


@torch.no_grad()
def _labelled(teacher: Network, name: str, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    batcher = Batcher(teacher.lexicon.featurizer, 1500)
    for batch in map(batcher.pack, batcher.group([each] for each in sentences)):
        rows = batch.sentence_rows
        inputs = Inputs(rows, states=teacher.encode(batch.inputs))
        soft = soften(teacher.tape().run(name, inputs)[name])
        for sentence, start, end in zip(batch.sentences, rows.starts, rows.ends, strict=True):
            yield Sentence(sentence.words, {name: soft[start:end]})


def _copy_head(teacher: Network, network: Network, name: str) -> None:
    """The head starts from the teacher's weights, less those that read the word table."""
    head, taught = network.head(name), teacher.head(name).state_dict()
    head.load_state_dict(
        {key: taught[key][..., : own.shape[-1]] for key, own in head.state_dict().items()}
    )
