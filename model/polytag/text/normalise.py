"""One spelling for text that reads the same, so that typography never changes a label."""

import re
import unicodedata

# Characters that separate words: white space and control codes.
SPACES = r"\s\x00-\x1f\x7f-\x9f"
# Invisible formatting, which is part of a word only when it stands inside one.
FORMATS = r"\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff"
# Invisible characters that modify the visible one before them.
MODIFIERS = r"\u034f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef"

_INVISIBLE = re.compile(f"[{FORMATS}{MODIFIERS}]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\xb4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\xab\xbb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\u2014\u2015", "--")
)
# Python sorts a run of combining marks in quadratic time, so those past this many stay as they are.
_PIECE = re.compile(r".{1,256}", re.DOTALL)


def normalise(word: str) -> str:
    """Compose accents, drop invisible characters, and write quotes and dashes in ASCII."""
    if word.isascii():
        return word.replace("`", "'")
    visible = _INVISIBLE.sub("", word).translate(_PLAIN)
    return _PIECE.sub(lambda piece: unicodedata.normalize("NFKC", piece[0]), visible)


def mend_surrogates(text: str) -> str:
    """Read each half of a surrogate pair as U+FFFD, which keeps every offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
