"""Starts a worker process, and carries pickled messages to and from it over a socket pair.

A worker is a fresh interpreter that imports polytag and nothing of the caller's. Unlike one from
`multiprocessing`, it needs no `__main__` guard and may be started by a daemon, such as a Dask
worker. It ends when its socket closes, so it cannot outlive its parent.
"""

import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from struct import Struct
from typing import Any

Handler = Callable[[Any], Any]  # a worker's reply to each message
MakeHandler = Callable[[socket.socket], Handler]  # called in the worker, with its socket

LENGTH = Struct("!Q")  # comes before each message
MOST_DEATHS = 3  # of workers on one piece of work, after which that work is taken to be the cause

_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)
_START = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer);"
    f" from {__name__} import main; main()"
)


def frame(message: object) -> tuple[bytes, bytes]:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)), payload


def send(channel: socket.socket, message: object) -> None:
    channel.sendall(b"".join(frame(message)), _NO_SIGPIPE)


def receive(channel: socket.socket) -> bytearray:
    """The next message, still pickled. Raises `ConnectionError` if the other side has gone."""
    [length] = LENGTH.unpack(_read(channel, LENGTH.size))
    return _read(channel, length)


def make_channel() -> tuple[socket.socket, socket.socket]:
    """The parent's end and the worker's. Both block, whatever the program's default time-out."""
    ends = socket.socketpair()
    for end in ends:
        end.setblocking(True)
        with suppress(OSError):  # so that a worker can leave its whole reply and go on
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**21)
    return ends


def spawn(make_handler: MakeHandler) -> tuple[socket.socket, subprocess.Popen[bytes]]:
    """Start a worker without waiting for it. `make_handler` must be picklable.

    The worker's first message is its process id, or else the error that kept it from starting.
    """
    if not sys.executable or getattr(sys, "frozen", False):
        raise OSError("This program has no Python interpreter to start")
    ours, theirs = make_channel()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=() if sys.platform == "win32" else [theirs.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        if sys.platform == "win32":
            handle = theirs.share(process.pid)
        else:
            handle = theirs.fileno()
        assert process.stdin
        with process.stdin:
            process.stdin.write(b"".join(map(pickle.dumps, (sys.path, handle, make_handler))))
    return ours, process


def serve(channel: socket.socket, make_handler: MakeHandler) -> None:
    """In a worker: say that it is ready, and then answer messages until the socket closes."""
    with suppress(ConnectionError):
        try:
            handler = make_handler(channel)
        except Exception as error:
            return send(channel, error)
        gc.freeze()  # the model's tables never need to be searched for garbage
        send(channel, os.getpid())
        while True:
            send(channel, handler(pickle.loads(receive(channel))))


def leave_signals_to_parent() -> None:
    """Terminals and service managers signal every process, but the parent may have work to end."""
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)


def main() -> None:
    leave_signals_to_parent()
    handle = pickle.load(sys.stdin.buffer)
    if sys.platform == "win32":
        channel = socket.fromshare(handle)
    else:
        channel = socket.socket(fileno=handle)
    serve(channel, pickle.load(sys.stdin.buffer))


def _read(channel: socket.socket, length: int) -> bytearray:
    content = bytearray(length)
    missing = memoryview(content)
    while missing:
        if not (n_read := channel.recv_into(missing, 0, socket.MSG_WAITALL)):
            raise ConnectionResetError("The other process has gone.")
        missing = missing[n_read:]
    return content
