"""The rules for where sentences start. The sentence head decides wherever they are silent.

The encoder reads a line break as a space, so what only layout shows is ruled here: lists, headings
and the parts of a mail. So are a few cases that running text seldom teaches. Hard-wrapped prose
must pass through untouched, so a line break alone is never enough.

No rule looks across a place that `SAFE_CUT` matches, so a document may be cut there.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from polytag.text.kinds import EMOTICON
from polytag.text.lexemes import LINE_ENDS, Start, count_line_ends
from polytag.text.normalise import FORMATS, MODIFIERS, SPACES
from polytag.text.prose import ITEM, Prose


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_ROUND_BULLETS = "\u2022\u2023\u2043\u25aa\u25cf\u25cb\u25e6\u25a0\u25b8\u25ba\u27a2\u2713\uf0b7"
_COUNT = r"\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5}"
_ENUMERATOR = rf"\(?(?P<count>{_COUNT})(?:\.\)|\)|\.)(?=\s)"
_MARKER = re.compile(
    rf"(?P<bullet>{ITEM}|[{_ROUND_BULLETS}]|[-*+\xb7\u2013](?=\s)(?: \[[ xX]\](?=\s))?)?\s?"
    rf"(?:{_ENUMERATOR}|(?P<clause>#{{1,6}}(?=\s)|(?:\xa7\s?)?\d{{1,4}}(?:\.\d{{1,4}}){{1,5}}\.?"
    r"(?=\s++[\"\u201c]?[A-Z](?:[a-z]|[A-Z]{3})(?<!Mi|Bi)(?!illion))))?\s*+(?=\S)"
)
_INLINE_MARKER = re.compile(rf"[ \t](?=[{_ROUND_BULLETS}]|{_ENUMERATOR})")
_INLINE_LIST = re.compile(rf"[:.!?][ \t]++(?:\(?[1ai][.)]|[{_ROUND_BULLETS}])")
# A number after these words is part of its sentence, as in "go to step 2."
_CITES = re.compile(r"(?i)\b(?:step|section|clause|page|figure|table|of|to|at|in|by|is|than)\Z")
_CLOSES_ITEM = re.compile(r"[.;](?: and| or)?\Z")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_INVISIBLE = f"[{SPACES}{FORMATS}{MODIFIERS}]"
_LINE = re.compile(rf"(?:{ITEM}|(?!{_INVISIBLE}).)[^{LINE_ENDS}]*")
_QUOTE_PREFIX = re.compile(rf">(?:(?<![^{LINE_ENDS}]>)|(?<=[{LINE_ENDS}] >))(?: ?>)*+(?![=<:.])")

# A blank line, and then a capitalised word, which no list's marker is.
SAFE_CUT = re.compile(r"(?:\r?\n[ \t]*+){2}(?=[\"\u201c]?[A-Z](?:[a-z]|[A-Z]{4}| ))")

# Words after which a sentence cannot end.
_OPEN_WORDS = _any("""
    a an the of to in on at by for from with into as and or nor but that if unless when where which
    who whether than is are was were be been has have had shall must may will can could should would
    not never cannot its their his our your my
""")
_ENDS_OPEN = re.compile(rf"(?i)(?:\b{_OPEN_WORDS}|n['\u2019]t|[,&/(-])\Z")
_OPEN_STEM = re.compile(
    rf"(?i)(?:\b(?:{_OPEN_WORDS}|includ(?:e|es|ing)|means)|n['\u2019]t)(\s?(?::-?|\u2014|--))?\Z"
)
_BEFORE_VERB = re.compile(
    r"(?i)(?:\b(?:to|shall|must|may|will|can|should|not|never|cannot)|'t)\W*\Z"
)
_FORBIDS = re.compile(
    r"(?i)(?:\b(?:shall|must|may|do|should|can) ?not|\bnever|n['\u2019]t)\b[^.!?]*:\Z"
)
_RUNS_ON = re.compile(r"(?:[;,:]|\b(?:and|or|nor))\Z")
_ENDS_SENTENCE = re.compile(r"[.!?][\"')\]\u201d\u2019]*\Z")
_OPENERS = _any("""
    The This That These Those There Here It We You He She They Our Your My His Her Their An If When
    While What Why How Who Where Please Can Could Would Will Do Does Did Is Are Have Let See Thanks
    In On At For After Before To But And So Each All Any No Some
