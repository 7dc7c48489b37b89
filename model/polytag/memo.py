"""A cache for per-word work whose memory stays bounded on any text."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

LONGEST_KEY = 48


class Memo(dict[str, Value]):
    """`memo[key]` is `compute(key)`. Short keys are remembered, until the memo fills and empties.

    Unlike `functools.lru_cache` it never keeps a long key, so its size in bytes has a bound too.
    """

    def __init__(self, compute: Callable[[str], Value], capacity: int = 30_000) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= LONGEST_KEY:
            if len(self) >= self._capacity:
                self.clear()
            self[key] = value
        return value
