"""The options of a request. The service, the library and the command all check them here."""

from collections.abc import Collection, Iterable
from typing import Literal, get_args

import msgspec

from polytag.errors import InputError

Split = Literal["auto", "lines", "none"]
Offsets = Literal["codepoint", "utf16"]
Markup = Literal["none", "markdown", "html"]

DEFAULT_TASKS = ("pos", "chunk", "ner", "srl")

_CHOICES = {"split": get_args(Split), "offsets": get_args(Offsets), "markup": get_args(Markup)}


class Options(msgspec.Struct, frozen=True):
    """How to read some documents and what to return. A batch's documents share one of these."""

    tasks: frozenset[str]
    split: Split = "auto"
    offsets: Offsets = "codepoint"
    markup: Markup = "none"
    min_score: float | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"`{name}` must be one of {', '.join(choices)}.")
        score = self.min_score
        if score is not None and not (isinstance(score, int | float) and 0 <= score <= 1):
            raise InputError("`min_score` must be a number from 0 to 1.")


def choose_tasks(tasks: Iterable[str] | None, offered: Collection[str]) -> frozenset[str]:
    """The tasks that were asked for, or the default ones among those that the model offers."""
    if tasks is None:
        return frozenset(DEFAULT_TASKS).intersection(offered)
    chosen = frozenset([tasks] if isinstance(tasks, str) else tasks)
    if not chosen.issubset(offered):
        raise InputError(
            f"`tasks` names a task that this model lacks; choose from {', '.join(offered)}."
        )
    return chosen
