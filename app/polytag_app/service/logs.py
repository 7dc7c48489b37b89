"""Logs as JSON lines on standard error. They never hold what a user sent.

A thread does the writing, so the service goes on if nobody reads them.
"""

import logging
import os
import traceback
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from threading import Event, Thread
from time import sleep
from typing import Any

import msgspec

_LEVELS = ("debug", "info", "warning", "error")
_MOST_WAITING = 5000  # lines, after which new ones are dropped
_PAUSE = 0.1  # seconds between writes, so that a busy service writes many lines at once
_STDERR = 2


class _Log:
    def __init__(self) -> None:
        self._levels: tuple[str, ...] = ()
        self._waiting: deque[bytes] = deque()
        self._has_news = Event()
        self._is_closed = False
        self._writer = Thread(target=self._write, daemon=True)

    def __call__(self, level: str, message: str, **fields: object) -> None:
        if level not in self._levels:
            return
        if len(self._waiting) >= _MOST_WAITING:
            self._on_dropped(1)
            return
        entry = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
        self._waiting.append(msgspec.json.encode(entry))
        if not self._has_news.is_set():
            self._has_news.set()

    def open(self, level: str, on_dropped: Callable[[int], object]) -> None:
        """Begin to write, and take over the warnings of other libraries too."""
        self._levels = _LEVELS[_LEVELS.index(level) :]
        self._on_dropped = on_dropped
        logging.basicConfig(level=logging.WARNING, handlers=[_Forwarder()])
        logging.captureWarnings(True)
        self._writer.start()

    def close(self) -> None:
        """Write what is left, unless that takes over a second."""
        self._is_closed = True
        self._has_news.set()
        self._writer.join(1)

    def _write(self) -> None:
        while self._waiting or not self._is_closed:
            self._has_news.wait(0 if self._is_closed else None)
            self._has_news.clear()
            text = b"".join([self._waiting.popleft() + b"\n" for _ in range(len(self._waiting))])
            try:
                while text:  # not by `sys.stderr`, whose lock a stuck thread would hold at exit
                    text = text[os.write(_STDERR, text) :]
            except OSError:
                self._on_dropped(text.count(b"\n"))
            sleep(_PAUSE)


log = _Log()


def describe_fault(error: BaseException) -> dict[str, Any]:
    """An exception's message may quote its input, so only its type and place are kept."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "stack": stack}


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        level = "warning" if record.levelno < logging.ERROR else "error"
        log(level, record.getMessage().strip(), **(describe_fault(error) if error else {}))
