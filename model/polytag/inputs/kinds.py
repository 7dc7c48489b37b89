"""Tells what kind of file an input is, from its name and its first bytes."""

import csv
import re
from pathlib import PurePath
from typing import Literal

from polytag.options import Markup

Kind = Literal["text", "lines", "jsonl", "json", "csv", "parquet"]

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
PARQUET_SIGNATURE = b"PAR1\x15"

_MARKUPS: dict[str, Markup] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
}
_KINDS: dict[str, Kind] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".tab": "csv",
}
_UNREADABLE = {
    b"PK\x03\x04": "a workbook, a Word file or a zip archive; save it as CSV or text, or unpack it",
    b"\xd0\xcf\x11\xe0": "a workbook or a Word file; save it as CSV or text",
    b"%PDF-": "a PDF; extract its text first",
    b"{\\rtf": "rich text; save it as plain text",
    PARQUET_SIGNATURE: "Parquet, which is read only from an uncompressed file, and not from a pipe",
}
_FENCE = r"(?:```\w*\s+)?"  # left by copying from a chat
_JSON_LINE = re.compile(_FENCE + r'\{[ \t]*"[^"\n]*"\s*:.*(\}\s*$|\Z)', re.MULTILINE)
_JSON_VALUE = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,\s*"')
_COLUMN_NAME = re.compile(r"(\w[\w ().#/%-]{0,40})?")


def extension(path: str) -> str:
    """The last one that is not for compression, in lower case."""
    name = PurePath(path.lower())
    return name.with_suffix("").suffix if name.suffix in COMPRESSED else name.suffix


def markup_of(path: str) -> Markup:
    return _MARKUPS.get(extension(path), "none")


def why_unreadable(head: bytes) -> str | None:
    """What to tell someone whose file holds no text, if its first bytes give that away."""
    if head[257:262] == b"ustar":
        return "this is a tar archive; unpack it, and name its folder"
    reasons = (reason for start, reason in _UNREADABLE.items() if head.startswith(start))
    return next((f"this is {reason}" for reason in reasons), None)


def json_kind(head: str) -> Kind | None:
    """Objects that take a line each are `jsonl`. An array, or objects spread out, are `json`."""
    head = head.lstrip("\ufeff \t\r\n").replace("\r", "\n")
    return "jsonl" if _JSON_LINE.match(head) else "json" if _JSON_VALUE.match(head) else None


def kind_of(path: str, head: str, text_field: str | None) -> Kind:
    """`text_field` is the one that the user named, which only records can have."""
    if markup_of(path) != "none":
        return "text"
    named = _KINDS.get(extension(path))
    if named == "jsonl" and not head.lstrip("\ufeff \t\r\n").startswith("["):
        return "jsonl"
    return json_kind(head) or named or ("csv" if text_field or _is_table(head) else "text")


def _is_table(head: str) -> bool:
    """Whether a row of names is at or near the top, with a row as wide below it.

    Prose has a space after its commas, and a row of names has none.
    """
    lines = [line for line in head.removeprefix("\ufeff").splitlines(True)[:20] if line.strip()]
    for delimiter in ",;\t":
        for top, line in enumerate(lines[:5]):
            names = [name.strip('"') for name in line.rstrip("\r\n").split(delimiter)]
            n_names = sum(any(map(str.isalpha, name)) for name in names)
            is_header = (top == 0 and n_names > 1) or "text" in map(str.lower, names)
            if is_header and len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names)):
                below = csv.reader((each[:5000] for each in lines[top + 1 :]), delimiter=delimiter)
                if len(next(below, ())) == len(names):
                    return True
    return False
