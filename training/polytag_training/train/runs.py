"""A run: a recipe and a workspace in, a trained network and its checkpoint out."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from polytag.bundle.lexicon import Lexicon
from polytag.pipeline.run import Pipeline
from polytag_training.corpora.wordnet import WordNet
from polytag_training.data.examples import Sentence, sentences_of
from polytag_training.data.mixture import Mixture
from polytag_training.errors import DataError
from polytag_training.network.live import LiveModel
from polytag_training.network.network import Network
from polytag_training.network.settings import NetworkSettings
from polytag_training.scoring.evaluate import evaluate, summary
from polytag_training.tasks.registry import kind_of
from polytag_training.teacher.encoder import PretrainedEncoder
from polytag_training.teacher.reader import Text, texts_of
from polytag_training.train.loop import train
from polytag_training.train.recipe import Recipe
from polytag_training.workspace import Workspace

_LARGEST_GROUP = 60  # WordNet's larger families ("kinds of person") are hardly related


def train_run(
    workspace: Workspace,
    recipe: Recipe,
    run: str,
    *,
    wordnet: Path,
    start: Network | None = None,
    design: type[Network] = Network,
) -> Network:
    """Go on from `start`, or train a new network of the class `design`."""
    mixture = Mixture.from_workspace(recipe, workspace)
    network = (
        continued_network(mixture, start) if start else new_network(mixture, workspace, design)
    )
    if isinstance(network.encoder, PretrainedEncoder):
        network.encoder.read.keep_in(workspace.readings)
        if not workspace.checkpoint(run).exists():
            network.encoder.read.read_ahead(_texts(mixture, workspace))
    needs_wordnet = "similar" in (recipe.only or network.tasks)
    related = related_words(network.lexicon, wordnet) if needs_wordnet else []

    def report(network: Network) -> str:
        pipeline = Pipeline(LiveModel(network))
        scores = {name: summary(evaluate(pipeline, workspace.corpus(name))) for name in recipe.dev}
        return "\n".join(f"  {name}: {json.dumps(each)}" for name, each in scores.items())

    train(
        network,
        mixture,
        checkpoint=workspace.checkpoint(run),
        related=related,
        report=report if recipe.dev else None,
    )
    return network


def new_network(mixture: Mixture, workspace: Workspace, design: type[Network]) -> Network:
    torch.manual_seed(mixture.recipe.seed)
    network = design(_with_labels(mixture.recipe.network, mixture), workspace.lexicon())
    if not network.settings.transformer:
        table, vectors = network.word_table.get_parameter("weight"), np.load(workspace.vectors)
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


def _texts(mixture: Mixture, workspace: Workspace) -> Iterator[Text]:
    """All that a run will read: each round's passages, and dev's sentences as they are scored."""
    for number in range(mixture.recipe.n_rounds):
        yield from texts_of(mixture.round(number))
    for name in mixture.recipe.dev:
        yield from texts_of([Sentence(each.words)] for each in sentences_of(workspace.corpus(name)))


def _with_labels(settings: NetworkSettings, mixture: Mixture) -> NetworkSettings:
    labels = dict(settings.labels)
    passages = [passage for corpus in mixture.corpora.values() for passage in corpus]
    for name in settings.heads:
        kind = kind_of(name, labels)
        for layer in kind.task.layers:
            if layer not in labels:
                labels[layer] = kind.classes(layer, sentences_of(passages))
                if len(labels[layer]) < 2:
                    raise DataError(f"The training data has no labels for the task {name}.")
    return replace(settings, labels=labels)
