"""What must hold of every result, and text to try it on."""

import re
import unicodedata
from itertools import pairwise

from hypothesis import strategies as st

PROSE = (
    "Maria sold the boat in May. The buyer, a teacher from Lisbon, didn't want to wait.\n"
    "She picked it up on Friday and paid $4,000 to the man who had repaired it.\n\n"
    "Nobody complained! Would you have done the same?"
)
_PIECES = [
    *PROSE.split(),
    *" \n\t.,'\"-@/:()",
    *["\r\n", "\n\n", "\u00a0", "\u200b", "\ufeff", "\u00ad", "\u200d", "\u0301", "\u2019"],
    *["\U0001f6b2", "\U0001f1f5\U0001f1f9", "\u2764\ufe0f", "\u4e2d\u6587", "\ud83d", "\x00"],
    *["http://", "n't", "**", "_", "`", "[", "](u)", ".[4]", "ac-\nquired", " not:"],
    *["<b>", "</b>", "<p>", "<li>", "<br>", "<!--", "&amp;", "&#x1F6B2;", "&nvlt;", "&#0;"],
    *["\n- ", "\n1. ", " 2. ", "\n(a) ", "\n\n(b) ", "\n> ", "\n# ", "\u2022"],
]
texts = st.lists(st.sampled_from(_PIECES) | st.just(" ") | st.characters(), max_size=60).map(
    "".join
)


def check_document(text, document, utf16=False, has_markup=False):
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    units = text.encode("utf-16-le")

    def cut(start, end):
        return units[2 * start : 2 * end].decode("utf-16-le") if utf16 else text[start:end]

    reached, gaps = 0, []
    for sentence in document["sentences"]:
        tokens = sentence["tokens"]
        assert (sentence["start"], sentence["end"]) == (tokens[0]["start"], tokens[-1]["end"])
        for token in tokens:
            assert reached <= token["start"] < token["end"]
            gaps.append(cut(reached, token["start"]))
            reached = token["end"]
        for item in sentence, *tokens:
            assert cut(item["start"], item["end"]) == item["text"]
        for spans in _layers(sentence):
            for span in spans:
                assert cut(span["start"], span["end"]) == span["text"]
                assert span["start"] == tokens[span["token_start"]]["start"]
                assert span["end"] == tokens[span["token_end"] - 1]["end"]
                assert 0 <= span["score"] == round(span["score"], 3) <= 1
            assert all(a["token_end"] <= b["token_start"] for a, b in pairwise(spans))
        for triple in sentence.get("triples", ()):
            assert 0 <= triple["score"] == round(triple["score"], 3) <= 1
            assert triple["token"] in range(len(tokens))
    assert has_markup or not any(map(_is_visible, "".join(gaps) + cut(reached, len(units))))


def is_tree(heads):
    """Whether there is one root, which is its own head, and every token leads to it."""
    tops = list(heads)
    for _ in range(len(tops).bit_length()):
        tops = [tops[top] for top in tops]
    return len(set(tops)) == 1 and heads[tops[0]] == tops[0]


def labels(document):
    """Everything in a result but its spelling, its offsets and its scores."""
    return [
        (
            [(token["pos"], token["upos"]) for token in sentence["tokens"]],
            [
                [(s["label"], s["token_start"], s["token_end"]) for s in each]
                for each in _layers(sentence)
            ],
            [frame["roleset"] for frame in sentence["frames"]],
        )
        for sentence in document["sentences"]
    ]


def tokens_of(document):
    return [token for sentence in document["sentences"] for token in sentence["tokens"]]


def _layers(sentence):
    yield from (sentence.get(key, []) for key in ("chunks", "entities"))
    yield from sentence.get("custom", {}).values()
    for triple in sentence.get("triples", ()):
        yield from (
            [each] for each in (triple["subject"], triple["object"], *triple["details"]) if each
        )
    frames = sentence.get("frames", [])
    assert all(a["token"] < b["token"] for a, b in pairwise(frames))
    for frame in frames:
        predicate, arguments = frame["predicate"], frame["arguments"]
        assert (predicate["label"], predicate["token_start"]) == ("V", frame["token"])
        core = [each["label"] for each in arguments if re.fullmatch(r"ARG\d", each["label"])]
        assert len(core) == len(set(core))
        yield arguments
        yield sorted([predicate, *arguments], key=lambda span: span["token_start"])


def _is_visible(character):
    name = unicodedata.name(character, "")
    is_modifier = "VARIATION SELECTOR" in name or "GRAPHEME JOINER" in name
    return (
        unicodedata.category(character) not in ("Cc", "Cf", "Cn", "Zs", "Zl", "Zp")
        and not is_modifier
    )
