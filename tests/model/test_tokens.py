from itertools import pairwise

import pytest
import regex
from hypothesis import given

from polytag.text.tokenizer import tokenize
from tests.checks import texts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't, won't and cannot.", "I ca n't , wo n't and can not ."),
        ("Jo's dogs' bowls aren't O'Neill's", "Jo 's dogs ' bowls are n't O'Neill 's"),
        ("a well-known e-mail to co-workers", "a well - known e-mail to co-workers"),
        ("Mr. J. Lee of AT&T Inc. (U.S.)", "Mr. J. Lee of AT&T Inc. ( U.S. )"),
        (
            "$1,200.50, or 3.5% by 10:30pm on 1/2/2020.",
            "$ 1,200.50 , or 3.5 % by 10:30 pm on 1/2/2020 .",
        ),
        ("Call 555-123-4567 in the '90s, 21st", "Call 555-123-4567 in the '90s , 21st"),
        ("Wait... really?! Yes -- ok :)", "Wait ... really ?! Yes -- ok :)"),
        (
            "(see www.example.org/a_(b)), and/or x.pdf.",
            "( see www.example.org/a_(b) ) , and / or x.pdf .",
        ),
        ("dont say im gonna @sam #yes", "do nt say i m gon na @sam #yes"),
        ("yes\u2014no\u2026 \u00abok\u00bb", "yes \u2014 no \u2026 \u00ab ok \u00bb"),
        ("in\u00adside\u200e", "in\u00adside"),
    ],
)
def test_treebank_conventions(tagger, text, expected):
    sentences = tagger.annotate(text, tasks=[]).sentences
    assert [token.text for each in sentences for token in each.tokens] == expected.split()


@pytest.mark.parametrize(
    "grapheme",
    [
        "\U0001f468\u200d\U0001f469\u200d\U0001f467",
        "\U0001f44d\U0001f3fd",
        "\U0001f1f5\U0001f1f9",
        "1\ufe0f\u20e3",
        "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
)
def test_an_emoji_is_one_token(grapheme):
    assert [word for _, word in tokenize(f"ok{grapheme * 2}!")] == ["ok", grapheme, grapheme, "!"]


@given(texts)
def test_touching_tokens_meet_between_graphemes(text):
    tokens = list(tokenize(text))
    for (_, first), (gap, second) in pairwise(tokens):
        if not gap:
            assert len(first) in {match.end() for match in regex.finditer(r"\X", first + second)}
