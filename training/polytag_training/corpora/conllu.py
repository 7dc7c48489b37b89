"""CoNLL-U files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polytag_training.data.examples import Passage, Sentence
from polytag_training.errors import DataError

_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "relation": 7}


class Entry(NamedTuple):
    name: str
    opens_paragraph: bool
    sentence: Sentence


def read_conllu(text: str, source: str) -> list[Entry]:
    entries = []
    space = True
    blocks = list(_blocks(text, source))
    has_features = any(row[5] != "_" for _, rows in blocks for row in rows)
    for comments, rows in blocks:
        words, spaces = [], []
        joined_until, space_after_range = 0, True
        for row in rows:
            space_after = "SpaceAfter=No" not in row[9]
            if "-" in row[0]:
                joined_until, space_after_range = int(row[0].split("-")[1]), space_after
            elif row[0].isdigit():
                words.append(row)
                spaces.append(space)
                number = int(row[0])
                space = space_after if number > joined_until else False
                space = space_after_range if number == joined_until else space
        layers = {
            name: [row[column] if row[column] != "_" else "" for row in words]
            for name, column in _COLUMNS.items()
        }
        layers["head"] = [_head(row[6], i, len(words)) for i, row in enumerate(words)]
        if has_features:
            layers["features"] = [row[5] for row in words]
        layers["end"] = ["no"] * (len(words) - 1) + ["yes"]
        layers = {name: labels for name, labels in layers.items() if any(labels)}
        name = re.search(r"sent_id = (\S+)", comments)
        entries.append(
            Entry(
                name[1] if name else "",
                bool(re.search(r"# new(par|doc)\b", comments)),
                Sentence([row[1] for row in words], layers, spaces=spaces),
            )
        )
    return entries


def paragraphs(entries: list[Entry]) -> list[Passage]:
    passages: list[Passage] = []
    for entry in entries:
        if entry.opens_paragraph or not passages:
            passages.append([])
        passages[-1].append(entry.sentence)
    return passages


def _head(cell: str, index: int, n_words: int) -> str:
    """CoNLL-U counts words from 1 and gives the root the head 0. Here the root is its own head."""
    if not cell.isdecimal() or int(cell) > n_words:
        return ""
    return str(int(cell) - 1 if int(cell) else index)


def _blocks(text: str, source: str) -> Iterator[tuple[str, list[list[str]]]]:
    comments = ""
    rows: list[list[str]] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.startswith("#"):
            comments += line + "\n"
        elif line.strip():
            row = line.strip().split("\t") if "\t" in line else line.split()
            if len(row) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", row[0]):
                raise DataError(
                    f"{source}, line {number}: a CoNLL-U row has a number and nine more columns."
                )
            rows.append(row)
        elif rows:
            yield comments, rows
            comments, rows = "", []
