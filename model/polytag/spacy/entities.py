"""Adds entities to `doc.ents`, each with its `span._.entity_score`."""

from spacy.tokens import Doc, Span, Token

from polytag.spacy.sentences import Aligned


def set_entities(doc: Doc, sentences: list[Aligned]) -> None:
    """What an earlier component set is kept: its entities, and the tokens that it blocked."""
    entities = list(doc.ents)
    for sentence in sentences:
        for found in sentence.result.entities or ():
            span = sentence.span(found)
            if not any(token.ent_type or _is_blocked(token) for token in span):
                span._.entity_score = found.score
                entities.append(span)
    doc.set_ents(entities, blocked=[doc[each.i : each.i + 1] for each in doc if _is_blocked(each)])


def _is_blocked(token: Token) -> bool:
    return token.ent_iob_ == "B" and not token.ent_type


Span.set_extension("entity_score", default=None, force=True)
