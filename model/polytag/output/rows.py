"""Results as flat rows, for a data frame or a table. Each kind of row names and types its cells."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple, get_type_hints

from polytag.errors import InputError
from polytag.results import Participant, Sentence, Span, Triple

# The task that each kind of row needs. Any other kind is the name of a user's own task.
TASK_OF_KIND = {
    "tokens": "pos",
    "chunks": "chunk",
    "entities": "ner",
    "arguments": "srl",
    "triples": "triples",
}

Row = tuple[Any, ...]


class Columns(NamedTuple):
    """The columns of one kind of row, which follow its sentence's number."""

    kind: str
    custom_layers: tuple[str, ...] = ()  # of further tagging heads; they end a token's row

    @property
    def types(self) -> dict[str, type]:
        """Each column's name and type. Any cell may also be None."""
        if self.kind == "tokens":
            return _TOKEN | dict.fromkeys(self.custom_layers, str)
        return {"arguments": _ARGUMENT, "triples": _TRIPLE}.get(self.kind, _SPAN)

    def rows(self, sentence: Sentence) -> Iterable[Row]:
        match self.kind:
            case "tokens":
                return _token_rows(sentence, self.custom_layers)
            case "arguments":
                return _argument_rows(sentence)
            case "triples":
                triples = _given(sentence.triples, self.kind)
                return (_triple_row(triple, sentence) for triple in triples)
            case "chunks" | "entities":
                spans = getattr(sentence, self.kind)
            case _:
                spans = (sentence.custom or {}).get(self.kind)
        return map(_span_row, _given(spans, self.kind))


def rows_of(sentences: list[Sentence], kind: str) -> list[dict[str, Any]]:
    """A dictionary for each row, which begins with the index of its sentence."""
    columns = Columns(kind, tuple(sentences[0].tokens[0].custom or ()) if sentences else ())
    names = ["sentence", *columns.types]
    return [
        dict(zip(names, (number, *row), strict=True))
        for number, sentence in enumerate(sentences)
        for row in columns.rows(sentence)
    ]


def _given[Found](found: Found | None, kind: str) -> Found:
    if found is not None:
        return found
    if kind in TASK_OF_KIND:
        raise InputError(f"Rows of {kind} need the task {TASK_OF_KIND[kind]}; add it to `tasks`.")
    raise InputError(f"`kind` must be {', '.join(TASK_OF_KIND)}, or an own task that was run.")


_TOKEN: dict[str, type] = {
    **{"token": int, "text": str, "start": int, "end": int, "pos": str, "upos": str},
    **{"lemma": str, "head": int, "relation": str, "features": str, "form": str},
}
_TOKEN_FIELDS = attrgetter(*list(_TOKEN)[1:])


def _token_rows(sentence: Sentence, custom_layers: tuple[str, ...]) -> Iterator[Row]:
    for index, token in enumerate(sentence.tokens):
        yield index, *_TOKEN_FIELDS(token), *map((token.custom or {}).get, custom_layers)


_SPAN: dict[str, type] = get_type_hints(Span)
_span_row = attrgetter(*_SPAN)

_ARGUMENT: dict[str, type] = (
    {"token": int, "predicate": str, "roleset": str} | _SPAN | {"meaning": str, "head": int}
)


def _argument_rows(sentence: Sentence) -> Iterator[Row]:
    for frame in _given(sentence.frames, "arguments"):
        shared = frame.token, frame.predicate.text, frame.roleset
        yield from ((*shared, *_span_row(a), a.meaning, a.head) for a in frame.arguments)


_SIDE = {"name": str, "entity": str, "label": str, "meaning": str, "start": int, "end": int}
_ROLE_COLUMNS = {f"ARG{n}": f"arg{n}" for n in range(5)} | {"ARGM-TMP": "time", "ARGM-LOC": "place"}
_TRIPLE: dict[str, type] = {
    **{"token": int, "subject": str, "relation": str, "object": str, "details": str},
    **{"roleset": str, "negated": bool, "modal": str, "under": str, "score": float},
    **dict.fromkeys(_ROLE_COLUMNS.values(), str),
    **{f"{side}_{name}": kind for side in ("subject", "object") for name, kind in _SIDE.items()},
    "sentence_text": str,
}


def _triple_row(triple: Triple, sentence: Sentence) -> Row:
    sides = triple.subject, triple.object
    subject, object_ = (side.text if side else None for side in sides)
    details = "; ".join(f"{each.label}: {each.text}" for each in triple.details) or None
    participants = [each for each in (*sides, *triple.details) if each]
    return (
        *(triple.token, subject, triple.relation, object_, details),
        *(triple.roleset, triple.negated, triple.modal, triple.under, triple.score),
        *(_names(participants, label) for label in _ROLE_COLUMNS),
        *(getattr(side, name, None) for side in sides for name in _SIDE),
        sentence.prose or sentence.text,
    )


def _names(participants: list[Participant], label: str) -> str | None:
    """Who or what has one role, whatever the sentence's voice."""
    return "; ".join(each.name for each in participants if each.label == label) or None
