"""Adds a task to a bundle, or adapts all of it, from a user's annotated sentences."""

from pathlib import Path

from msgspec.structs import replace

from polytag.bundle import Bundle
from polytag.pipeline import Pipeline
from polytag_training.distil.labeller import Labeller
from polytag_training.examples import Passage, count_words, sentences_of
from polytag_training.export.bundles import export_bundle, load_network
from polytag_training.loop import train
from polytag_training.mixture import Mixture
from polytag_training.recipe import Recipe
from polytag_training.runs import continued_network
from polytag_training.scoring.evaluate import evaluate, summary

_USER = "user"  # the name in a recipe of the user's data, and of a new head


def add_task(
    bundle: Bundle,
    name: str,
    training: list[Passage],
    held_out: list[Passage],
    recipe: Recipe,
    out: Path,
) -> float:
    """Write `bundle` with one more head, and return that head's F1 on `held_out`."""
    settings = replace(recipe.network, heads={name: recipe.network.heads[_USER]})
    mixture = _mixture(replace(recipe, network=settings, only=(name,)), training)
    network = continued_network(mixture, load_network(bundle))
    train(network, mixture)
    title = f"{bundle.manifest.name}+{name}"
    export_bundle(
        network, out, name=title, sample=training, held_out=held_out, base=bundle, only_add=True
    )
    return evaluate(Pipeline(Bundle(out)), held_out)[name].f1()


def fine_tune(
    bundle: Bundle, training: list[Passage], held_out: list[Passage], recipe: Recipe, out: Path
) -> tuple[dict[str, float], dict[str, float]]:
    """Write an adapted bundle, and return the scores on `held_out` before and after."""
    has_all_types = "B-GPE" in bundle.manifest.heads["ner"].labels["ner"]
    recipe = replace(recipe, entity_types=18 if has_all_types else 3)
    mixture = _mixture(recipe, _fill_gaps(bundle, training))
    network = continued_network(mixture, load_network(bundle))
    train(network, mixture)
    title = f"{bundle.manifest.name}+tuned"
    export_bundle(network, out, name=title, sample=training, held_out=held_out, base=bundle)
    before, after = (summary(evaluate(Pipeline(each), held_out)) for each in (bundle, Bundle(out)))
    return before, after


def _fill_gaps(bundle: Bundle, passages: list[Passage]) -> list[Passage]:
    """Let the bundle label the layers that the data lacks, so that training holds them steady.

    The sentences are also read in pairs, which does the same for sentence ends.
    """
    labeller = Labeller(bundle)
    groups = labeller.groups(passages)
    labelled = (each for group in groups for each in labeller.label(group, find_sentences=False))
    sentences = list(sentences_of(passages))
    for sentence, own in zip(sentences, sentences_of(labelled), strict=True):
        if "predicate" not in sentence.layers:
            sentence.frames = own.frames
        ends = ["no"] * (len(sentence.words) - 1) + ["yes"]
        sentence.layers = own.layers | {"end": ends} | sentence.layers
    return [sentences[i : i + 2] for i in range(0, len(sentences), 2)]


def _mixture(recipe: Recipe, passages: list[Passage]) -> Mixture:
    """A large file is passed over fewer times than the recipe says, but at least three."""
    passes = min(recipe.passes[_USER], max(3, 1_000_000 / sum(map(count_words, passages))))
    return Mixture(replace(recipe, passes={_USER: passes}), {_USER: passages})
