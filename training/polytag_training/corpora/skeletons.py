"""PropBank's skeleton files: tags, trees and frames, with the words left out."""

import re
from collections.abc import Sequence

from polytag.results import tags_of
from polytag_training.corpora.chunks import chunk_tags
from polytag_training.corpora.trees import parse_trees
from polytag_training.data.examples import Frame, Sentence, Span

Skeleton = list[list[str]]  # a sentence's rows

_TAG, _PARSE, _ROLESET, _FIRST_FRAME = 4, 5, 7, 8


def read_skeletons(text: str) -> list[Skeleton]:
    blocks = re.split(r"\n\s*\n", text.strip())
    return [[line.split() for line in block.split("\n")] for block in blocks]


def add_skeleton(sentence: Sentence, rows: Skeleton) -> None:
    """Give a sentence its chunks and, unless their spans nest, its frames."""
    brackets = [
        row[_PARSE].replace("*", f"({row[_TAG]} {re.sub(r'[() ]', '_', word)})")
        for row, word in zip(rows, sentence.words, strict=True)
    ]
    sentence.layers["chunk"] = chunk_tags(parse_trees("".join(brackets))[0])
    predicates = [i for i, row in enumerate(rows) if row[_ROLESET] != "-"]
    frames = []
    for column, token in enumerate(predicates, _FIRST_FRAME):
        spans = _spans([row[column] for row in rows])
        if spans is None:
            return
        roles = tags_of(_anchor(spans, token), len(rows))
        frames.append(Frame(token, rows[token][_ROLESET], sentence.layers["xpos"][token], roles))
    sentence.frames = frames
    main = {frame.token for frame in frames if not frame.is_auxiliary}
    sentence.layers["predicate"] = ["yes" if i in main else "no" for i in range(len(rows))]


def _spans(cells: Sequence[str]) -> list[Span] | None:
    spans = []
    opened: tuple[int, str] | None = None
    for i, cell in enumerate(cells):
        if "(" in cell:
            if opened or cell.count("(") > 1:
                return None
            opened = i, cell.strip("(*)")
        if ")" in cell and opened:
            spans.append(Span(opened[0], i + 1, opened[1]))
            opened = None
    return spans


def _anchor(spans: list[Span], token: int) -> list[Span]:
    """Make V start at the predicate's own token, and call its other parts C-V."""
    anchored = []
    for start, end, label in spans:
        if label not in ("V", "C-V"):
            anchored.append(Span(start, end, label))
        elif start <= token < end:
            anchored += [Span(start, token, "C-V")] * (start < token) + [Span(token, end, "V")]
        else:
            anchored.append(Span(start, end, "C-V"))
    return anchored
