"""Setting up a run: a new network for a recipe, or one that goes on from earlier weights."""

from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from polytag.lexicon import Lexicon
from polytag_training.corpora.wordnet import WordNet
from polytag_training.errors import DataError
from polytag_training.examples import sentences_of
from polytag_training.mixture import Mixture
from polytag_training.network.encoder import Encoder
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings
from polytag_training.targets import collect_labels
from polytag_training.tasks import task_named

_LARGEST_GROUP = 60  # WordNet's larger families ("kinds of person") are hardly related


def new_network(mixture: Mixture, lexicon: Lexicon, vectors: np.ndarray) -> Network:
    torch.manual_seed(mixture.recipe.seed)
    network = Network(_with_labels(mixture.recipe.network, mixture), lexicon)
    if isinstance(network.encoder, Encoder):
        table = network.encoder.word_table
        if vectors.shape[1] < table.shape[1]:
            raise DataError(f"The word vectors are {vectors.shape[1]} wide, not {table.shape[1]}.")
        table.data[1:] = torch.from_numpy(vectors[:, : table.shape[1]])
    return network


def continued_network(mixture: Mixture, start: Network) -> Network:
    """`start` as it is, with any of the recipe's heads that it lacks."""
    torch.manual_seed(mixture.recipe.seed)
    wanted = mixture.recipe.network
    if any(start.settings.labels.get(layer, each) != each for layer, each in wanted.labels.items()):
        raise DataError("The teacher's classes differ from those of the starting weights.")
    heads = wanted.heads | start.settings.heads
    settings = replace(start.settings, heads=heads, dropout=wanted.dropout)
    network = Network(_with_labels(settings, mixture), start.lexicon)
    network.load_state_dict(start.state_dict(), strict=False)
    return network


def related_words(lexicon: Lexicon, wordnet: Path) -> list[list[int]]:
    rows = lexicon.featurizer.word_rows
    groups = (
        sorted({rows[word] for word in group if word in rows})
        for group in WordNet(wordnet).related_groups()
    )
    return [group for group in groups if 2 <= len(group) <= _LARGEST_GROUP]


def _with_labels(settings: NetworkSettings, mixture: Mixture) -> NetworkSettings:
    labels = dict(settings.labels)
    passages = [passage for corpus in mixture.corpora.values() for passage in corpus]
    for name in settings.heads:
        for layer in task_named(name).layers:
            if layer not in labels:
                labels[layer] = collect_labels(task_named(name), layer, sentences_of(passages))
                if len(labels[layer]) < 2:
                    raise DataError(f"The training data has no labels for the task {name}.")
    return replace(settings, labels=labels)
