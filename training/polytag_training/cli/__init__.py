"""The `polytag-train` command."""

from typing import Any

import click

from polytag import PolytagError
from polytag_training.cli import build, data, models, own_data, scoring
from polytag_training.errors import DataError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (DataError, PolytagError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            remedy = 'in polytag\'s folder, run: pip install ".[distil]"'
            raise click.ClickException(f"This step needs {error.name}; {remedy}") from error


commands = _Commands(
    help="Train, export and score polytag's models. A step that is stopped goes on when run again.",
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
    commands=[
        own_data.add_task,
        own_data.fine_tune,
        build.build,
        data.prepare,
        data.label_entities,
        models.train,
        data.label,
        models.export,
        scoring.evaluate,
        models.compare,
    ],
)
