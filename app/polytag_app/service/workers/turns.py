"""A worker's side of the queue: it runs one task for a turn, and reports what came of it."""

import os
import selectors
import socket
import sys
from collections.abc import Iterator
from time import perf_counter, process_time
from typing import Any, NamedTuple

from polytag_app.service.problems import as_reportable
from polytag_app.service.resources import return_freed_memory
from polytag_app.service.workers.annotator import WAIT, Annotator
from polytag_app.service.workers.meters import Usage

_NICENESS = 5  # so that on busy cores the server, which all clients wait for, runs first
_SHORTEST_TURN = 0.005  # seconds

Call = tuple[str, tuple[Any, ...]]  # a generator method of `Annotator`, and its arguments


class Order(NamedTuple):
    number: int | None  # the task's; None to end a turn early, or only to drop tasks
    call: Call | None  # for a task's first turn
    seconds: float
    dropped: list[int]  # tasks that nobody wants any more


class Report(NamedTuple):
    events: list[Any]  # what the task yielded, apart from None; the last may be an error
    is_finished: bool
    usage: Usage


class TurnTaker:
    """Keeps each unfinished task's generator, and with it all that the task has read."""

    def __init__(self, annotator: Annotator, channel: socket.socket) -> None:
        if sys.platform != "win32":
            os.nice(_NICENESS)
        self._orders = selectors.DefaultSelector()
        self._orders.register(channel, selectors.EVENT_READ)
        self._annotator = annotator
        self._tasks: dict[int, Iterator[Any]] = {}
        self._cpu_seconds = 0.0

    def __call__(self, order: Order) -> Report | None:
        for number in order.dropped:
            self._tasks.pop(number, None)
        if order.dropped:
            return_freed_memory()
        if order.number is None:
            return None
        if order.call:
            name, arguments = order.call
            self._tasks[order.number] = getattr(self._annotator, name)(*arguments)
        events: list[Any] = []
        if is_finished := self._advance(self._tasks[order.number], order.seconds, events):
            del self._tasks[order.number]
            if not order.call:  # it took more than one turn
                return_freed_memory()
        before, self._cpu_seconds = self._cpu_seconds, process_time()
        usage = [*self._annotator.meter.take(), ("cpu", self._cpu_seconds - before)]
        return Report(events, is_finished, usage)

    def _advance(self, steps: Iterator[Any], seconds: float, events: list[Any]) -> bool:
        """Whether the steps ended before their time was up, or another order came."""
        start = perf_counter()
        try:
            for event in steps:
                if event is not None:
                    events.append(event)
                    if event is WAIT:
                        return False
                elif (taken := perf_counter() - start) > _SHORTEST_TURN and (
                    taken > seconds or self._orders.select(0)
                ):
                    return False
        except Exception as error:
            events.append(as_reportable(error))
        return True
