"""Splits text into tokens, in the conventions of the English Web Treebank and in linear time.

Text is first cut into runs: a gap, then visible characters up to the next gap. A run's tokens
depend on that run alone, so they can be cached. Every pattern either consumes what it scans or
gives up within a bounded distance.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from operator import itemgetter

import regex

from polytag.text.kinds import EMOTICON
from polytag.text.normalise import FORMATS, MODIFIERS, SPACES, mend_surrogates, normalise

_GAP = f"[{SPACES}{FORMATS}{MODIFIERS}]*+"
_VISIBLE = f"[^{SPACES}{FORMATS}]++"
_RUN = re.compile(f"{_GAP}(?:{_VISIBLE}(?:[{FORMATS}]++{_VISIBLE})*)?")
_GAP_AND_REST = re.compile(f"({_GAP})(.*)", re.DOTALL)
_GRAPHEME = regex.compile(rf"\p{{RI}}{{2}}(?![\p{{M}}\u200d])|\X(?:[{FORMATS}]++\p{{M}}*+)*+")

_ABBREVIATIONS = """
    mr mrs ms messrs dr drs prof rev hon st sts mt ft jr sr gen col lt sgt capt cmdr adm maj gov
    sen sens reps pres inc corp co ltd bros dept univ assn ave blvd rd hwy ste jan feb apr jun jul
    aug sep sept oct nov dec tue tues thu thur thurs fri vs etc eg ie cf viz approx esp attn ext
    vol vols pp ph.d calif fla conn
"""
_CAPITALISED_ABBREVIATIONS = (
    "Rep Mon Wed Mar Fig Figs Eq Sec Nos Va Ga Pa Ky Md Mich Minn Colo Ariz"
)
_PREFIXES = """
    e x anti arch bi co counter cross de eco ex extra hyper inter intra macro mega micro mid mini
    mis multi neo non over pan para post pre pro pseudo psycho quasi re semi socio sub super tri
    ultra un uni vice
"""
_ENDINGS = """
    com org net edu gov mil info io ai uk ca au de fr doc docx xls xlsx ppt pdf txt htm html jpg
    jpeg gif png zip exe csv json xml py js
"""
_UNITS = """
    am pm a.m p.m k m mm cm km nm kg g mg mcg ml lb lbs oz ft mi mph kph kmh hr hrs min mins sec ms
    yr yrs wk wks day kb mb gb tb bn mn kw kwh mw gw hz khz mhz ghz mah rpm psi px pt fps dpi ppm
    mmhg kcal cal tsp cc iu \u03bcg \u03bcl \u03bcm \u03bcs usd eur gbp
