"""Takes out of plain text what is not part of its words: inline marks, footnotes and word breaks.

Every pattern begins with a rare character, so ordinary prose is scanned quickly, and gives up
within a bounded distance.
"""

import re
from collections.abc import Iterator, Mapping

from polytag.text.prose import Prose
from polytag.text.tokenizer import is_abbreviation

_TAGS = (
    "a abbr b big cite code del em font i ins kbd mark q s small span strike strong sub sup tt u"
)
_INLINE = re.compile(
    r"[*_~`<\[](?:"
    r"(?<=[*_])(?<![*_].)(?P<emphasis>[*_]{0,2})(?![*_])"
    r"|(?<=`)(?P<code>`?)|(?<=~)(?P<struck>~)"
    rf"|(?<=<)(?P<tag>/?(?i:{'|'.join(_TAGS.split())})(?:\s[^<>]{{0,2000}}+)?>)"
    r"|(?<=\[)(?:[^\[\]]{1,500}+(?P<target>\]\((?:[^()\n]|\([^()\n]{0,100}+\)){0,2000}\))"
    r"|(?<=\S\[)(?<!\w\[)(?P<note>(?:\^?\d{1,3}(?:[,\u2013-] ?\d{1,3}){0,9}|citation needed)\]))"
    r")"
)
_LONGEST_EMPHASIS = 1000  # characters
_FOOTNOTE = re.compile(
    r"[.!?](?<=[a-z]{3}.)[\"\u201d\u2019]?(\d{1,3}(?:[,\u2013-]\d{1,3}){0,9})(?=\s++[\"\u201c]?[A-Z]|\s*+\Z)"
)
_SUPERSCRIPTS = re.compile(
    r"[\xb9\xb2\xb3\u2070\u2074-\u2079](?<=[.,!?\"\u201d].)[\xb9\xb2\xb3\u2070\u2074-\u2079]*"
)
_WORD_BREAK = re.compile(
    r"[-\xad\u2010](?<=[^\W\d_].)[ \t]?(?:\r{0,2}\n|\r)[ \t]{0,80}(?=([^\W\d_]{2,40}))"
)
_LAST_WORD = re.compile(r"(?<![\w-])[^\W\d_]{1,40}\Z")
# A word's rank is its row in the word table, which is in order of frequency.
_COMMON_RANK, _KNOWN_RANK, _UNKNOWN = 20_000, 40_000, 10**9


def hide_inline_marks(prose: Prose) -> Prose:
    return prose.hiding(list(_inline_marks(prose.text))) if _INLINE.search(prose.text) else prose


def hide_footnotes(prose: Prose) -> Prose:
    text = prose.text
    ranges = [
        match.span(1)
        for match in _FOOTNOTE.finditer(text)
        if not is_abbreviation(_word_before(text, match.start()))
    ]
    if not text.isascii():
        ranges += [match.span() for match in _SUPERSCRIPTS.finditer(text)]
    return prose.hiding(ranges)


def join_broken_words(prose: Prose, ranks: Mapping[str, int]) -> Prose:
    """Drop the hyphen and the line end inside a word, but not those between a compound's words."""
    text = prose.text
    if "\n" not in text and "\r" not in text:
        return prose
    ranges = [
        match.span()
        for match in _WORD_BREAK.finditer(text)
        if match[0][0] == "\xad" or _is_one_word(_word_before(text, match.start()), match[1], ranks)
    ]
    return prose.without(ranges) if ranges else prose


def _inline_marks(text: str) -> Iterator[tuple[int, int]]:
    """Marks come in pairs, apart from tags and footnotes, so a lone asterisk stays a symbol."""
    opened: dict[str, tuple[int, int]] = {}
    reached = 0
    link_ends: dict[int, int] = {}  # where each open link's target starts, and where it ends
    while match := _INLINE.search(text, reached):
        start, reached = match.span()
        if target := next((a for a in link_ends if a <= start), None):
            reached = max(start, link_ends.pop(target))  # nothing in a target is a mark of its own
        elif match["target"]:
            yield from ((start, start + 1), match.span("target"))
            link_ends[match.start("target")], reached = reached, start + 1
        elif match["tag"] or match["note"]:
            yield start, reached
        else:
            before, after = text[start - 1 : start] or " ", text[reached : reached + 1] or " "
            opening = opened.get(match[0][::-1])
            closes = not before.isspace() and not (after.isalnum() and before.isalnum())
            if opening and closes and start - opening[1] < _LONGEST_EMPHASIS:
                if not re.search(r"\n\s*\n|\r\r", text[opening[1] : start]):
                    yield from (opening, (start, reached))
                del opened[match[0][::-1]]
            elif not after.isspace() and not before.isalnum():
                opened[match[0]] = start, reached


def _word_before(text: str, index: int) -> str:
    match = _LAST_WORD.search(text, max(0, index - 41), index)
    return match[0] if match else ""


def _is_one_word(first: str, second: str, ranks: Mapping[str, int]) -> bool:
    if not first or (second[0].isupper() and not first.isupper()):
        return False
    whole, *halves = (ranks.get(each.lower(), _UNKNOWN) for each in (first + second, first, second))
    if whole == _UNKNOWN and len(second) > 3 and halves[1] < _COMMON_RANK:
        return False  # as in "COVID-related"
    return whole < _COMMON_RANK or whole < max(halves) or max(halves) > _KNOWN_RANK
