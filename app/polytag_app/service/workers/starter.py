"""Starts the service's workers: by fork on Linux, and elsewhere as fresh interpreters.

Forked workers share the model's memory and start in milliseconds. But it is not safe to fork a
server that has threads and connections. So one template process is forked before it has any, and
the template forks each worker. If the template is killed, later workers start afresh.
"""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import Popen

from polytag.pipeline.parallel import reopen_bundle
from polytag.workers.process import leave_signals_to_parent, make_channel, serve, spawn
from polytag_app.service.resources import bound_kept_memory
from polytag_app.service.workers.annotator import Annotator
from polytag_app.service.workers.turns import TurnTaker
from polytag_app.settings import Settings


class Starter:
    def __init__(self, annotator: Annotator) -> None:
        self._annotator = annotator
        self._template: socket.socket | None = None
        self.template_pid: int | None = None

    def fork_template(self) -> None:
        """Call this once all is loaded, and before any thread or event loop starts."""
        if sys.platform != "linux":  # macOS's own libraries are not safe after a fork
            return
        gc.freeze()  # or each search for garbage would write to, and so copy, every shared page
        ours, theirs = socket.socketpair()
        with theirs:
            self.template_pid = _fork(partial(self._be_template, theirs), ours)
        self._template = ours
        ours.setblocking(False)

    def start(self) -> tuple[socket.socket, Popen[bytes] | None]:
        """A socket to a new worker, and its process if that is a child of this one."""
        if self._template:
            ours, theirs = make_channel()
            with theirs, suppress(OSError):
                socket.send_fds(self._template, [b"w"], [theirs.fileno()])
                return ours, None
            ours.close()
            self.close()
        bundle = self._annotator.bundle
        return spawn(partial(_open_worker, bundle.folder, bundle.hash, self._annotator.settings))

    def close(self) -> None:
        if self._template and self.template_pid:
            self._template.close()
            os.kill(self.template_pid, signal.SIGKILL)
            os.waitpid(self.template_pid, 0)
        self._template = self.template_pid = None

    def _be_template(self, server: socket.socket) -> None:
        leave_signals_to_parent()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead workers need no waiting for
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):  # the server alone logs, since a worker must not block on that
            os.dup2(nowhere, stream)
        while descriptors := socket.recv_fds(server, 1, 1)[1]:
            with socket.socket(fileno=descriptors[0]) as channel, suppress(OSError):
                _fork(partial(serve, channel, partial(TurnTaker, self._annotator)), server)


def _fork(run: Callable[[], None], parents_own: socket.socket) -> int:
    if pid := os.fork():
        return pid
    try:
        parents_own.close()
        run()
    finally:
        os._exit(0)


def _open_worker(
    folder: Path, expected_hash: str, settings: Settings, channel: socket.socket
) -> TurnTaker:
    bound_kept_memory()
    return TurnTaker(Annotator(reopen_bundle(folder, expected_hash), settings), channel)
