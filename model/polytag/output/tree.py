"""Draws a dependency tree as SVG: an arrow runs from each word's head to the word's relation."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate, pairwise
from unicodedata import east_asian_width

from polytag.output.glosses import gloss
from polytag.results import Token

# In pixels. The font is monospaced, so a word's width is known without measuring it.
_CHARACTER_WIDTH = 8
_GAP = 14
_LEVEL_HEIGHT = 14
_LINE_HEIGHT = 18
_CORNER = 6  # also how far aside an arc leaves its head, clear of the arrow that arrives there


def draw_tree(tokens: Sequence[Token]) -> str:
    heads = [token.head or 0 for token in tokens]
    edges = list(accumulate(map(_width, tokens), initial=0))
    middles = [(left + right) // 2 for left, right in pairwise(edges)]
    levels = _levels(heads)
    base = max(levels) * _LEVEL_HEIGHT
    arrows = "".join(
        _arrow(middles[head], middle, base - level * _LEVEL_HEIGHT, base)
        for head, middle, level in zip(heads, middles, levels, strict=True)
    )
    words = "".join(_word(token, x, base) for token, x in zip(tokens, middles, strict=True))
    return (
        '<div style="overflow-x:auto">'
        f'<svg width="{edges[-1]}" height="{base + 2 * _LINE_HEIGHT + 6}" fill="currentColor"'
        ' font-family="monospace" font-size="13" text-anchor="middle" style="max-width:none">'
        f'<path d="{arrows}" fill="none" stroke="currentColor" opacity="0.6"/>{words}</svg></div>'
    )


def _width(token: Token) -> int:
    n_cells = sum(1 + (east_asian_width(each) in "WF") for each in token.form or token.text)
    return _CHARACTER_WIDTH * max(n_cells, len(token.relation or "")) + _GAP


def _levels(heads: Sequence[int]) -> list[int]:
    """Each word's arc is one level above the shorter arcs that it covers. The root's is on top."""
    levels = [0] * len(heads)
    heights = [0] * len(heads)  # over the gap after each word
    for index in sorted(range(len(heads)), key=lambda index: abs(heads[index] - index)):
        left, right = sorted((index, heads[index]))
        if left < right:
            levels[index] = 1 + max(heights[left:right])
            heights[left:right] = [levels[index]] * (right - left)
    return [level or max(heights) + 1 for level in levels]


def _arrow(start: int, end: int, top: int, base: int) -> str:
    """The path from the head at `start` up to `top`, and down to the word at `end`."""
    tip = f"V{base} m-3 -5 l3 5 l3 -5 "
    if start == end:
        return f"M{end} {top} {tip}"
    step = _CORNER if start < end else -_CORNER
    rise = f"M{start + step} {base} V{top + _CORNER} q0 {-_CORNER} {step} {-_CORNER}"
    return f"{rise} H{end - step} q{step} 0 {step} {_CORNER} {tip}"


def _word(token: Token, x: int, base: int) -> str:
    relation = token.relation or ""
    return (
        f'<text x="{x}" y="{base + _LINE_HEIGHT - 4}" opacity="0.7">{escape(relation)}'
        f"<title>{escape(gloss('relation', relation))}</title></text>"
        f'<text x="{x}" y="{base + 2 * _LINE_HEIGHT - 2}">{escape(token.form or token.text)}</text>'
    )
