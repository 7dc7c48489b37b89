"""The steps that learn from a user's own annotated file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from polytag.bundle.loader import Bundle
from polytag_training.cli import options
from polytag_training.cli.own_files import reading_options
from polytag_training.cli.scoring import warn_if_too_few
from polytag_training.custom import adapting
from polytag_training.custom.annotated import Annotated
from polytag_training.custom.files import Reading, read_annotated
from polytag_training.custom.holding_out import hold_out
from polytag_training.custom.layers import check_task_name, keep_one_layer, match_layers
from polytag_training.custom.steadying import count_outside
from polytag_training.custom.summary import summarise
from polytag_training.data.examples import Passage
from polytag_training.export.bundles import refuse_existing
from polytag_training.scoring.evaluate import summary
from polytag_training.scoring.report import label_table, markdown_table
from polytag_training.train.recipe import read_recipe

_file = click.argument("file", type=options.FILE)
_dev = click.option("--dev", type=options.FILE, help="Score on this file, not on 15% of FILE.")


@click.command()
@_file
@click.option("--name", required=True, help="The new task's name.")
@options.out
@options.model
@_dev
@click.option(
    "--layer", help="The column to learn, by name or number.  [default: the last of spans]"
)
@options.changes
@reading_options
def add_task(
    file: Path,
    name: str,
    out: Path,
    model: Path,
    dev: Path | None,
    layer: str | None,
    changes: tuple[str, ...],
    reading: Reading,
) -> None:
    """Teach a bundle one more task, from your tags or spans in FILE.

    The encoder is frozen, so every other result stays exactly as it was.
    """
    refuse_existing(out)
    bundle, recipe = Bundle(model), read_recipe("add-task", changes)
    check_task_name(name, bundle.manifest)
    select = partial(keep_one_layer, column=layer, name=name, meant=reading.mapping.values())
    training, held_out = _read(file, dev, reading._replace(layer=layer), select)
    tally = adapting.add_task(bundle, name, training, held_out, recipe, out)
    click.echo(f"\n{label_table(name, tally)}\n")
    warn_if_too_few({name: tally})
    click.echo(f"{name}: F1 {tally.f1():.1f} on {len(held_out)} held-out sentences. Wrote {out}.")


@click.command()
@_file
@options.out
@options.model
@_dev
@options.changes
@reading_options
def fine_tune(
    file: Path, out: Path, model: Path, dev: Path | None, changes: tuple[str, ...], reading: Reading
) -> None:
    """Adapt a whole bundle to your annotated text in FILE."""
    refuse_existing(out)
    bundle, recipe = Bundle(model), read_recipe("fine-tune", changes)
    training, held_out = _read(file, dev, reading, partial(match_layers, manifest=bundle.manifest))
    before, after = adapting.fine_tune(bundle, training, held_out, recipe, out)
    click.echo(f"\n{markdown_table({'before': summary(before), 'after': summary(after)})}\n")
    warn_if_too_few(after)
    click.echo(f"Scored on {len(held_out)} held-out sentences. Found in text outside the file:\n")
    counts = {"before": count_outside(bundle), "after": count_outside(Bundle(out))}
    click.echo(markdown_table(counts, missing=0))
    click.echo(f"\nWrote {out}.")


def _read(
    file: Path, dev: Path | None, reading: Reading, select: Callable[[Annotated], None]
) -> tuple[list[Passage], list[Passage]]:
    """The sentences to train on and those to score on, each read alone."""

    def read(path: Path) -> list[Passage]:
        annotated = read_annotated(path, reading)
        select(annotated)
        click.echo(summarise(annotated))
        return annotated.passages()

    return (read(file), read(dev)) if dev else hold_out(read(file))
