"""Entity corpora, reduced to the `name` layer: PER, ORG and LOC."""

import re
from collections.abc import Iterator

from polytag.results import tags_of
from polytag_training.corpora.archives import Archives
from polytag_training.data.examples import Passage, Sentence, spans_of

_TYPES = {
    "PER": "PER person politician scientist researcher writer musicalartist",
    "ORG": "ORG corporation group organisation politicalparty university band",
    "LOC": "LOC location country",
}
_NAME_OF = {label: name for name, labels in _TYPES.items() for label in labels.split()}


def read_names(archives: Archives) -> Iterator[tuple[str, list[Passage]]]:
    yield "wnut17.train", _passages(archives.text("wnut17", "wnut17train.conll"))
    yield "wnut17.dev", _passages(archives.text("wnut17", "emerging.dev.conll"))

    sections = {path[0]: _passages(text) for path, text in archives.read("btc", "?.conll").items()}
    half = len(sections["h"]) // 2  # section f is the corpus's test split
    yield "btc.train", [p for name in "abeg" for p in sections[name]] + sections["h"][:half]
    yield "btc.dev", sections["h"][half:]

    path = "data/wikigold/CONLL-format/data/wikigold.conll.txt"
    articles = archives.text("wikigold", path).split("-DOCSTART- O")
    yield "wikigold.train", _passages("\n".join(a for i, a in enumerate(articles) if i % 4))
    yield "wikigold.dev", _passages("\n".join(articles[::4]))

    # CrossNER is never trained on, so that it can stand for a user's own data.
    for domain in ("politics", "science"):
        text = archives.text("crossner", f"ner_data/{domain}/dev.txt")
        yield f"crossner.dev.{domain}", _passages(text)


def _passages(text: str) -> list[Passage]:
    passages = []
    for block in re.split(r"\n\s*\n", text):
        rows = [row for line in block.split("\n") if len(row := line.split()) == 2]
        if rows:
            words = [word for word, _ in rows]
            spans = spans_of([tag for _, tag in rows])
            names = [s._replace(label=_NAME_OF[s.label]) for s in spans if s.label in _NAME_OF]
            tags = tags_of(names, len(words))
            # The corpora disagree on whether a user's handle is a name.
            for i, word in enumerate(words):
                if word.startswith("@") or words[i - 1] == "@":
                    tags[i] = ""
            passages.append([Sentence(words, {"name": tags})])
    return passages
