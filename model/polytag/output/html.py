"""Draws a document in a notebook. Colours are translucent, to suit light and dark themes."""

from collections.abc import Iterable
from html import escape
from zlib import crc32

from polytag.output.layers import span_layers
from polytag.output.spacing import spaced_words
from polytag.output.tree import draw_tree
from polytag.results import Document, Sentence, Span, Triple

_MOST_SENTENCES = 50
_CELL = "display:inline-block;margin:2px;padding:1px 5px;border-radius:5px;vertical-align:top"


def draw(document: Document) -> str:
    parts = [_sentence(sentence) for sentence in document.sentences[:_MOST_SENTENCES]]
    if (n_more := len(document.sentences) - _MOST_SENTENCES) > 0:
        parts.append(f"<p>{n_more:,} more sentences are in <code>.sentences</code>.</p>")
    # The classes stop a notebook from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _sentence(sentence: Sentence) -> str:
    words = spaced_words(sentence)
    cells = (_cell(token.form or token.text, token.pos or "") for token in sentence.tokens)
    rows = [("", "".join(cells))]
    rows += [
        (each.field, _spans(each.spans, words)) for each in span_layers(sentence) if each.spans
    ]
    for frame in sentence.frames or ():
        spans = sorted([frame.predicate, *frame.arguments], key=lambda span: span.start)
        rows.append((frame.roleset or words[frame.token].strip(), _spans(spans, words)))
    rows += [("triple", _triple(triple, words)) for triple in sentence.triples or ()]
    body = "".join(
        f'<tr><th>{escape(name)}</th><td style="text-align:left">{cells}</td></tr>'
        for name, cells in rows
    )
    tree = "" if sentence.tokens[0].head is None else draw_tree(sentence.tokens)
    return f'{tree}<table style="margin:0 0 1em">{body}</table>'


def _triple(triple: Triple, words: list[str]) -> str:
    notes = [
        "negated" if triple.negated else None,
        triple.modal and f"modal: {triple.modal}",
        triple.under and f"under {triple.under}",
    ]
    caption = ", ".join(["relation", *filter(None, notes), f"score {triple.score:.2f}"])
    subject = _span(triple.subject, words, "subject") if triple.subject else ""
    rest = _span(triple.object, words, "object") if triple.object else ""
    return subject + _cell(triple.relation, caption) + rest + _spans(triple.details, words)


def _spans(spans: Iterable[Span], words: list[str]) -> str:
    return "".join(_span(span, words, span.label) for span in spans)


def _span(span: Span, words: list[str], title: str) -> str:
    return _cell(
        "".join(words[span.token_start : span.token_end]).rstrip(),
        f"{title} {getattr(span, 'meaning', None) or ''}",
        f"hsl({crc32(span.label.encode()) % 360} 80% 55% / 0.22)",
    )


def _cell(text: str, caption: str, colour: str = "none") -> str:
    small = f'<small style="display:block;opacity:0.7">{escape(caption)}</small>'
    return f'<span style="{_CELL};background:{colour}">{escape(text)}{small}</span>'
