"""Reads columns in the style of CoNLL: a token on each line, and a blank line after a sentence."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from polytag_training.custom.annotated import Annotated, Example
from polytag_training.custom.tags import IGNORED, bio_tags, span_pattern
from polytag_training.data.examples import Frame, Sentence
from polytag_training.errors import DataError

_COMMENT = re.compile(r"# ?[\w.:]+( id)? ?= |# new(doc|par)\b|```\w*$|sep=.$")
_QUOTED = re.compile(r'".*"')
_NUMBER = re.compile(r"(?i)\d+(\.\d+)?(e\+\d+)?")
_WORD_NAME = re.compile(r"(?i)(word|token|form|text)s?")
_TAG_NAME = re.compile(r"(?i)(\w+[_ -])?(tag|label|ner|[ux]?pos|entity|entities|chunk|bio|iob)s?")
_SENTENCE_NAME = re.compile(r"(?i)sent(ence)?[_ ]?(#|id|idx|no|number)?")
_SENTENCE = "sentence"  # a column whose value changes where a sentence begins


class _Row(NamedTuple):
    place: str
    cells: list[str]
    is_indented: bool  # so its first cell may be a blank token


def read_columns(file: Annotated, text: str, names: Sequence[str]) -> None:
    """Without `names` or a header, the word is the first column that does not number the rows,
    and the others are known by their own numbers.
    """
    blocks = list(_blocks(text.split("\n")))
    header = blocks[0].pop(0).cells if blocks and _is_header(blocks[0][0].cells) else None
    if not (blocks := list(filter(None, blocks))):
        return
    widths = Counter(len(row.cells) for rows in blocks for row in rows)
    width = len(names or header or ()) or max(2, widths.most_common(1)[0][0])
    for row in (row for rows in blocks for row in rows):
        if row.is_indented and len(row.cells) == width - 1:
            row.cells.insert(0, "")
        if len(row.cells) < width or (len(row.cells) > width and "roleset" not in names):
            raise file.error(
                row.place,
                f"expected {width} columns, separated by tabs or spaces, but found"
                f" {len(row.cells)}",
            )
    names = names or (_names_in(header) if header else _guess_names(blocks, width))
    if "word" not in names:
        raise DataError(f"One column of {file.path} must be named `word`.")
    file.form = f"columns, with the words in column {names.index('word') + 1}"
    _check_words(file, [row.cells[names.index("word")] for rows in blocks for row in rows], blocks)
    if header and _SENTENCE in names:
        blocks = [part for rows in blocks for part in _split(rows, names.index(_SENTENCE))]
        names = [IGNORED if name == _SENTENCE else name for name in names]
    for rows in blocks:
        layers = {name: [row.cells[i] for row in rows] for i, name in enumerate(names)}
        layers.pop(IGNORED, None)
        example = Example(Sentence(layers.pop("word"), layers), [row.place for row in rows])
        if "roleset" in layers:
            _add_frames(file, example, rows, len(names))
        file.examples.append(example)


def _blocks(lines: list[str]) -> Iterator[list[_Row]]:
    kept = [line.strip() for line in lines[:200] if line.strip() and not _COMMENT.match(line)]
    delimiter = next((d for d in ",;" if all(d in x and "\t" not in x for x in kept)), None)
    are_quoted = all(_QUOTED.fullmatch(cell) for line in kept for cell in _cells(line, None))
    rows: list[_Row] = []
    for number, whole in enumerate([*lines, ""], 1):
        line = whole.strip().removeprefix("\ufeff")
        if not line.strip(delimiter) or line.startswith("-DOCSTART-"):
            if rows:
                yield rows
            rows = []
        elif not _COMMENT.match(line):
            cells = _cells(line, delimiter)
            if not delimiter:  # a spreadsheet quotes every cell, or those that hold a quote
                cells = [_unquoted(c) if are_quoted or '""' in c[1:-1] else c for c in cells]
            rows.append(_Row(f"line {number}", cells, whole[0].isspace()))


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]
    return re.split(r"\s*\t\s*", line) if "\t" in line else line.split()


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _is_header(cells: list[str]) -> bool:
    return any(map(_WORD_NAME.fullmatch, cells)) and any(map(_TAG_NAME.fullmatch, cells))


def _names_in(header: list[str]) -> list[str]:
    names = [str(i) if _TAG_NAME.fullmatch(name) else IGNORED for i, name in enumerate(header, 1)]
    for i, name in enumerate(header):
        if _WORD_NAME.fullmatch(name) and "word" not in names:
            names[i] = "word"
        elif _SENTENCE_NAME.fullmatch(name):
            names[i] = _SENTENCE
        elif names[i] == IGNORED and "word" in names:
            names[i] = str(i + 1)
    return names


def _guess_names(blocks: list[list[_Row]], width: int) -> list[str]:
    def identifies(column: int) -> bool:
        """Whether it counts up, or stays the same, from nearly each row to the next."""
        pairs = [(a.cells[column], b.cells[column]) for rows in blocks for a, b in pairwise(rows)]
        steps = (a == b or (_are_numbers(a, b) and float(b) == float(a) + 1) for a, b in pairs)
        return sum(steps) > 0.9 * len(pairs)

    first = next((i for i in range(width - 2) if not identifies(i)), width - 2)
    return [*[IGNORED] * first, "word", *map(str, range(first + 2, width + 1))]


def _are_numbers(*cells: str) -> bool:
    return all(map(_NUMBER.fullmatch, cells))


def _check_words(file: Annotated, words: list[str], blocks: list[list[_Row]]) -> None:
    are_tags = span_pattern(Counter(words)) or 2 * words.count("O") > len(words)
    if are_tags or sum(map(_are_numbers, words)) > 0.9 * len(words):
        what = "tags" if are_tags else "numbers"
        reason = f"there are {what} where the words should be; name the columns with --columns"
        raise file.error(blocks[0][0].place, reason)


def _split(rows: list[_Row], column: int) -> list[list[_Row]]:
    """The column may name the sentence on each row, or only on its first."""
    parts: list[list[_Row]] = []
    for row in rows:
        if not parts or row.cells[column] not in ("", parts[-1][0].cells[column]):
            parts.append([])
        parts[-1].append(row)
    return parts


def _add_frames(file: Annotated, example: Example, rows: list[_Row], first_column: int) -> None:
    sentence, places = example
    rolesets = sentence.layers.pop("roleset")
    tokens = [i for i, roleset in enumerate(rolesets) if roleset != "-"]
    for row in rows:
        if len(row.cells) != first_column + len(tokens):
            raise file.error(
                row.place,
                f"the sentence has {len(tokens)} rolesets, so it needs as many role columns, but"
                f" found {len(row.cells) - first_column}",
            )
    tags = sentence.layers.get("xpos", ["VB"] * len(rows))
    for column, token in enumerate(tokens, first_column):
        roles = bio_tags(file, [row.cells[column] for row in rows], places)
        if roles[token] != "B-V":
            raise file.error(places[token], "a predicate's own role must be B-V")
        sentence.frames.append(Frame(token, rolesets[token], tags[token], roles))
    main = {frame.token for frame in sentence.frames if not frame.is_auxiliary}
    sentence.layers["predicate"] = ["yes" if i in main else "no" for i in range(len(rows))]
