"""Adds a task to a bundle, or adapts all of it, from a user's annotated sentences."""

from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from polytag.bundle.loader import Bundle
from polytag.pipeline.run import Pipeline
from polytag_training.custom.new_head import train_new_head
from polytag_training.custom.steadying import steadied
from polytag_training.data.examples import Passage, count_words, sentences_of
from polytag_training.data.mixture import Mixture
from polytag_training.export.bundles import export_bundle, load_network
from polytag_training.scoring.evaluate import evaluate
from polytag_training.scoring.metrics import Tallies, Tally
from polytag_training.train.loop import train
from polytag_training.train.recipe import Recipe
from polytag_training.train.runs import continued_network

_USER = "user"  # the name in a recipe of the user's data, and of a new head


def add_task(
    bundle: Bundle,
    name: str,
    training: list[Passage],
    held_out: list[Passage],
    recipe: Recipe,
    out: Path,
) -> Tally:
    """Write `bundle` with one more head, and return that head's score on `held_out`."""
    settings = replace(recipe.network, heads={name: recipe.network.heads[_USER]})
    own, n_passes = replace(recipe, network=settings, only=(name,)), _passes(recipe, training)
    sentences = list(sentences_of(training))
    network = train_new_head(load_network(bundle), name, sentences, own, n_passes)
    title = f"{bundle.manifest.name}+{name}"
    export_bundle(
        network, out, name=title, sample=training, held_out=held_out, base=bundle, only_add=True
    )
    return evaluate(Pipeline(Bundle(out)), held_out)[name]


def fine_tune(
    bundle: Bundle, training: list[Passage], held_out: list[Passage], recipe: Recipe, out: Path
) -> tuple[Tallies, Tallies]:
    """Write an adapted bundle, and return the scores on `held_out` before and after."""
    passages = list(chain(*steadied(bundle, training)))
    mixture = Mixture(replace(recipe, passes={_USER: _passes(recipe, passages)}), {_USER: passages})
    network = continued_network(mixture, load_network(bundle))
    train(network, mixture)
    title = f"{bundle.manifest.name}+tuned"
    export_bundle(network, out, name=title, sample=training, held_out=held_out, base=bundle)
    before, after = (evaluate(Pipeline(each), held_out) for each in (bundle, Bundle(out)))
    return before, after


def _passes(recipe: Recipe, passages: list[Passage]) -> float:
    """A large file is passed over fewer times than the recipe says, but at least three."""
    return min(recipe.passes[_USER], max(3, 1_000_000 / sum(map(count_words, passages))))
