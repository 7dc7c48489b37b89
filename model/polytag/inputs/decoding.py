"""Opens a file as UTF-8, however it is compressed and encoded. Training uses this too."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import click

from polytag.errors import InputError

BLOCK = 2**18  # bytes

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_PAST_ASCII = re.compile(rb"[\x80-\xff][^\r\n]{0,1000}")
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")  # a NUL, or what a byte that does not decode becomes

NOT_TEXT = (
    "this holds a NUL, or a byte outside the file's encoding; save the file as UTF-8 text, or see"
    " --encoding"
)


def _known_encoding(name: str) -> str:
    try:
        b" ".decode(name, "ignore")
    except LookupError:
        raise ValueError(f"there is no encoding {name}.") from None
    return name


encoding_option = click.option(
    "--encoding",
    type=_known_encoding,
    metavar="NAME",
    help="[default: UTF-8, UTF-16 or Windows-1252, as the file shows]",
)


def unpacked(file: io.BufferedReader) -> io.BufferedReader:
    """The bytes inside gzip, bzip2, xz or Zstandard, or else the file's own."""
    return _reader(_unpacked_blocks(file))


def as_utf8(file: io.BufferedReader, encoding: str | None = None) -> io.BufferedReader:
    """The same text in UTF-8. A byte that does not decode is left for `find_non_text` to find."""
    return _reader(text.encode(errors="surrogateescape") for text in _decoded(file, encoding))


def as_text(file: io.BufferedReader) -> io.TextIOWrapper:
    """What `as_utf8` gave, less any byte-order mark. Line ends stay, since offsets count them."""
    return io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")


def find_non_text(text: str) -> re.Match[str] | None:
    return _NOT_TEXT.search(text)


def _unpacked_blocks(file: io.BufferedReader) -> Iterator[bytes]:
    from xopen import xopen

    inner: Any = xopen(file, "rb", threads=0)
    try:
        yield from iter(lambda: inner.read1(BLOCK), b"")
    except Exception as error:  # each kind of compression has errors of its own
        raise InputError(f"the file is damaged or cut short ({error})") from error


def _decoded(file: io.BufferedReader, encoding: str | None) -> Iterator[str]:
    """ASCII reads the same in UTF-8 and Windows-1252, so the first other character decides."""
    blocks = iter(lambda: file.read1(BLOCK), b"")
    for block in blocks:
        if not encoding and block.isascii():
            yield block.decode()
            continue
        if not encoding:
            from chardet import detect

            block += b"" if block[-1:].isascii() else file.readline(4)  # to end its last character
            sample = next(_PAST_ASCII.finditer(block))[0]
            encoding = detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
        try:
            yield from codecs.iterdecode(chain([block], blocks), encoding, "surrogateescape")
        except UnicodeError as error:
            raise InputError(
                f"the file is damaged, or is not {encoding}; see --encoding"
            ) from error


def _reader(blocks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Blocks(blocks), BLOCK)


class _Blocks(io.RawIOBase):
    """An iterator of bytes as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size
