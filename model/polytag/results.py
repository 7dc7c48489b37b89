"""What polytag returns. The service's JSON is these same objects, encoded.

A field for a task that was not asked for is None, and absent from the JSON.
"""

from typing import Any

import msgspec

from polytag.bio import tags_of


class _Result(msgspec.Struct, omit_defaults=True, gc=False):
    def to_dict(self) -> dict[str, Any]:
        """The result as plain dictionaries and lists, as the service sends it."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields


class Token(_Result):
    """A word or mark. `start` and `end` index the document, `end` exclusive."""

    text: str
    start: int
    end: int
    pos: str | None = None
    upos: str | None = None
    lemma: str | None = None


class Span(_Result):
    """Labelled tokens of one sentence. `score` is the chance that span and label are right."""

    label: str
    text: str
    start: int
    end: int
    token_start: int
    token_end: int
    score: float


class Argument(Span):
    """A span with a role in a frame. `meaning` describes the role, where PropBank does."""

    meaning: str | None


class Frame(_Result):
    """A predicate, at index `token` of the sentence, with its PropBank sense and arguments."""

    token: int
    roleset: str | None
    predicate: Span
    arguments: list[Argument]


class Sentence(_Result):
    """A sentence with its annotations. `custom` holds the spans of users' own heads, by name."""

    text: str
    start: int
    end: int
    tokens: list[Token]
    chunks: list[Span] | None = None
    entities: list[Span] | None = None
    frames: list[Frame] | None = None
    custom: dict[str, list[Span]] | None = None
    fluency: float | None = None

    def bio_tags(self, spans: list[Span]) -> list[str]:
        """A `B-`, `I-` or `O` tag for each token, from one layer's or one frame's spans."""
        triples = ((span.token_start, span.token_end, span.label) for span in spans)
        return tags_of(triples, len(self.tokens))

    def to_allennlp(self) -> dict[str, Any]:
        """The frames in the shape that AllenNLP's semantic role predictor returned."""
        words = [token.text for token in self.tokens]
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

    def _repr_html_(self) -> str:
        from polytag.drawing import draw

        return draw(self)