"""
_NEGATED = "do does did is are was were has have had ca wo ai could would should"


def _any(words: str) -> str:
    return "(?:" + "|".join(map(re.escape, words.split())) + ")"


_CLITIC = r"(?i:'(?:s|m|d|ll|re|ve)|n't)\b"
_PATH = r"""(?:[.,;:!?'*]*+(?:[^<>"()\[\].,;:!?'*]++|\([^<>"()]{0,100}+\)))+"""
# Tokens with a dot, an at sign or a colon soon after their start.
_DOTTED = (
    rf"(?i:https?://|ftp://|www\.|mailto:){_PATH}",
    r"\w[\w.+-]{0,63}+@\w[\w-]{0,62}+(?:\.\w[\w-]{0,62}+){0,8}",
    rf"\w[\w-]{{0,39}}+(?:\.[\w-]{{1,40}}+){{0,4}}\.{_any(_ENDINGS)}\b(?:(?=/){_PATH})?",
    rf"(?:(?i:{_any(_ABBREVIATIONS)})|{_any(_CAPITALISED_ABBREVIATIONS)})\.(?!\.)",
    r"[A-Za-z](?:\.[A-Za-z]\b)+(?:\.(?!\.))?|(?<![\w'&/-])[A-HJ-Zv]\.(?![.\d])",  # U.S., J.
)
_RULES = (
    # A plain word, unless it ends as "dont" or "gonna" does. This spares it all the rules below.
    r"\A[A-Za-z]++(?i:(?<!nt|ot|na|ta|ve|ts|re|im))(?=[,;)]?\Z)",
    rf"(?=[\w+-]{{1,64}}+[.@:])(?:{'|'.join(_DOTTED)})",
    r"(?:1-)?(?:\d{3}[-/.])?\d{3}-\d{4}\b|\d{5}-\d{4}\b|\d{1,4}-\d\d?-\d{2,4}\b",  # phones, dates
    rf"(?:\d++|(?<![\w.])\.\d++)(?:[.,:/]\d++)*"
    rf"(?:(?=(?:(?i:{_any(_UNITS)})|(?!ever)[a-z]{{4,20}})\b)|'s\b|[^\W_]*+(?:_++[^\W_]++)*)",
    r"(?<!\S)\.(?:NET|[a-z]{2,20})\b",
    r"(?<!\w)'(?:\d\ds?|em|til)\b(?!')",
    EMOTICON,
    r"(?i:w/o|b/c|n/a|a/c|c/o)\b|(?i:w/)(?!\w)|(?:US|[ACS])\$|[Cc](?:\+\+|#)",
    rf"(?<=[\w.]){_CLITIC}",
    rf"(?i:can(?=not\b)|gon(?=na\b)|wan(?=na\b)|got(?=ta\b)|{_any(_NEGATED)}(?=nt\b))",
    r"(?i:i(?=ve\b)|(?:that|what)(?=s\b)|(?:you|they)(?=re\b))|[Ii](?=m\b)",
    r"[A-Za-z]{1,8}(?=(?i:n't)\b)",
    rf"(?:(?<!\w)[@#](?=[^\W\d])|(?i:{_any(_PREFIXES)})-(?=\w))?"
    rf"[^\W_]++(?:_++[^\W_]++|(?!{_CLITIC})['&]\w++|(?<=\d)\.\d\w*+)*",
    r"\.{2,}+(?![?!])|[.?!]++|''|(?P<mark>[-*=~+<>#$/^|_])(?P=mark)*",
    r".",
)
_TOKEN = re.compile("|".join(f"(?:{rule})" for rule in _RULES), re.DOTALL)
_WHOLE_MATCH = itemgetter(0)


def runs(text: str) -> list[str]:
    """Cut text into runs, which join to give it back."""
    return _RUN.findall(text)


def has_tokens(text: str) -> bool:
    return _GAP_AND_REST.findall(text)[0][1] != ""


def is_abbreviation(word: str) -> bool:
    """Whether the word keeps a full stop that follows it."""
    return word.lower() in _ABBREVIATIONS.split() or word in _CAPITALISED_ABBREVIATIONS.split()


def split_run(run: str) -> tuple[str, Iterator[str]]:
    """A run's gap, and its tokens."""
    gap, visible = _GAP_AND_REST.findall(mend_surrogates(run))[0]
    if visible.isascii() and normalise(visible) == visible:
        return gap, map(_WHOLE_MATCH, _TOKEN.finditer(visible))
    # Match the rules on one plain character for each grapheme, so that none is ever split.
    graphemes = _GRAPHEME.findall(visible)
    offsets = list(accumulate(map(len, graphemes), initial=0))
    stand_ins = {grapheme: _stand_in(grapheme) for grapheme in set(graphemes)}
    matches = _TOKEN.finditer("".join(map(stand_ins.__getitem__, graphemes)))
    return gap, (visible[offsets[each.start()] : offsets[each.end()]] for each in matches)


def tokenize(text: str) -> Iterator[tuple[str, str]]:
    """Yield each token of a text with the gap before it."""
    for gap, words in map(split_run, runs(text)):
        yield from zip(chain([gap], repeat("")), words, strict=False)


def _stand_in(grapheme: str) -> str:
    plain = normalise(grapheme)
    if len(plain) == 1 or (plain[:1].isalpha() and grapheme[0].isalpha()):
        return plain[0]
    return "\ufffc"  # a dash, an ellipsis, an emoji sequence or the like: a token by itself
