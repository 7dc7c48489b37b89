"""A cache for per-word work whose memory stays bounded on any text."""

from collections.abc import Callable
from sys import getsizeof

LONGEST_KEY = 48

_WORD_BYTES = 512  # about what an ordinary word's entry takes
_SLOT_BYTES = 100  # the dictionary's own
_ITEM_BYTES = 250  # a value, or each item of a tuple, apart from its text
_COPIES = 3  # of the key's text: the key, and at most two in the value


class Cache[Value](dict[str, Value]):
    """`cache[key]` is `compute(key)`. Short keys are remembered, and a full cache is emptied.

    It is full when it holds as many bytes as `capacity` ordinary words would take. So an entry with
    wide characters, or with a tuple of many tokens, counts for more.
    """

    __slots__ = ("_compute", "_most_bytes", "_n_bytes")

    def __init__(self, compute: Callable[[str], Value], capacity: int = 30_000) -> None:
        self._compute = compute
        self._most_bytes = capacity * _WORD_BYTES
        self._n_bytes = 0

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= LONGEST_KEY:
            n_items = len(value) if isinstance(value, tuple) else 1
            n_bytes = _SLOT_BYTES + _COPIES * getsizeof(key) + _ITEM_BYTES * n_items
            self._n_bytes += n_bytes
            if self._n_bytes > self._most_bytes:
                self.clear()
                self._n_bytes = n_bytes
            self[key] = value
        return value
