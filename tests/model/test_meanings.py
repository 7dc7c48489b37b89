"""Results that users rely on: no lost spans, whole amounts, and rolesets that fit their words."""

import subprocess
import sys

import pytest

from polytag import InputError
from polytag.bundle.loader import SHIPPED, Bundle
from polytag.bundle.rolesets import plain_meaning
from tests.checks import PROSE

NEWS = f"{PROSE} Zorvex bought Quillon for $3 billion, Adaeze Nwosu of Kestrel Point said in Awka."


def spans(document):
    found = [entity for sentence in document.sentences for entity in sentence.entities]
    frames = [frame for sentence in document.sentences for frame in sentence.frames]
    return found + [argument for frame in frames for argument in frame.arguments]


def frame_of(tagger, text, word):
    [sentence] = tagger.annotate(text).sentences
    return next((f for f in sentence.frames if sentence.tokens[f.token].text == word), None)


def test_a_price_is_an_argument_even_if_its_role_is_in_doubt(tagger):
    frame = frame_of(tagger, "Acme has acquired Beta for $2 billion.", "acquired")
    assert any("$2 billion" in argument.text for argument in frame.arguments)


def test_min_score_keeps_spans_by_score_alone(tagger):
    low, default, high = (spans(tagger.annotate(NEWS, min_score=s)) for s in (0, None, 0.9))
    assert len(low) > len(default) > len(high) > 0
    assert high == [span for span in low if span.score >= 0.9]


@pytest.mark.parametrize("value", [-0.1, 2, float("nan"), "high"])
def test_min_score_is_from_0_to_1(tagger, value):
    with pytest.raises(InputError, match="min_score"):
        tagger.annotate("Hi", min_score=value)


@pytest.mark.parametrize(
    ("text", "roleset"),
    [
        ("The board authorised it.", "authorize.01"),
        ("They analysed it.", "analyze.01"),
        ("She co-directed the film.", "direct.01"),
        ("He re-entered it.", "reenter.01"),
    ],
)
def test_british_and_hyphenated_verbs_have_rolesets(tagger, text, roleset):
    assert [frame.roleset for frame in tagger.annotate(text).sentences[0].frames] == [roleset]


@pytest.mark.parametrize(
    ("text", "word", "roleset"),
    [
        ("The mill laid off 40 people.", "laid", "lay_off"),
        ("They called off the search.", "called", "call_off"),
        ("She gave the habit up.", "gave", "give_up"),
        ("We turned the heater on.", "turned", "turn_on"),
        ("They called the doctor.", "called", "call"),
        ("He made money by branching out.", "made", "make"),
    ],
)
def test_a_roleset_agrees_with_its_particle(tagger, text, word, roleset):
    assert frame_of(tagger, text, word).roleset.partition(".")[0] == roleset


@pytest.mark.parametrize("text", ["The tea got cold.", "My aunt got very angry.", "It got worse."])
def test_get_may_mean_become(tagger, text):
    frame = frame_of(tagger, text, "got")
    assert frame.roleset == "get.03"
    assert [argument.label for argument in frame.arguments] == ["ARG1", "ARG2"]


def test_the_passives_get_has_no_frame(tagger):
    assert frame_of(tagger, "The thief got arrested by the police.", "got") is None


@pytest.mark.parametrize(
    "amount",
    ["$45,000", "\u20ac3.5 million", "US$450", "\xa320", "USD 900", "12,000 rupees", "80 \u20ac"],
)
def test_money_keeps_its_currency(tagger, amount):
    [sentence] = tagger.annotate(f"They paid {amount} for it.").sentences
    assert [(entity.text, entity.label) for entity in sentence.entities] == [(amount, "MONEY")]


def test_meanings_hold_no_asides():
    rolesets = Bundle(SHIPPED).lexicon.rolesets.rolesets
    meanings = {plain_meaning(text) for each in rolesets for text in each.meanings.values()}
    assert {"(former) employer", "bowler", "agent, hitter"} <= meanings
    assert [text for text in meanings if not text or "!" in text or "haha" in text] == []


def test_telemetry_is_switched_off_even_if_onnx_runtime_was_imported_first():
    program = (
        "import onnxruntime; onnxruntime.disable_telemetry_events = lambda: print('off');"
        "import polytag; polytag.Tagger()"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "off\n"