""")
_OPENER = re.compile(rf"(?:{_OPENERS}|I|A)\b(?![.-])")
_SMALL_WORDS = re.compile(rf"\b{_OPEN_WORDS}\b|\S*[@/]\S*|www\.\S*")
_LOWER_WORD = re.compile(r"(?<![\w'\u2019.-])[a-z]")
_GREETING = re.compile(
    r"(?i)(?:(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening))(?: [\w.'&-]+){0,4}"
    r"|(?:many |thanks and |best |kind |warm |with |yours |very |all the )*"
    r"(?:regards|wishes|thanks|thank you|cheers|sincerely|faithfully|truly|best|yours|love))"
    r"(?: again)?[,:!]?\Z"
)
_FIELD = re.compile(r"[A-Z][\w-]{1,24}(?: [\w-]{1,15})?:\s")
_WHOLE_LINE = re.compile(
    r"(?:From|To|Cc|Bcc|Subject|Date|Sent|Reply-To):|#{1,6}\s|\|.*\|\Z"
    r"|[-=_*~]{2,}(?:[\w ]{1,40}-{2,})?\Z|Sent from my |On .{6,120} wrote:\Z"
)
_FULL_LINE = 0.8  # of the paragraph's longest line: a shorter one was not ended by wrapping
_LONGEST_ITEM = 12  # lines within which the end of a list's first item is looked for
_NARROWEST = 36  # characters: text is seldom wrapped to less

_SPEECH_VERBS = _any("""
    said says asked asks shouted cried yelled screamed whispered replied answered called exclaimed
    demanded added muttered snapped wondered laughed sighed gasped begged warned insisted
