"""Keeps part of a user's data out of training, to score on."""

from random import Random

from polytag_training.data.examples import Passage
from polytag_training.errors import DataError

_HELD_OUT_SHARE = 0.15
_FEWEST_SENTENCES = 10


def hold_out(passages: list[Passage]) -> tuple[list[Passage], list[Passage]]:
    """Split into training and held-out sentences. Copies of one sentence stay on one side."""
    sentences = [sentence for passage in passages for sentence in passage]
    distinct = list(dict.fromkeys(tuple(sentence.words) for sentence in sentences))
    if len(distinct) < _FEWEST_SENTENCES:
        raise DataError(
            f"There are {len(distinct)} different sentences, and at least {_FEWEST_SENTENCES} are"
            " needed; a blank line ends each one."
        )
    held = set(Random(0).sample(distinct, round(len(distinct) * _HELD_OUT_SHARE)))
    return (
        [[sentence] for sentence in sentences if tuple(sentence.words) not in held],
        [[sentence] for sentence in sentences if tuple(sentence.words) in held],
    )
