"""Finds the prose in Markdown and HTML, with the parsers of pyromark and the standard library."""

import html
import re
from array import array
from html.parser import HTMLParser
from typing import Any

import numpy as np

from polytag.text.normalise import mend_surrogates
from polytag.text.prose import ITEM, Prose

_UNREAD_TAGS = frozenset("script style pre template svg".split())
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body button caption dd details dialog div dl dt fieldset"
    " figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr legend li main menu nav ol"
    " option p pre section select summary table td textarea th title tr ul".split()
)
_UNREAD_MARKDOWN = ("CodeBlock", "MetadataBlock", "Image", "HtmlBlock")
_INLINE_MARKDOWN = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")
_REFERENCE = re.compile(r"&(?:#\d{1,8}|#[xX][\da-fA-F]{1,8}|[a-zA-Z][a-zA-Z\d]{1,31});?")
_LINE_ENDS = str.maketrans(dict.fromkeys("\n\r\f\v\x85\u2028\u2029", " "))
# `html.parser` reads on to the end to find that something is never closed. So that broken input
# costs linear time, what follows this many such faults is taken as text.
_MOST_UNCLOSED = 16


def read_markup(source: str, markup: str) -> Prose:
    """Blocks are separated by blank lines in the prose."""
    builder = _Builder(mend_surrogates(source))
    if markup == "markdown":
        _read_markdown(builder)
    else:
        _read_html(builder, 0, len(source))
    return builder.finish()


class _Builder:
    """Collects pieces of prose, each with the range of the source that it stands for."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.unread: list[str] = []  # the open elements whose contents are not prose
        self._pieces: list[str] = []
        self._ranges = array("i")  # the start and the end of each piece
        self._gap = ""

    def add(self, text: str, start: int, end: int) -> None:
        if not text or self.unread or (self._gap and text.isspace()):
            return
        for piece, stop in (self._gap, start), (text, end):
            if piece:
                self._pieces.append(piece)
                self._ranges.extend((start, stop))
        self._gap = ""

    def end_line(self) -> None:
        if len(self._gap) < 2:
            self._gap += "\n"

    def end_block(self, *, begins_item: bool = False) -> None:
        self._gap = "\n\n" + ITEM * (begins_item or self._gap.endswith(ITEM))

    def end_item(self) -> None:
        self._gap = "\n\n"

    def finish(self) -> Prose:
        """A piece that is as long as its source maps letter by letter, and any other as a whole."""
        lengths = np.array([len(piece) for piece in self._pieces], np.int32)
        ranges = np.array(self._ranges, np.int32).reshape(-1, 2).T
        is_verbatim = (ranges[1] - ranges[0] == lengths).repeat(lengths)
        origins = ranges.repeat(lengths, 1)
        places = np.arange(lengths.sum(), dtype=np.int32)
        places -= (lengths.cumsum(dtype=np.int32) - lengths).repeat(lengths)
        origins[0] += places * is_verbatim
        np.copyto(origins[1], origins[0] + 1, where=is_verbatim)
        return Prose(self.source, "".join(self._pieces), origins)


def _read_markdown(builder: _Builder) -> None:
    from pyromark import Options, events_with_range

    options = (
        Options.ENABLE_TABLES
        | Options.ENABLE_FOOTNOTES
        | Options.ENABLE_STRIKETHROUGH
        | Options.ENABLE_TASKLISTS
        | Options.ENABLE_HEADING_ATTRIBUTES
        | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
        | Options.ENABLE_GFM
    )
    source = builder.source.removeprefix("\ufeff")
    # pyromark counts bytes of UTF-8. This gives the character at each byte.
    begins_character = np.frombuffer(source.encode() + b" ", np.uint8) >> 6 != 2
    characters = begins_character.cumsum(dtype=np.int32) + len(builder.source) - len(source) - 1
    places = memoryview(characters.astype(np.int32))
    depth = 0  # of elements whose contents are not read here
    for event, span in events_with_range(re.sub(r"\r(?!\n)", "\n", source), options=options):
        kind, detail = _named(event)
        start, end = places[span["start"]], places[span["end"]]
        if kind in ("Start", "End"):
            name, _ = _named(detail)
            if name == "HtmlBlock" and kind == "Start":
                _read_html(builder, start, end)
            if name in _UNREAD_MARKDOWN:
                depth += 1 if kind == "Start" else -1
            if name == "Item" and kind == "End":
                builder.end_item()
            elif name not in _INLINE_MARKDOWN:
                builder.end_block(begins_item=name == "Item")
                builder.unread.clear()  # a tag left open hides no more than its own block
        elif depth:
            continue
        elif kind == "Text":
            builder.add(detail, start, end)
        elif kind == "Code":
            code = builder.source[start:end].lstrip("`")
            builder.add(code.rstrip("`"), end - len(code), end - len(code) + len(code.rstrip("`")))
        elif kind == "InlineHtml":
            _read_html(builder, start, end)
        elif kind in ("SoftBreak", "HardBreak"):
            builder.end_line()


def _named(event: Any) -> tuple[str, Any]:
    """pyromark gives a name alone, or a dictionary from one name to its details."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _read_html(builder: _Builder, start: int, end: int) -> None:
    # In the copy that is parsed, a column is an offset, references keep their lengths, and there
    # is no marked section, on which some versions of `html.parser` raise an error.
    copy = builder.source[start:end].translate(_LINE_ENDS).replace("&", "+").replace("<![", "<!+")
    reached = start
    for _ in range(_MOST_UNCLOSED):
        parser = _HtmlParser(builder, reached)
        parser.feed(copy[reached - start :])
        reached += parser.getpos()[1]
        if reached == end or builder.unread:
            return
        _add_html_text(builder, reached, reached + 1)
        reached += 1
    _add_html_text(builder, reached, end)


def _add_html_text(builder: _Builder, start: int, end: int) -> None:
    source = builder.source
    for match in _REFERENCE.finditer(source, start, end):
        if len(character := html.unescape(match[0])) <= 2:
            builder.add(source[start : match.start()].translate(_LINE_ENDS), start, match.start())
            builder.add(character.translate(_LINE_ENDS), *match.span())
            start = match.end()
    builder.add(source[start:end].translate(_LINE_ENDS), start, end)


class _HtmlParser(HTMLParser):
    def __init__(self, builder: _Builder, start: int) -> None:
        super().__init__()
        self._builder = builder
        self._start = start

    def handle_data(self, data: str) -> None:
        start = self._start + self.getpos()[1]
        _add_html_text(self._builder, start, start + len(data))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _UNREAD_TAGS:
            self._builder.unread.append(tag)
        if tag == "br":
            self._builder.end_line()
        elif tag in _BLOCK_TAGS:
            self._builder.end_block(begins_item=tag == "li")

    def handle_endtag(self, tag: str) -> None:
        if self._builder.unread[-1:] == [tag]:
            self._builder.unread.pop()
        if tag == "li":
            self._builder.end_item()
        elif tag in _BLOCK_TAGS:
            self._builder.end_block()
