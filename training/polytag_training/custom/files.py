"""Reads a user's annotated file: CoNLL-style columns, or CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from polytag.bio import tags_of
from polytag.rolesets import AUXILIARIES
from polytag.sources import LONGEST_SENTENCE
from polytag_training.corpora.conllu import paragraphs, read_conllu
from polytag_training.errors import DataError
from polytag_training.examples import Frame, Passage, Sentence, spans_of

IGNORED = "_"

_SPAN_TAG = re.compile(r"O|[BIESLU]-\S+")
_BILOU = {"L-": "E-", "U-": "S-"}
_COMMENT = re.compile(r"# ?[\w.:]+( id)? ?= |# new(doc|par)\b")
_QUOTED = re.compile(r'".+"')
_HEADER = re.compile(r"(?i)(word|token|form)s?\s.*\b(tag|label|ner|pos)s?$")
_CONLLU_ROW = re.compile(r"^1(-\d+)?(\t[^\t\n]*){9}$|^1(-\d+)?( +\S+){9} *$", re.MULTILINE)
_SPAN_LAYERS = ("chunk", "ner")


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_annotated(path: Path, columns: Sequence[str] = ()) -> list[Passage]:
    """Columns are named by `columns`, or by a `# columns = ...` comment, or else the first is the
    word and the others are known by their numbers. Span tags of any scheme come back as BIO.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"{path}, line {line}: this is not UTF-8; save the file as UTF-8."
        ) from None
    if not columns and (header := re.search(r"^# columns = (.*)", text, re.MULTILINE)):
        columns = header[1].split()
    if not columns and (path.suffix == ".conllu" or _CONLLU_ROW.search(text)):
        passages = paragraphs(read_conllu(text, str(path)))
    else:
        passages = [[sentence] for sentence in _read_columns(path, text, columns)]
    if not passages:
        raise DataError(f"{path} holds no sentences.")
    return passages


def _read_columns(path: Path, text: str, columns: Sequence[str]) -> Iterator[Sentence]:
    blocks = list(_blocks(text))
    if not blocks:
        return
    if not columns:
        widths = Counter(len(row.cells) for rows in blocks for row in rows)
        columns = ["word", *map(str, range(2, max(2, widths.most_common(1)[0][0]) + 1))]
    cells = [row.cells for rows in blocks for row in rows]
    if all(_QUOTED.fullmatch(cell) for row in cells for cell in row):  # as a spreadsheet saves them
        for row in cells:
            row[:] = [cell[1:-1].replace('""', '"') for cell in row]
    if "word" not in columns:
        raise DataError(f"One column of {path} must be named `word`.")
    for rows in blocks:
        _check_shape(path, rows, columns)
    if _is_mostly_spans([row[columns.index("word")] for row in cells]):
        raise DataError(
            f"{path} has tags where the words should be; name its columns with --columns."
        )
    # A column holds spans if most of its tags say so; then any other tag in it is a slip.
    has_spans = [
        name in _SPAN_LAYERS
        or (name not in ("word", "lemma", IGNORED) and _is_mostly_spans([row[i] for row in cells]))
        for i, name in enumerate(columns)
    ]
    for rows in blocks:
        layers = {
            name: _span_tags(path, rows, i) if has_spans[i] else [row.cells[i] for row in rows]
            for i, name in enumerate(columns)
            if name != IGNORED
        }
        sentence = Sentence(layers.pop("word"), layers)
        if "roleset" in layers:
            _add_frames(path, sentence, rows, len(columns))
        yield sentence


def _blocks(text: str) -> Iterator[list[_Row]]:
    rows: list[_Row] = []
    is_first = True
    for number, line in enumerate([*text.split("\n"), ""], 1):
        line = line.strip().removeprefix("\ufeff")
        if not line or line.startswith("-DOCSTART-"):
            if rows:
                yield rows
            rows = []
        elif not _COMMENT.match(line):
            if not (is_first and _HEADER.match(line)):
                cells = re.split(r"\s*\t\s*", line) if "\t" in line else line.split()
                rows.append(_Row(number, cells))
            is_first = False


def _check_shape(path: Path, rows: list[_Row], columns: Sequence[str]) -> None:
    expected = len(columns)
    for row in rows:
        if len(row.cells) < expected or (len(row.cells) > expected and "roleset" not in columns):
            raise DataError(
                f"{path}, line {row.line}: expected {expected} columns, separated by tabs or"
                f" spaces, but found {len(row.cells)}."
            )
    if len(rows) > LONGEST_SENTENCE:
        raise DataError(
            f"{path}, line {rows[0].line}: this sentence has {len(rows)} tokens and the limit is"
            f" {LONGEST_SENTENCE}; put a blank line after each sentence."
        )


def _is_mostly_spans(tags: list[str]) -> bool:
    marked = [tag for tag in tags if tag != "O"]
    return 2 * sum(bool(_SPAN_TAG.fullmatch(tag)) for tag in marked) > len(marked)


def _span_tags(path: Path, rows: list[_Row], column: int) -> list[str]:
    tags = []
    for row in rows:
        tag = row.cells[column]
        if not _SPAN_TAG.fullmatch(tag):
            raise DataError(
                f"{path}, line {row.line}: `{tag}` is not O or a span tag such as B-DRUG or I-DRUG."
            )
        tags.append(_BILOU.get(tag[:2], tag[:2]) + tag[2:])
    return tags_of(spans_of(tags), len(tags))


def _add_frames(path: Path, sentence: Sentence, rows: list[_Row], first_column: int) -> None:
    rolesets = sentence.layers.pop("roleset")
    tokens = [i for i, roleset in enumerate(rolesets) if roleset != "-"]
    for row in rows:
        if len(row.cells) != first_column + len(tokens):
            raise DataError(
                f"{path}, line {row.line}: the sentence has {len(tokens)} rolesets, so it needs as"
                f" many role columns, but found {len(row.cells) - first_column}."
            )
    tags = sentence.layers.get("xpos", ["VB"] * len(rows))
    for column, token in enumerate(tokens, first_column):
        roles = _span_tags(path, rows, column)
        if roles[token] != "B-V":
            raise DataError(f"{path}, line {rows[token].line}: a predicate's own role must be B-V.")
        sentence.frames.append(Frame(token, rolesets[token], tags[token], roles))
    sentence.layers["predicate"] = [
        "no" if roleset == "-" or roleset in AUXILIARIES else "yes" for roleset in rolesets
    ]
