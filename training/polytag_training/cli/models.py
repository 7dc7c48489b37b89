"""The steps that train, export and compare models."""

from pathlib import Path

import click

from polytag.bundle.loader import Bundle
from polytag_training.cli import options
from polytag_training.experiments import comparison
from polytag_training.export.bundles import export_bundle, load_network
from polytag_training.network.checkpoints import load_checkpoint
from polytag_training.train.recipe import read_recipe
from polytag_training.train.runs import train_run
from polytag_training.workspace import Workspace


@click.command()
@click.argument("recipe")
@click.option("--run", help="The checkpoint's name.  [default: the recipe's]")
@click.option("--start", metavar="RUN_OR_BUNDLE", help="Go on from these weights.")
@options.changes
@options.wordnet
@options.work
def train(
    recipe: str,
    run: str | None,
    start: str | None,
    changes: tuple[str, ...],
    wordnet: Path,
    workspace: Workspace,
) -> None:
    """Train by RECIPE: gold, teacher, student, extras, or a .toml file."""
    network = None
    if start and workspace.checkpoint(start).exists():
        network = load_checkpoint(workspace.checkpoint(start))
    elif start:
        network = load_network(Bundle(Path(start)))
    settings = read_recipe(recipe, changes)
    run = run or Path(recipe).stem
    train_run(workspace, settings, run, wordnet=wordnet, start=network)


@click.command()
@click.argument("run")
@options.out
@click.option("--name", default="polytag-en", help="The model's name in replies.")
@click.option("--held-out", multiple=True, default=["ewt.dev"], help="Corpora to calibrate on.")
@options.work
def export(run: str, out: Path, name: str, held_out: tuple[str, ...], workspace: Workspace) -> None:
    """Write RUN's network as an int8 bundle."""
    network = load_checkpoint(workspace.checkpoint(run))
    passages = [passage for corpus in held_out for passage in workspace.corpus(corpus)]
    export_bundle(network, out, name=name, sample=passages, held_out=passages)


@click.command()
@click.option("--out", type=options.NEW, required=True, help="Writes OUT.md and OUT.png.")
@click.option("--recipe", default="compare")
@click.option("--seeds", "n_seeds", type=click.IntRange(min=1), default=3)
@click.option("--corpus", default="ewt.test", help="What to score on.")
@options.changes
@options.wordnet
@options.work
def compare(
    out: Path,
    recipe: str,
    n_seeds: int,
    corpus: str,
    changes: tuple[str, ...],
    wordnet: Path,
    workspace: Workspace,
) -> None:
    """Test whether learning the tasks together helps."""
    results = comparison.compare(
        workspace, read_recipe(recipe, changes), n_seeds=n_seeds, corpus=corpus, wordnet=wordnet
    )
    table = comparison.comparison_table(results)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.with_name(f"{out.name}.md").write_text(table + "\n", encoding="utf-8")
    comparison.plot_comparison(results, out.with_name(f"{out.name}.png"))
    click.echo(table)
