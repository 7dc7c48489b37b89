"""Keeps an amount of money and its currency together as one entity.

OntoNotes, whose labels the network learned, usually leaves the currency sign out.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from polytag.indexes import Segments
from polytag.text.kinds import WordKind

NUMERIC_TYPES = ("MONEY", "CARDINAL", "QUANTITY", "DATE", "TIME", "PERCENT", "ORDINAL")

# The pattern is matched on the tokens' kinds, a byte for each. A sign between two numbers belongs
# to the second, as in "in 2019 $5".
_AMOUNT = re.compile(
    b"%(sign)c%(number)c%(scale)c*%(name)c?"
    b"|%(number)c%(scale)c*(?:%(name)c|%(sign)c(?!%(number)c))"
    % {
        b"sign": WordKind.CURRENCY_SIGN,
        b"number": WordKind.NUMBER,
        b"scale": WordKind.SCALE,
        b"name": WordKind.CURRENCY_NAME,
    }
)
_CURRENCY = re.compile(b"[%c%c]" % (WordKind.CURRENCY_SIGN, WordKind.CURRENCY_NAME))


def join_amounts(
    probabilities: np.ndarray, kinds: bytes, sentences: Segments, types: Sequence[str]
) -> np.ndarray:
    """The entity tags' probabilities, changed so that each amount lies inside one MONEY span.

    The probability that an amount is part of a name, such as a title, is left as it was.
    """
    if "MONEY" not in types or not (amounts := list(find_amounts(kinds, sentences))):
        return probabilities
    probabilities = probabilities.copy()
    begin = 1 + types.index("MONEY")
    inside = begin + len(types)
    begins = [1 + number for number, name in enumerate(types) if name in NUMERIC_TYPES]
    numeric = [0, *begins, *(each + len(types) for each in begins)]
    for start, end in amounts:
        rows = probabilities[start:end]
        continues = rows[0, inside]  # as in "about $5"
        totals = rows[:, numeric].sum(1)
        rows[:, numeric] = 0
        rows[:, inside] = totals
        rows[0, [begin, inside]] = totals[0] - continues, continues
    return probabilities


def find_amounts(kinds: bytes, sentences: Segments) -> Iterator[tuple[int, int]]:
    """`kinds` has each token's `WordKind`."""
    rows = (match.start() for match in _CURRENCY.finditer(kinds))
    for bounds in dict.fromkeys(map(sentences.bounds_of, rows)):
        yield from (match.span() for match in _AMOUNT.finditer(kinds, *bounds))
