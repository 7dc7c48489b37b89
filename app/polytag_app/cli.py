"""The `polytag` command. Each subcommand imports what it needs, so that both start quickly."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click

from polytag import PolytagError
from polytag.inputs.decoding import encoding_option
from polytag.inputs.kinds import Kind
from polytag.options import Markup, Offsets, Split
from polytag_app.settings import MODEL_HELP, POSITIVE, THREADS_HELP, Settings, usable_cores


@click.group(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.version_option(package_name="polytag")
def main() -> None:
    """Part-of-speech tags, chunks, named entities and semantic roles for English."""


@main.command(
    params=[
        click.Option(
            [f"--{setting.name.replace('_', '-')}"],
            default=setting.default,
            envvar=f"POLYTAG_{setting.name.upper()}",
            show_envvar=True,
            **setting.metadata,
        )
        for setting in dataclasses.fields(Settings)
    ]
)
def serve(**options: Any) -> None:
    """Run the HTTP service."""
    from polytag_app.service.server import run_server

    if options["api_key"] is not None and not options["api_key"].strip():
        raise click.BadParameter("it is empty.", param_hint="--api-key")
    with _plain_errors():
        run_server(Settings(**options))


@main.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--input",
    "kind",
    type=click.Choice(get_args(Kind)),
    help="A document is a whole file, a line, or a record.  [default: by the file's name and"
    " start]",
)
@click.option(
    "--text-field", metavar="NAME", help="The field or column with the text.  [default: text]"
)
@encoding_option
@click.option(
    "--format",
    "shape",
    type=click.Choice(["jsonl", "csv", "parquet", "conll", "conllu", "allennlp", "table"]),
    help="[default: by the output's extension, else table on a terminal, else jsonl]",
)
@click.option(
    "--rows",
    metavar="KIND",
    help="The rows of csv or parquet: tokens, chunks, entities, arguments, triples, or your own"
    " task.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    callback=lambda context, option, path: None if path == Path("-") else path,
    help="Write this file, which appears only when it is whole.",
)
@click.option(
    "--tasks",
    multiple=True,
    help="Tasks, separated by commas.  [default: what the format needs, else pos,chunk,ner,srl]",
)
@click.option(
    "--split",
    type=click.Choice(get_args(Split)),
    default="auto",
    help="Sentences end where the model finds, at each line's end, or at each document's end.",
)
@click.option(
    "--offsets", type=click.Choice(get_args(Offsets)), default="codepoint", help="What they count."
)
@click.option(
    "--markup",
    type=click.Choice(get_args(Markup)),
    help="Read only the prose.  [default: by the file's extension, else none]",
)
@click.option(
    "--min-score",
    type=click.FloatRange(0, 1),
    help="Keep entities and arguments by their score alone.",
)
@click.option("--threads", type=POSITIVE, help=THREADS_HELP)
@click.option("--model", type=click.Path(path_type=Path), metavar="DIR", help=MODEL_HELP)
def annotate(
    files: tuple[str, ...], tasks: tuple[str, ...], threads: int | None, **options: Any
) -> None:
    """Annotate FILES, folders, or standard input.

    A bad line is reported and passed over, and the exit status is then 1.
    """
    from polytag_app.annotate.command import annotate_files

    names = " ".join(tasks).replace(",", " ").split() or None
    with _plain_errors():
        n_faults = annotate_files(files or ("-",), names, threads or usable_cores(), **options)
    raise SystemExit(1 if n_faults else 0)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on this one
    except (PolytagError, OSError) as error:
        raise click.ClickException(str(error)) from error
