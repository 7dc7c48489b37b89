"""The options that say how to read a user's annotated file, which three steps share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from polytag.inputs.decoding import encoding_option
from polytag_training.custom.files import Reading


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, gathered in its argument `reading`."""

    @click.option(
        "--columns",
        default="",
        metavar="NAMES",
        help="Name the columns, as in word,_,chunk,ner, where _ is one to pass over.",
    )
    @click.option(
        "--labels",
        default="",
        metavar="TAGS",
        help="The tags that the numbers from 0 stand for, as in O,B-band,I-band.",
    )
    @click.option(
        "--map",
        "pairs",
        multiple=True,
        metavar="OLD=NEW",
        help="Rename a label, or drop it with OLD=O. Repeatable.",
    )
    @encoding_option
    @wraps(command)
    def gather(
        columns: str, labels: str, pairs: tuple[str, ...], encoding: str | None, **others: Any
    ) -> None:
        mapping = {}
        for pair in (each for given in pairs for each in given.split(",")):
            old, _, new = map(str.strip, pair.partition("="))
            if not old or not new:
                raise click.BadParameter("write OLD=NEW, as in person=PERSON.", param_hint="--map")
            mapping[old] = new
        names = [name.strip(" '\"") for name in labels.strip("[]").split(",")] if labels else []
        reading = Reading(columns.replace(",", " ").split(), names, mapping, encoding=encoding)
        command(reading=reading, **others)

    return gather
