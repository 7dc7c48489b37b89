"""The one command that makes a whole model."""

from itertools import pairwise
from pathlib import Path

import click

from polytag_training.cli import data, models, options
from polytag_training.data.sources import SourceWeights, differences
from polytag_training.export.bundles import refuse_existing
from polytag_training.train.recipe import RECIPES
from polytag_training.workspace import Workspace

# Each of these runs goes on from the weights of the one before.
_STUDENT_RUNS = ("student", "polish", "extras", "ends")
# Scores are calibrated on web text and edited text together, as names in the first are much harder.
_HELD_OUT = ("ewt.dev", "wikigold.dev")


@click.command()
@click.argument("archives", type=options.NEW)
@click.argument("text", type=options.FOLDER)
@options.out
@click.option("--name", default="polytag-en", help="The model's name in replies.")
@click.option("--download", is_flag=True, help="Fetch missing archives into ARCHIVES.")
@click.option(
    "--recipes",
    type=options.FOLDER,
    default=RECIPES,
    show_default="the built-in recipes",
    help=f"A folder with sources.toml, and a recipe each for teacher, {', '.join(_STUDENT_RUNS)}.",
)
@click.option("--spacy-model", default="en_core_web_trf")
@click.option(
    "--teachers",
    "n_teachers",
    type=click.IntRange(min=1),
    default=1,
    help="How many teachers label together, each trained from another seed.",
)
@options.labelled_words
@click.option("--held-out", multiple=True, default=_HELD_OUT, help="Corpora to calibrate on.")
@options.wordnet
@options.work
@click.pass_context
def build(
    context: click.Context,
    archives: Path,
    text: Path,
    out: Path,
    name: str,
    download: bool,
    recipes: Path,
    spacy_model: str,
    n_teachers: int,
    n_words: int,
    held_out: tuple[str, ...],
    wordnet: Path,
    workspace: Workspace,
) -> None:
    """Make a model from the gold ARCHIVES and the folder TEXT, by every step in turn.

    Run it again after a stop, and it goes on from where it was.
    """
    refuse_existing(out)
    for line in differences(text):
        click.echo(f"{text}: {line}.", err=True)
    weights = SourceWeights.read(recipes / "sources.toml")

    def step(command: click.Command, **arguments: object) -> None:
        click.echo(f"== {command.name} {arguments.get('run', '')}".rstrip(), err=True)
        context.invoke(command, workspace=workspace, **arguments)

    def train(name: str, run: str, **arguments: object) -> None:
        recipe = str(recipes / f"{name}.toml")
        step(models.train, recipe=recipe, run=run, wordnet=wordnet, **arguments)

    if not workspace.vectors.exists():  # which is the last thing that `prepare` writes
        step(data.prepare, archives=archives, download=download, text=text, wordnet=wordnet)
    step(data.label_entities, text=text, spacy_model=spacy_model, weights=weights)
    teachers = ["teacher", *(f"teacher{seed + 1}" for seed in range(1, n_teachers))]
    for seed, run in enumerate(teachers):
        train("teacher", run, changes=(f"seed = {seed}",))
    step(data.label, text=text, runs=teachers, n_words=n_words, weights=weights)
    train("student", "student")
    for start, run in pairwise(_STUDENT_RUNS):
        train(run, run, start=start)
    step(models.export, run=_STUDENT_RUNS[-1], out=out, name=name, held_out=held_out)