""")
# Closing punctuation after which the sentence goes on: in lower case, or with who said the words.
_GOES_ON = re.compile(
    r"[.!?](?:(?:[\"'\u201d\u2019)\]]|(?<=\. \. \.))\s++(?=[a-z])"
    r"|(?<!\.)[\"'\u201d\u2019]\s++(?!(?:He|She|They|We|It|The)\b)"
    rf"(?=(?:[A-Z][\w.'-]{{0,20}}\s){{1,3}}(?:{_SPEECH_VERBS}\b|[a-z]{{2,12}}ed[.,])))"
)
# An address is often a sentence by itself, but not where a word in lower case follows on its line.
_AFTER_ADDRESS = re.compile(r"://(?:[^\s:]|:\d)++(?<![.!?]) (?=[a-z]++(?![:.]\S))")
_DEFINED_TERM = re.compile(r"You(?<=[a-z,] You)(?=r?s?\b[^.!?\n]{0,300}\.)")
_EMOJI = rf"(?:[\u2600-\u27bf\U0001f000-\U0001faff][{MODIFIERS}]*+|(?<= ){EMOTICON})"
_EMOTICON_START = re.compile(" [:;=]")
_SYMBOL = re.compile("[\u2600-\U0001faff]")
_CLOSING_EMOJI = re.compile(rf"(?P<end>[.!?] ?)?(?:{_EMOJI} *+){{1,40}}(?<= )(?=[A-Z])")


class Layout(NamedTuple):
    prose: Prose  # without its lists' markers
    starts: dict[int, Start]  # by the place in the source where a token begins


class _Line(NamedTuple):
    """A line of text, or an item of a list that is run into one line."""

    start: int
    text: str
    opens_paragraph: bool
    opens_line: bool
    marker: _Marker | None  # what looks like one; `_items` decides


class _Marker(NamedTuple):
    style: str  # what the markers of one list have in common
    label: str  # its number or letter, if it has one
    length: int  # with the space after it


def find_layout(prose: Prose) -> Layout:
    depths: dict[int, int] = {}
    if ">" in prose.text:
        prose, depths = _hide_quote_prefixes(prose)
    text = prose.text
    starts = _sentence_rules(text)
    markers: list[tuple[int, int]] = []
    lines = list(_lines(text))
    if len(lines) > 1 or (lines and lines[0].marker):
        items = _items(lines)
        starts |= _line_rules(lines, items)
        prose, markers = _list_rules(prose, lines, items, starts)
        for before, line in pairwise(lines) if depths else ():
            if line.opens_line and before.opens_line:
                own, other = (depths.get(prose.origin(each.start), 0) for each in (line, before))
                if own != other:
                    starts[line.start] = Start.ALWAYS
    by_origin = {prose.origin(index): start for index, start in starts.items()}
    return Layout(prose.hiding(markers, are_markers=True), by_origin)


def _hide_quote_prefixes(prose: Prose) -> tuple[Prose, dict[int, int]]:
    """Also gives how deeply each quoted line is nested, by the origin of its first character."""
    matches = list(_QUOTE_PREFIX.finditer(prose.text))
    depths = {
        prose.origin(line.start()): match[0].count(">")
        for match, following in zip(matches, [*matches[1:], None], strict=False)
        if (
            line := _LINE.search(
                prose.text, match.end(), following.start() if following else len(prose.text)
            )
        )
    }
    return prose.hiding([match.span() for match in matches], are_markers=True), depths


def _sentence_rules(text: str) -> dict[int, Start]:
    starts = {match.end(): Start.NEVER for match in _GOES_ON.finditer(text)}
    if "://" in text:
        starts |= {match.end(): Start.NEVER for match in _AFTER_ADDRESS.finditer(text)}
    if "You" in text:
        starts |= {match.start(): Start.NEVER for match in _DEFINED_TERM.finditer(text)}
    may_have_emoji = not text.isascii() and _SYMBOL.search(text)
    for match in (
        _CLOSING_EMOJI.finditer(text) if may_have_emoji or _EMOTICON_START.search(text) else ()
    ):
        before = text[max(0, match.start() - 20) : match.start()].rstrip(" ")
        if before[-1:].strip() and not _ENDS_OPEN.search(before):
            if match["end"] or _OPENER.match(text, match.end()):
                starts[match.end()] = Start.ALWAYS
            elif before.split()[-1].islower():
                starts[match.end()] = Start.LIKELY
    return starts


def _lines(text: str) -> Iterator[_Line]:
    reached = 0
    for match in _LINE.finditer(text):
        opens_paragraph = not reached or count_line_ends(text[reached : match.start()]) > 1
        reached, line = match.end(), match[0].rstrip()
        marker = _marker(line)
        cuts = _inline_items(line, marker)
        yield _Line(
            match.start(), line[: cuts[0]].rstrip() if cuts else line, opens_paragraph, True, marker
        )
        for start, end in pairwise([*cuts, len(line)]):
            item = line[start:end].rstrip()
            yield _Line(match.start() + start, item, False, False, _marker(item))


def _inline_items(line: str, previous: _Marker | None) -> list[int]:
    """Where items begin within a line: each follows on from one that opens the line or a stem."""
    if not previous and not _INLINE_LIST.search(line):
        return []
    cuts: list[int] = []
    has_stem = False
    first = None  # a marker that begins a list only if the next one is found too
    for match in _INLINE_MARKER.finditer(line, previous.length if previous else 0):
        start = match.end()
        if not (marker := _marker(line[start : start + 40])) or (cuts and start < cuts[-1] + 4):
            continue
        before = line[max(0, start - 12) : start].rstrip()
        is_cited = _CITES.search(before) or (
            line[start + marker.length].islower() and not (has_stem or _CLOSES_ITEM.search(before))
        )
        if previous and _follows(marker, previous) and not is_cited:
            cuts += [start] if first is None else [first, start]
            previous, first = marker, None
        elif marker.label in ("", "1", "a", "i") and before.endswith((":", ".", "!", "?")):
            previous, first, has_stem = marker, start, before.endswith(":")
    return cuts


def _marker(text: str) -> _Marker | None:
    match = _MARKER.match(text)
    if not match or not any(match.groups()):
        return None
    shape = match[0].strip()
    if count := match["count"] or "":
        kind = "1" if count.isdigit() else "a" if count.islower() else "A"
        shape = shape[: match.start("count")] + kind + shape[match.end("count") :]
    return _Marker("clause" if match["clause"] else shape, count.lower(), match.end())


def _follows(marker: _Marker, previous: _Marker) -> bool:
    first, second = previous.label, marker.label
    if marker.style != previous.style or not first:
        return marker.style == previous.style
    if first.isdigit():
        return int(second) == int(first) + 1
    is_next_letter = len(first + second) == 2 and ord(second) == ord(first) + 1
    return is_next_letter or (first, second) in pairwise(_ROMAN)


def _items(lines: list[_Line]) -> dict[int, _Marker]:
    """The lines that are items, by number. Wrapping too can put a dash or a number first."""
    found = {i: marker for i, line in enumerate(lines) if (marker := line.marker)}
    listed: set[int] = set()
    latest: dict[str, int] = {}
    for i, line in enumerate(lines):
        if marker := found.get(i):
            earlier = latest.get(marker.style)
            is_near = marker.label or (i - (earlier or 0) < 4 and marker.style != "\u2013")
            if earlier is not None and is_near and _follows(marker, found[earlier]):
                listed.update((i, earlier))
            latest[marker.style] = i
        elif line.opens_paragraph:
            latest.clear()
    return {
        i: marker
        for i, marker in found.items()
        if i in listed
        or marker.style[0] in ITEM + _ROUND_BULLETS
        or (
            marker.style not in ("A.", "a.")  # an initial, or "v."
            and (lines[i].opens_paragraph or lines[i - 1].text.endswith((".", ":", "?", "!")))
        )
    }


def _line_rules(lines: list[_Line], items: dict[int, _Marker]) -> dict[int, Start]:
    starts = {}
    firsts = [i for i, line in enumerate(lines) if line.opens_paragraph]
    for first, stop in pairwise([*firsts, len(lines)]):
        if stop == first + 1:
            continue
        paragraph = lines[first:stop]
        width = max(_NARROWEST, *(len(line.text) for line in paragraph))
        for i in range(first + 1, stop):
            before, line = lines[i - 1].text, lines[i].text
            if i not in items:
                is_short = len(before) + len(line.split(None, 1)[0]) < _FULL_LINE * width
                is_short |= i == first + 1 and _is_title(before) and bool(_OPENER.match(line))
                if start := _after_line(before, line, is_short, i - 1 in items):
                    starts[lines[i].start] = start
    return starts


def _after_line(before: str, line: str, is_short: bool, is_item: bool) -> Start | None:
    """What a line's shape says about the next one, within a paragraph."""
    if _WHOLE_LINE.match(line) or (_WHOLE_LINE.match(before) and not before.endswith(",")):
        return Start.ALWAYS
    if _GREETING.match(before) and (before[-1] in ",:!" or not line[0].islower()):
        return Start.ALWAYS
    if _GREETING.match(line) and line[0].isupper() and line.endswith(","):
        return Start.ALWAYS
    ending = before[-12:]
    if _ENDS_OPEN.search(ending) or _ENDS_SENTENCE.search(ending):
        return None
    if _FIELD.match(line) and (is_short or _FIELD.match(before)):
        return Start.ALWAYS
    if line[0].islower() and not _SMALL_WORDS.fullmatch(line):
        return None
    if _OPENER.match(line) and line[:2] != "I " and (is_short or is_item):
        return Start.ALWAYS
    if is_short:
        return Start.ALWAYS if is_item or _is_title(before) else Start.AFTER_SHORT_LINE
    return None


