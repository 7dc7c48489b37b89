"""A recipe: everything that decides a training run, read from a TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from polytag_training.data.augment import Augmentation
from polytag_training.errors import DataError
from polytag_training.network.settings import NetworkSettings
from polytag_training.train.optimizers import Rates

RECIPES = Path(__file__).parents[1] / "recipes"


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    network: NetworkSettings
    passes: dict[str, float] = {}  # over each corpus, in the whole run
    entity_types: Literal[3, 18] = 18  # with 3, gold names are the entities as they stand
    n_rounds: int = 10  # each takes an equal share of the data, and ends with scores on dev
    dev: tuple[str, ...] = ("ewt.dev",)
    score_every: int = 1  # rounds
    batch_words: int = 1000
    word_dropout: float = 0.05
    only: tuple[str, ...] = ()  # if given, these heads are trained and all else is frozen
    weights: dict[str, float] = {}  # of tasks' losses, in place of the usual ones
    seed: int = 0
    rates: Rates = Rates()
    augmentation: Augmentation = Augmentation()


def read_recipe(name: str, changes: Sequence[str] = ()) -> Recipe:
    """Read a built-in recipe or a file. Each change is a line of TOML, such as `seed = 1`."""
    path = Path(name) if name.endswith(".toml") else RECIPES / f"{name}.toml"
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for change in changes:
            _merge(table, tomllib.loads(change))
        return msgspec.convert(table, Recipe)
    except (OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise DataError(f"Cannot use the recipe {name}: {error}") from error


def _merge(table: dict[str, object], change: dict[str, object]) -> None:
    for key, value in change.items():
        inner = table.get(key)
        if isinstance(inner, dict) and isinstance(value, dict):
            _merge(inner, value)
        else:
            table[key] = value
