"""Step 5: what the tasks found is put into result objects, in the fields that they declare."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from polytag.indexes import group
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.results import Document, Sentence, Token
from polytag.tasks.base import Decoder, Found

_TOKEN_FIELDS = Token.__struct_fields__[Token.__struct_fields__.index("end") + 1 :]
_SENTENCE_FIELDS = Sentence.__struct_fields__[Sentence.__struct_fields__.index("tokens") + 1 :]


class Portion(NamedTuple):
    """Consecutive sentences of one document. A long document comes in several portions."""

    sentences: list[Sentence]
    is_last: bool


def assemble(
    batch: SentenceBatch, shown: Sequence[Decoder], found: Found, options: Options
) -> list[Portion]:
    """A portion for each document in the batch, with the results of the `shown` tasks."""
    sentences = _sentences(batch, shown, found, options) if batch.words else []
    bounds = zip([0, *batch.part_stops], batch.part_stops, batch.ends_document, strict=False)
    return [Portion(sentences[start:stop], is_last) for start, stop, is_last in bounds]


def join_portions(portions: Iterable[Portion]) -> Iterator[Document]:
    sentences: list[Sentence] = []
    for portion in portions:
        sentences += portion.sentences
        if portion.is_last:
            yield Document(sentences)
            sentences = []


def _sentences(
    batch: SentenceBatch, shown: Sequence[Decoder], found: Found, options: Options
) -> list[Sentence]:
    rows = batch.sentences
    per_token = [each for each in shown if each.is_per_token]
    tokens = _tokens(batch, per_token, found, options)
    by_sentence = [tokens[a:b] for a, b in pairwise([0, *batch.token_stops.tolist()])]
    texts, starts, ends, _, _ = map(list, batch.locate(rows.starts, rows.ends))
    if batch.marks:
        for i, (first, stop) in enumerate(zip(rows.starts, rows.ends, strict=True)):
            opening, closing = batch.lexemes[first].marks, batch.lexemes[stop - 1].marks
            texts[i] = (
                f"{opening.before if opening else ''}{texts[i]}{closing.after if closing else ''}"
            )
            starts[i], ends[i] = by_sentence[i][0].start, by_sentence[i][-1].end
    others = (each for each in shown if not each.is_per_token)
    fields = _fields((each, each.results(batch, found, options)) for each in others)
    if options.markup != "none":
        joined = group(
            batch.starts[~batch.follows_space].tolist(), rows.rows[~batch.follows_space], rows.ends
        )
        fields["prose"] = [
            _prose(each, set(own)) for each, own in zip(by_sentence, joined, strict=True)
        ]
    return list(
        map(
            Sentence,
            texts,
            starts,
            ends,
            by_sentence,
            *_in_order(_SENTENCE_FIELDS, fields),
            strict=False,
        )
    )


def _tokens(
    batch: SentenceBatch, decoders: Sequence[Decoder], found: Found, options: Options
) -> list[Token]:
    texts = [lexeme.word for lexeme in batch.lexemes]
    fields = _fields((each, each.results(batch, found, options)) for each in decoders)
    if texts != batch.words:
        fields["form"] = [None if a == b else b for a, b in zip(texts, batch.words, strict=True)]
    places = texts, batch.starts.tolist(), batch.ends.tolist()
    tokens = list(map(Token, *places, *_in_order(_TOKEN_FIELDS, fields), strict=False))
    if not batch.marks:
        return tokens
    fields = _fields((each, each.mark_results(batch)) for each in decoders)
    *_, words, starts, ends = zip(*batch.marks, strict=True)
    tokens += map(Token, words, starts, ends, *_in_order(_TOKEN_FIELDS, fields), strict=False)
    keys = [3 * row + 1 for row in range(len(texts))]
    keys += [3 * mark.host + 2 * mark.is_after for mark in batch.marks]
    return [tokens[i] for i in sorted(range(len(keys)), key=keys.__getitem__)]


def _prose(tokens: list[Token], is_joined: set[int]) -> str:
    """A sentence without its markup. `is_joined` has the starts of tokens that follow no space."""
    words = [tokens[0].form or tokens[0].text]
    for before, token in pairwise(tokens):
        has_space = before.end < token.start and token.start not in is_joined
        words.append(" " * has_space + (token.form or token.text))
    return "".join(words)


def _fields(
    results: Iterable[tuple[Decoder, Mapping[str, Sequence[Any]]]],
) -> dict[str, Sequence[Any]]:
    """Each field's values. Layers that no field is declared for go together under `custom`."""
    fields: dict[str, Sequence[Any]] = {}
    custom: dict[str, Sequence[Any]] = {}
    for decoder, layers in results:
        for layer, values in layers.items():
            if field := decoder.task.fills.get(layer):
                fields[field] = values
            else:
                custom[layer] = values
    if custom:
        rows = zip(*custom.values(), strict=True)
        fields["custom"] = [dict(zip(custom, row, strict=True)) for row in rows]
    return fields


def _in_order(names: Sequence[str], fields: Mapping[str, Sequence[Any]]) -> list[Iterable[Any]]:
    n_needed = max(map(names.index, fields), default=-1) + 1
    return [fields.get(name) or repeat(None) for name in names[:n_needed]]
