"""The sources of unlabelled text: where each came from, and how much to draw from it."""

from collections.abc import Iterator
from functools import cache
from hashlib import file_digest
from pathlib import Path

import msgspec

from polytag.options import Markup

_LISTED = Path(__file__).parents[1] / "recipes" / "texts.toml"


class TextSource(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of `texts.toml`, which explains the fields."""

    genre: str
    repositories: list[str]
    paths: str
    licence: str
    confirmed: bool
    sha256: str
    markup: Markup | None = None


class SourceWeights(msgspec.Struct, forbid_unknown_fields=True):
    """How much likelier than usual each source's paragraphs are to be drawn, for each purpose."""

    entities: dict[str, float] = {}  # for spaCy to label
    teacher: dict[str, float] = {}  # for the teacher to label
    edited: dict[str, float] = {}  # for the held-out entity sets

    @classmethod
    def read(cls, path: Path) -> SourceWeights:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=cls)


@cache
def listed_sources() -> dict[str, TextSource]:
    return msgspec.toml.decode(_LISTED.read_bytes(), type=dict[str, TextSource])


def source_name(path: Path) -> str:
    return path.name.split(".")[0]


def differences(folder: Path) -> Iterator[str]:
    """How a folder of text differs from the listed sources, a line for each difference."""
    listed = listed_sources()
    files = {source_name(path): path for path in sorted(folder.rglob("*")) if path.is_file()}
    for name in sorted(listed.keys() | files.keys()):
        if name not in files:
            yield f"{name} is missing ({listed[name].genre})"
        elif name not in listed:
            yield f"{name} is not a listed source"
        else:
            with files[name].open("rb") as file:
                if file_digest(file, "sha256").hexdigest() != listed[name].sha256:
                    yield f"{name} is not the listed file"
