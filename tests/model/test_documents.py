"""Markup, layout and broken words."""

import pytest

from tests.checks import check_document, labels

PLAIN = "Siemens sold its old factory to Maria in 2018."


def sentences(tagger, text, **options):
    document = tagger.annotate(text, **options)
    check_document(text, document.to_dict(), has_markup="markup" in options)
    return document.sentences


def meaning(sentence):
    """Entities and roles by their words' letters, whatever marks lie among them."""

    def words(span):
        tokens = sentence.tokens[span.token_start : span.token_end]
        return span.label, [t.form or t.text for t in tokens if t.upos not in ("PUNCT", "X")]

    frames = [(frame.roleset, list(map(words, frame.arguments))) for frame in sentence.frames]
    return list(map(words, sentence.entities)), frames


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "**Siemens** sold its _old_ [factory](http://a.b/c 'x') to `Maria` in 2018."),
        (
            "markdown",
            f"---\ntitle: It rained\n---\n\n> - [ ] {PLAIN} <!-- no -->\n\n```\nrun it\n```",
        ),
        ("markdown", f"\ufeff# {PLAIN} ![a boat](x.png)\r\n\r\n    code here\r\n"),
        ("markdown", f"<div>\n<script>var a;</script>{PLAIN}\n</div>"),
        (
            "html",
            "<p><b>Sie</b>mens sold its\n\nold <a href='x'>factory</a> to&nbsp;Maria in 2018&#46;",
        ),
        ("html", f"<!doctype html><style>p {{}}</style><!-- a --><pre>b</pre><![x]><td>{PLAIN}"),
    ],
)
def test_only_the_prose_is_read(tagger, markup, text):
    document = tagger.annotate(text, markup=markup).to_dict()
    check_document(text, document, has_markup=True)
    assert [sentence["prose"] for sentence in document["sentences"]] == [PLAIN]
    assert labels(document) == labels(tagger.annotate(PLAIN).to_dict())


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "# caf\xe9 news\nit rained\n\n- we left\n- they sat\n\n| up | down |\n|-|-|"),
        ("html", "<h1>caf&eacute; news</h1>it rained<li>we left<li>they sat<td>up<td>down"),
    ],
)
def test_a_block_ends_a_sentence(tagger, markup, text):
    found = [sentence.prose for sentence in sentences(tagger, text, markup=markup)]
    assert found == ["caf\xe9 news", "it rained", "we left", "they sat", "up", "down"]


@pytest.mark.parametrize("markup", ["none", "markdown", "html"])
@pytest.mark.parametrize(
    "unit", ["<a ", "<!--", "</", '<a b="', "<div>", "> ", "[", "*a ", "[a](", "- "]
)
def test_broken_or_deep_markup_gives_its_text(tagger, markup, unit):
    [first, *_] = tagger.annotate(
        "Owls hunt.\n\n" + unit * 20_000, markup=markup, tasks=[]
    ).sentences
    assert first.text.startswith("Owls hunt.")


def test_text_after_a_tag_that_never_closes_is_kept(tagger):
    [sentence] = sentences(tagger, "<p>Owls <!-- hunt <b>mice</b>", markup="html")
    assert sentence.prose == "Owls <!-- hunt mice"


@pytest.mark.parametrize(
    "text",
    [
        "**Siemens** sold its _old_ factory to __Maria__ in 2018.",
        "[Siemens](https://example.org/a_(b)) sold its `old factory` to Maria in 2018.",
        '<b>Siemens</b> sold its old factory to <a href="x">Maria</a> in 2018.[12]',
        "***Siemens sold its old factory to Maria in 2018.***",
        "> Siemens sold its old\n> factory to Maria in 2018.",
        "(iv) Siemens sold its old fac-\ntory to Ma\u200bria in 2018.",
    ],
)
def test_undeclared_marks_change_no_label(tagger, text):
    [marked], [plain] = sentences(tagger, text), sentences(tagger, PLAIN)
    assert marked.text == text
    assert str(meaning(marked)).replace("\\u200b", "") == str(meaning(plain))


