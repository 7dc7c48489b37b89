"""Draws a document in a notebook. Colours are translucent, to suit light and dark themes."""

from html import escape
from zlib import crc32

from polytag.results import Document, Sentence, Span

_MOST_SENTENCES = 50
_CELL = "display:inline-block;margin:2px;padding:1px 5px;border-radius:5px;vertical-align:top"


def draw(document: Document) -> str:
    parts = [_sentence(sentence) for sentence in document.sentences[:_MOST_SENTENCES]]
    if (n_more := len(document.sentences) - _MOST_SENTENCES) > 0:
        parts.append(f"<p>{n_more:,} more sentences are in <code>.sentences</code>.</p>")
    # The classes stop a notebook from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _sentence(sentence: Sentence) -> str:
    rows = [("", "".join(_cell(token.text, token.pos or "") for token in sentence.tokens))]
    layers = {"chunks": sentence.chunks, "entities": sentence.entities, **(sentence.custom or {})}
    rows += [(name, _spans(spans)) for name, spans in layers.items() if spans]
    for frame in sentence.frames or ():
        spans = sorted([frame.predicate, *frame.arguments], key=lambda span: span.start)
        rows.append((frame.roleset or frame.predicate.text, _spans(spans)))
    body = "".join(
        f'<tr><th>{escape(name)}</th><td style="text-align:left">{cells}</td></tr>'
        for name, cells in rows
    )
    return f'<table style="margin:0 0 1em">{body}</table>'


def _spans(spans: list[Span]) -> str:
    return "".join(
        _cell(
            span.text,
            f"{span.label} {getattr(span, 'meaning', None) or ''}",
            f"hsl({crc32(span.label.encode()) % 360} 80% 55% / 0.22)",
        )
        for span in spans
    )


def _cell(text: str, caption: str, colour: str = "none") -> str:
    small = f'<small style="display:block;opacity:0.7">{escape(caption)}</small>'
    return f'<span style="{_CELL};background:{colour}">{escape(text)}{small}</span>'
