"""Sentences that a language model wrote and labelled for polytag, so they are model-labelled.

A line of `entities.txt` is a sentence with every entity in brackets, as in `[ORG Acme] grew.`
A line of `roles.txt` is a roleset, then a sentence with that one frame in brackets. The sentence's
other predicates are unknown, not absent. Every tenth line is held out as dev.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from polytag_training.data.examples import Frame, Passage, Sentence, tags_at, tokenized

_FOLDER = Path(__file__).with_name("written_sentences")
_BRACKET = re.compile(r"\[([A-Z][A-Z\d_-]*) ([^\]]+)\]")


def read_written() -> Iterator[tuple[str, list[Passage]]]:
    """Yield corpora such as `written.dev.roles`."""
    for name, read_line in ("entities", _with_entities), ("roles", _with_frame):
        lines = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        passages = [[read_line(line)] for line in lines]
        yield f"written.train.{name}", [each for i, each in enumerate(passages) if i % 10]
        yield f"written.dev.{name}", passages[::10]


def _with_entities(line: str) -> Sentence:
    sentence, tags = _parse(line)
    sentence.layers["ner"] = tags
    return sentence


def _with_frame(line: str) -> Sentence:
    roleset, _, text = line.partition(" ")
    sentence, tags = _parse(text)
    if "B-V" in tags:
        token = tags.index("B-V")
        sentence.frames = [Frame(token, roleset, _verb_tag(sentence.words[token]), tags)]
        sentence.layers["predicate"] = ["yes" if tag == "B-V" else "" for tag in tags]
    return sentence


def _verb_tag(word: str) -> str:
    """A tag that leads to the verb's lemma, which is all that a frame's tag is needed for."""
    return "VBG" if word.endswith("ing") else "VBZ" if word.endswith("s") else "VBD"


def _parse(line: str) -> tuple[Sentence, list[str]]:
    spans, n_removed = [], 0
    for match in _BRACKET.finditer(line):
        start = match.start() - n_removed
        spans.append((start, start + len(match[2]), match[1]))
        n_removed += len(match[0]) - len(match[2])
    sentence = tokenized(" ".join(_BRACKET.sub(r"\2", line).split()))
    return sentence, tags_at([sentence], spans)
