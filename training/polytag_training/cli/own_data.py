"""The steps that learn from a user's own annotated file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from polytag.bundle import Bundle
from polytag_training.cli import options
from polytag_training.custom import adapting
from polytag_training.custom.files import read_annotated
from polytag_training.custom.holding_out import hold_out
from polytag_training.custom.layers import check_task_name, keep_one_layer, match_layers
from polytag_training.examples import Passage, sentences_of
from polytag_training.export.bundles import refuse_existing
from polytag_training.recipe import read_recipe
from polytag_training.scoring.report import markdown_table

_file = click.argument("file", type=options.FILE)
_dev = click.option("--dev", type=options.FILE, help="Score on this file, not on 15% of FILE.")
_columns = click.option(
    "--columns",
    default="",
    metavar="NAMES",
    help="Name the columns, as in word,_,chunk,ner, where _ is one to pass over.",
)


@click.command()
@_file
@click.option("--name", required=True, help="The new task's name.")
@options.out
@options.model
@_dev
@_columns
@click.option(
    "--layer", help="The column to learn, by name or number.  [default: the last of spans]"
)
@options.changes
def add_task(
    file: Path,
    name: str,
    out: Path,
    model: Path,
    dev: Path | None,
    columns: str,
    layer: str | None,
    changes: tuple[str, ...],
) -> None:
    """Teach a bundle one more task, from your tags or spans in FILE.

    The encoder is frozen, so every other result stays exactly as it was.
    """
    refuse_existing(out)
    bundle = Bundle(model)
    check_task_name(name, bundle)
    training, held_out = _read(
        file, dev, columns, lambda passages, path: keep_one_layer(passages, layer, name, path)
    )
    f1 = adapting.add_task(bundle, name, training, held_out, read_recipe("add-task", changes), out)
    click.echo(f"{name}: F1 {f1:.1f} on {len(held_out)} held-out sentences. Wrote {out}.")


@click.command()
@_file
@options.out
@options.model
@_dev
@_columns
@options.changes
def fine_tune(
    file: Path, out: Path, model: Path, dev: Path | None, columns: str, changes: tuple[str, ...]
) -> None:
    """Adapt a whole bundle to your annotated text in FILE."""
    refuse_existing(out)
    bundle = Bundle(model)
    known, warn = bundle.manifest.labels, partial(click.echo, err=True)
    training, held_out = _read(
        file, dev, columns, lambda passages, path: match_layers(passages, known, path, warn)
    )
    recipe = read_recipe("fine-tune", changes)
    before, after = adapting.fine_tune(bundle, training, held_out, recipe, out)
    click.echo(markdown_table({"before": before, "after": after}))
    click.echo(f"\nScored on {len(held_out)} held-out sentences. Wrote {out}.")


def _read(
    file: Path, dev: Path | None, columns: str, select: Callable[[list[Passage], Path], None]
) -> tuple[list[Passage], list[Passage]]:
    """The sentences to train on and those to score on, each read alone."""

    def read(path: Path) -> list[Passage]:
        passages = read_annotated(path, columns.replace(",", " ").split())
        select(passages, path)
        return [[sentence] for sentence in sentences_of(passages)]

    return (read(file), read(dev)) if dev else hold_out(read(file))
