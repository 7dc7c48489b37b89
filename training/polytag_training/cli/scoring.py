"""The step that scores a model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from polytag.bundle.loader import Bundle
from polytag.bundle.manifest import Model
from polytag.pipeline.run import Pipeline
from polytag_training.cli import options
from polytag_training.cli.own_files import reading_options
from polytag_training.custom.files import Reading, read_annotated
from polytag_training.custom.layers import match_layers
from polytag_training.custom.summary import summarise
from polytag_training.data.examples import Passage
from polytag_training.errors import DataError
from polytag_training.network.checkpoints import load_checkpoint
from polytag_training.network.devices import best_device
from polytag_training.network.live import LiveModel
from polytag_training.scoring import evaluate as scoring
from polytag_training.scoring.metrics import Tally
from polytag_training.scoring.report import (
    all_scores,
    label_scores,
    label_table,
    markdown_table,
    too_few,
)
from polytag_training.workspace import Workspace


@click.command()
@click.argument("corpora", nargs=-1, required=True)
@options.model
@click.option("--run", help="Score this run's PyTorch network in place of a bundle.")
@click.option("--by-label", "detailed", multiple=True, help="Break down a score, such as srl.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
@click.option("--task", help="The task that a file is for.  [default: known by its labels]")
@options.work
@reading_options
def evaluate(
    corpora: tuple[str, ...],
    model: Path,
    run: str | None,
    detailed: tuple[str, ...],
    as_json: bool,
    task: str | None,
    workspace: Workspace,
    reading: Reading,
) -> None:
    """Score a model on CORPORA: your own annotated files, or prepared ones such as ewt.dev."""
    subject: Model = (
        LiveModel(load_checkpoint(workspace.checkpoint(run)).to(best_device()))
        if run
        else Bundle(model)
    )
    pipeline = Pipeline(subject)
    files = [corpus for corpus in corpora if Path(corpus).is_file()]

    def passages(corpus: str) -> list[Passage]:
        if corpus not in files:
            if not workspace.folder.exists():
                raise DataError(f"There is no file {corpus}, and no work folder with corpora.")
            return workspace.corpus(corpus)
        file = read_annotated(Path(corpus), reading)
        match_layers(file, subject.manifest, task=task, is_for_scoring=True)
        click.echo(summarise(file), err=True)
        return file.passages()

    tallies = {c: scoring.evaluate(pipeline, passages(c), thorough=c not in files) for c in corpora}
    scores: dict[str, dict[str, Any]] = {c: all_scores(each) for c, each in tallies.items()}
    tables = [markdown_table(scores)]
    for corpus, each in tallies.items():
        names = detailed or [x for x in each if corpus in files and _has_labels(x, each[x])]
        tables += [f"{corpus}\n\n{label_table(name, each[name])}" for name in names]
        if names:
            scores[corpus]["labels"] = {name: label_scores(each[name]) for name in names}
    click.echo(json.dumps(scores) if as_json else "\n\n".join(tables))
    for corpus in files:
        warn_if_too_few(tallies[corpus])


def warn_if_too_few(tallies: Mapping[str, Tally]) -> None:
    for name, tally in tallies.items():
        if (tally.gold or tally.predicted) and (warning := too_few(name, tally)):
            click.echo(f"Warning: {warning}", err=True)


def _has_labels(name: str, tally: Tally) -> bool:
    return tally.has_spans or (name in ("xpos", "upos") and bool(tally.gold))