def _is_title(line: str) -> bool:
    return len(line) < 100 and not _LOWER_WORD.search(_SMALL_WORDS.sub("", line))


def _list_rules(
    prose: Prose, lines: list[_Line], items: dict[int, _Marker], starts: dict[int, Start]
) -> tuple[Prose, list[tuple[int, int]]]:
    """Add each item's start to `starts`, and return the prose with the markers to hide from it.

    Items that finish a stem are read as running text: "shall not sublet; or keep pets".
    """
    hidden, lowered = [], []
    listed: _Marker | None = None  # the latest item of the list that finishes a stem
    needs_verb = False
    for i, marker in items.items():
        line, before = lines[i], lines[i - 1].text[-300:] if i else ""
        first_word = line.start + marker.length
        since = (lines[j] for j in _since_item(i, items))
        is_whole = _ENDS_SENTENCE.search(before) and line.text[marker.length].isupper()
        if (is_whole and not needs_verb) or any(
            x.opens_paragraph or x.start in starts for x in since
        ):
            listed = None
        opens_list = False
        if listed and _follows(marker, listed):
            listed = marker
        elif not (listed and _RUNS_ON.search(before)):
            is_first = marker.label in ("", "1", "a", "i") and marker.style != "clause"
            last = next((j for j in range(i, i + _LONGEST_ITEM) if j + 1 in items), i)
            item = f"{line.text[marker.length]}{lines[last].text[-12:]}"
            listed = marker if is_first and _is_stem(before, item) else None
            opens_list = True
            needs_verb = bool(listed and _BEFORE_VERB.search(before))
            if listed and (stem := _OPEN_STEM.search(before)) and stem[1]:
                end = lines[i - 1].start + len(lines[i - 1].text)
                hidden.append((end - len(stem[1].lstrip()), end))
        # An item that no punctuation parts from the one before would be read as more of its words.
        is_apart = listed and not opens_list and not _RUNS_ON.search(before)
        starts[first_word] = (
            Start.ITEM_APART if is_apart else Start.ITEM if listed else Start.ALWAYS
        )
        if listed and needs_verb and not is_apart and line.text[marker.length :][:2].istitle():
            lowered.append(first_word)
        if shape := line.text[: marker.length].strip(ITEM + " \t"):
            start = line.start + line.text.index(shape)
            hidden.append((start, start + len(shape.rstrip())))
    letters = list(prose.text) if lowered else []
    for index in lowered:
        letters[index] = letters[index].lower()[0]
    return prose._replace(text="".join(letters) or prose.text), hidden


def _since_item(i: int, items: dict[int, _Marker]) -> Iterator[int]:
    """The lines between an item and the one before it."""
    while (i := i - 1) >= 0 and i not in items:
        yield i


def _is_stem(before: str, item: str) -> bool:
    """Whether the text before a list is a sentence that its items finish.

    `item` is the first item's first letter, and then its end.
    """
    if before.endswith((":", ":-", "\u2014", "--")):
        is_open = _OPEN_STEM.search(before) or _FORBIDS.search(before)
        return bool(is_open or _RUNS_ON.search(item.removesuffix(":")))
    return item[0].islower() and bool(_OPEN_STEM.search(before)) and _marker(before) is None
