"""What polytag returns. The service's JSON is these same objects, encoded.

A field for a task that was not asked for is None, and absent from the JSON.
"""

from collections.abc import Iterable
from typing import Any

import msgspec


def tags_of(spans: Iterable[tuple[int, int, str]], n_tokens: int) -> list[str]:
    """BIO tags from spans of (first token, token past the end, label)."""
    tags = ["O"] * n_tokens
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


class _Result(msgspec.Struct, omit_defaults=True, gc=False):
    def to_dict(self) -> dict[str, Any]:
        """The result as plain dictionaries and lists, as the service sends it."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


class Token(_Result):
    """A word or mark. `start` and `end` index the document, and `end` is exclusive.

    `head` indexes the sentence's tokens, and the root's is its own index.
    `form` is the word as it was read, where markup or a word break makes that differ from `text`.
    `custom` holds the labels of any further tagging heads, by layer.
    """

    text: str
    start: int
    end: int
    pos: str | None = None
    upos: str | None = None
    lemma: str | None = None
    head: int | None = None
    relation: str | None = None
    features: str | None = None
    form: str | None = None
    custom: dict[str, str] | None = None


class Span(_Result):
    """Labelled tokens of one sentence. `score` is the probability that span and label are right."""

    label: str
    text: str
    start: int
    end: int
    token_start: int
    token_end: int
    score: float


class Argument(Span):
    """A span with a role in a frame. `meaning` describes the role, where PropBank does.

    With a parse, `head` is the index of its content word.
    """

    meaning: str | None
    head: int | None = None


class Frame(_Result):
    """A predicate, at index `token` of the sentence, with its PropBank sense and arguments."""

    token: int
    roleset: str | None
    predicate: Span
    arguments: list[Argument]


class Participant(Span):
    """One part of a triple: an argument, with its head word and the name that it goes by.

    `name` is the entity that holds the head word, and `entity` is its label. If no entity does,
    `name` is the head's own noun phrase and `entity` is None.
    """

    meaning: str | None
    head: int
    name: str
    entity: str | None


class Triple(_Result):
    """A statement, in the sentence's own voice. `token` is the index of its predicate.

    `under` is the roleset of the frame that this one is an argument of, such as `say.01`.
    """

    token: int
    roleset: str | None
    relation: str
    subject: Participant | None
    object: Participant | None
    details: list[Participant]
    negated: bool
    modal: str | None
    under: str | None
    score: float


class Sentence(_Result):
    """A sentence with its annotations. `custom` holds the spans of users' own heads, by name."""

    text: str
    start: int
    end: int
    tokens: list[Token]
    chunks: list[Span] | None = None
    entities: list[Span] | None = None
    frames: list[Frame] | None = None
    triples: list[Triple] | None = None
    custom: dict[str, list[Span]] | None = None
    fluency: float | None = None
    prose: str | None = None  # with a `markup`: the sentence as it was read, without it

    def bio_tags(self, spans: list[Span]) -> list[str]:
        """A `B-`, `I-` or `O` tag for each token, from one layer's or one frame's spans."""
        triples = ((span.token_start, span.token_end, span.label) for span in spans)
        return tags_of(triples, len(self.tokens))

    def to_allennlp(self) -> dict[str, Any]:
        """The frames in the shape that AllenNLP's semantic role predictor returned."""
        words = [token.form or token.text for token in self.tokens]
        verbs = []
        for frame in self.frames or ():
            spans = [frame.predicate, *frame.arguments]
            pieces = words.copy()
            for span in spans:
                pieces[span.token_start] = f"[{span.label}: {pieces[span.token_start]}"
                pieces[span.token_end - 1] += "]"
            description, tags = " ".join(pieces), self.bio_tags(spans)
            verbs.append({"verb": words[frame.token], "description": description, "tags": tags})
        return {"words": words, "verbs": verbs}

    def _repr_html_(self) -> str:
        return Document([self])._repr_html_()


class Document(_Result):
    """One document's sentences, in order."""

    sentences: list[Sentence]

    def rows(self, kind: str) -> list[dict[str, Any]]:
        """Flat dictionaries for a data frame, each with the index of its `sentence`.

        `kind` is tokens, chunks, entities, arguments, triples, or the name of your own task.
        """
        from polytag.output.rows import rows_of

        return rows_of(self.sentences, kind)

    def _repr_html_(self) -> str:
        from polytag.output.html import draw

        return draw(self)
