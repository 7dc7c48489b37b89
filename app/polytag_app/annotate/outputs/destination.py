"""Where results go: standard output, or a file that appears only when it is whole."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from xopen import xopen

from polytag import InputError
from polytag.inputs.reader import STANDARD_INPUT


class Destination:
    """`path` is None for standard output."""

    def __init__(self, path: Path | None) -> None:
        if path is None and sys.stdout is None:
            raise InputError("Standard output is closed; name a file for the results with -o.")
        if path and not path.resolve().parent.is_dir():
            raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
        self.path = path
        self.is_terminal = path is None and sys.stdout.isatty()
        self.is_file = path is not None and (path.is_file() or not path.exists())  # not a device
        self.folder = path.resolve().parent if path and self.is_file else None

    def refuse_inputs(self, inputs: Iterable[str]) -> None:
        """Writing to an input, under any of its names, would destroy it or never end."""
        own = _status(self.path or sys.stdout.fileno())
        for name in inputs if own and stat.S_ISREG(own.st_mode) else ():
            other = _status(0 if name == STANDARD_INPUT else name)
            if own and other and os.path.samestat(own, other):
                shown = self.path or name
                raise InputError(f"{shown} is also an input; write the results somewhere else.")

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file goes to `path` as it is when the block ends, or nowhere if the block fails."""
        if self.path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif not self.is_file:
            with self.path.open("wb") as device:
                yield device
        else:
            with TemporaryDirectory(prefix=".partial-", dir=self.folder) as scratch:
                partial = Path(scratch, self.path.name)
                file: Any
                with xopen(partial, "wb", threads=0) as file:
                    yield file
                with suppress(FileNotFoundError):
                    shutil.copymode(self.path, partial)
                partial.replace(self.path.resolve())


def _status(file: Path | str | int) -> os.stat_result | None:
    with suppress(OSError):
        return os.stat(file)  # noqa: PTH116  (it may be a descriptor)
    return None
