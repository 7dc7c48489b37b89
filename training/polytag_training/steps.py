"""The `train` step: a recipe and a workspace in, a checkpoint out."""

import json
from pathlib import Path

import numpy as np

from polytag.pipeline import Pipeline
from polytag_training.live import LiveModel
from polytag_training.loop import train
from polytag_training.mixture import Mixture
from polytag_training.network.network import Network
from polytag_training.network.pretrained import PretrainedEncoder
from polytag_training.recipe import Recipe
from polytag_training.runs import continued_network, new_network, related_words
from polytag_training.scoring.evaluate import evaluate, summary
from polytag_training.workspace import Workspace


def train_run(
    workspace: Workspace, recipe: Recipe, run: str, *, wordnet: Path, start: Network | None = None
) -> Network:
    mixture = Mixture.from_workspace(recipe, workspace)
    if start:
        network = continued_network(mixture, start)
    else:
        network = new_network(mixture, workspace.lexicon(), np.load(workspace.vectors))
    if isinstance(network.encoder, PretrainedEncoder):
        network.encoder.read.keep_in(workspace.readings)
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
