"""Reads the formats that bring their own tokens: Hugging Face's, spaCy's DocBin and CoNLL-U."""

import io
import json
import re
import zlib
from collections.abc import Mapping
from itertools import islice, pairwise
from typing import Any

from polytag.extras import import_pyarrow
from polytag.results import tags_of
from polytag_training.corpora.conllu import read_conllu
from polytag_training.custom.annotated import Annotated, Example
from polytag_training.custom.formats.offsets import SPANS, without_overlaps
from polytag_training.data.examples import Sentence
from polytag_training.errors import DataError


def token_key(record: Mapping[str, Any]) -> str | None:
    """The field that holds a list of words, if there is one."""
    for key in "tokens", "words":
        if isinstance(words := record.get(key), list) and all(isinstance(w, str) for w in words):
            return key
    return None


def add_tagged(file: Annotated, place: str, record: Mapping[str, Any], key: str) -> None:
    """Hugging Face's shape: each list of tags or labels beside the tokens is a column."""
    file.form, words, layers = "Hugging Face's tokens and tags", record[key], {}
    for name, tags in record.items():
        if isinstance(tags, list) and re.search(r"(?i)tag|label|ner|pos|chunk|entit", name):
            if not all(isinstance(tag, str | int) for tag in tags):
                continue
            if len(tags) != len(words):
                raise file.error(place, f'there are {len(words)} tokens but {len(tags)} "{name}"')
            layers[name] = [str(tag).strip() for tag in tags]
    if not layers:
        raise file.error(place, 'the tokens have no list of tags beside them, such as "ner_tags"')
    file.examples.append(Example(Sentence(list(words), layers), [place] * len(words)))


def read_parquet(file: Annotated, content: bytes) -> None:
    """A Hugging Face data set, which keeps the names of its classes in its metadata."""
    arrow = import_pyarrow()
    try:
        table = arrow.parquet.ParquetFile(io.BytesIO(content)).read()
    except arrow.ArrowException as error:
        raise DataError(f"{file.path} cannot be read as Parquet: {error}") from error
    metadata = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    features = metadata.get("info", {}).get("features", {})
    classes = {
        name: dict(enumerate(each["feature"]["names"]))
        for name, each in features.items()
        if isinstance(each, dict) and "names" in each.get("feature", ())
    }
    for number, record in enumerate(table.to_pylist(), 1):
        if not (key := token_key(record)):
            raise file.error(f"row {number}", 'there is no list of "tokens"')
        named = {name: [own.get(i, "") for i in record[name]] for name, own in classes.items()}
        add_tagged(file, f"row {number}", record | named, key)


def read_docbin(file: Annotated, content: bytes) -> None:
    """Spans are each Doc's entities, or else its span categorizer's."""
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        remedy = 'In polytag\'s folder, run: pip install ".[spacy]"'
        raise DataError(f"{file.path} is a DocBin, which needs spaCy. {remedy}") from None
    try:
        docs = list(DocBin().from_bytes(content).get_docs(Vocab()))
    except (ValueError, KeyError, zlib.error) as error:
        raise DataError(f"{file.path} is damaged, or is not a spaCy DocBin.") from error
    file.form, file.schemes[SPANS] = "a spaCy DocBin", "spans of tokens"
    for number, doc in enumerate(docs, 1):
        place = f"document {number}"
        spans = [(s.start, s.end, s.label_) for s in doc.ents or doc.spans.get("sc", ())]
        tags = tags_of(without_overlaps(file, place, spans), len(doc))
        if "sc" not in doc.spans:
            tags = [tag if token.ent_iob else "" for token, tag in zip(doc, tags, strict=True)]
        layers = {"tag": [t.tag_ for t in doc], "pos": [t.pos_ for t in doc], SPANS: tags}
        whole = Sentence([token.text for token in doc], layers)
        starts = [t.i for t in doc if t.i == 0 or (t.is_sent_start and tags[t.i][:2] != "I-")]
        for start, end in pairwise([*starts, len(doc)]):
            file.examples.append(Example(whole.select(range(start, end)), [place] * (end - start)))


def read_treebank(file: Annotated, text: str) -> None:
    file.form = "CoNLL-U"
    lines = enumerate(text.split("\n"), 1)
    places = (f"line {number}" for number, line in lines if re.match(r"\s*\d+\s", line))
    for entry in read_conllu(text, str(file.path)):
        own = list(islice(places, len(entry.sentence.words)))
        file.examples.append(Example(entry.sentence, own))
