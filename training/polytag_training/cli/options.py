"""Options that several steps share."""

from pathlib import Path

import click

from polytag.bundle.loader import SHIPPED
from polytag_training.workspace import Workspace

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW = click.Path(path_type=Path)

work = click.option(
    "--work",
    "workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default="work",
    envvar="POLYTAG_WORK",
    show_envvar=True,
    callback=lambda context, option, folder: Workspace(folder),
    help="The folder for corpora, labels and checkpoints.",
)
model = click.option(
    "--model", type=FOLDER, default=SHIPPED, show_default="the shipped model", help="A bundle."
)
out = click.option("--out", type=NEW, required=True, help="A new folder for the bundle.")
changes = click.option(
    "--set", "changes", multiple=True, metavar="TOML", help="Change the recipe, as in seed=1."
)
wordnet = click.option(
    "--wordnet", type=NEW, default="/usr/share/wordnet", help="WordNet's database files."
)
labelled_words = click.option(
    "--words", "n_words", default=10_000_000, help="How many words the teacher labels."
)