def test_symbols_that_are_no_marks_are_read(tagger):
    [sentence] = sentences(tagger, "Multiply 3 * 4 * 5 in my_old_file.")
    assert [token.text for token in sentence.tokens][2::2] == ["*", "*", "in", "."]
    assert "SYM" in (sentence.tokens[2].pos, sentence.tokens[4].pos)  # which no mark is tagged


@pytest.mark.parametrize(
    "text",
    [
        "- The roof leaks|\n- We called a plumber|\n- Nobody came",
        "\u2022 Led a team|\n\u2022 Cut waste|\nShe left in May.",
        "Steps:|\n1. Wash the beans|\n2. Soak them overnight in\n   cold water|\n3. Boil them",
        "1) Lock the door| 2) Hide the key| 3) Leave",
        "a. Sign the form.| b. Post it.",
        "Shopping list:|\n- milk|\n- eggs",
        "Background|\nThe survey began in May.",
        "Mayor Opens New Library|\nResidents queued for hours, police said.",
        "4.1 Payment Terms|\nInvoices are due monthly.|\n4.2 Late Fees|\nInterest accrues daily.",
        "Hi Priya,|\nthe lease is signed.|\nBest regards,|\nTom Ito|\nHead of Sales|\nAcme Ltd",
        "From: Tom|\nSubject: the lease|\nPlease sign it",
        "> Did you send the\n> lease to me|\nyes I did",
        "You must not:\n\n- smoke\n\n- keep pets|\n\nThe rent is due monthly.",
        "He says that:\n(a) it is sound;\n(b) it is able to:\n(i) buy; and\n(ii) sell.|\n2. Tax",
        '"Get down!" Tom yelled.| "Why?" she asked.',
        '"Is it true?"| She said nothing.',
        "We passed! \U0001f389| Drinks are on me.",
        "It was a long day :(| We slept well.",
        "Salt raises blood pressure.3,4| Walking lowers it.[5]| See Fig.2 Below.",
        "(a) It is filed under rules 4(a), (b) and (c).",
        "She left (I saw her go.) before noon.",
        "We may suspend any account You hold with us.",
        "The plumber met\nMaria at the pier in the\nspring - it rained - on May\n3.| They left.",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_layout_gives_the_right_sentences(tagger, text, line_end):
    text = text.replace("\n", line_end)
    found = sentences(tagger, text.replace("|", ""))
    assert [sentence.text for sentence in found] == [each.strip() for each in text.split("|")]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("the govern-\r\nment in-\n  come", ["the", "government", "income"]),
        (
            "a well-\nknown long-\nterm plan",
            ["a", "well", "-", "known", "long", "-", "term", "plan"],
        ),
        ("Anglo-\nSaxon", ["Anglo", "-", "Saxon"]),
        ("note\xad\nbook", ["notebook"]),
        ("5\xb5g 12weeks 3rd 4K2", ["5", "\xb5g", "12", "weeks", "3rd", "4K2"]),
    ],
)
def test_broken_words_and_units(tagger, text, forms):
    assert [t.form or t.text for each in sentences(tagger, text) for t in each.tokens] == forms


def test_lines_are_never_joined_when_each_is_a_sentence(tagger):
    assert len(sentences(tagger, "the govern-\nment shall:\n(a) act", split="lines")) == 3


def test_an_emoji_is_no_part_of_a_name(tagger):
    found = sentences(tagger, "Maria \u2764\ufe0f Tom flew to \U0001f1f5\U0001f1f9 Lisbon.")
    assert [entity.text for each in found for entity in each.entities] == ["Maria", "Tom", "Lisbon"]


def test_a_sentence_goes_on_in_lower_case_after_an_address(tagger):
    text = "We read https://example.com:8080/a/b today."
    assert [sentence.text for sentence in tagger.annotate(text).sentences] == [text]
