import pytest
from hypothesis import given

from tests.checks import PROSE, check_document, texts


def triples(tagger, text, **options):
    document = tagger.annotate(text, tasks=["triples"], **options)
    return [triple for sentence in document.sentences for triple in sentence.triples]


def brief(triple):
    return (
        triple.subject and triple.subject.name,
        triple.relation,
        triple.object and triple.object.name,
    )


def test_a_triple_in_full(tagger):
    text = "Siemens, a toolmaker, has not bought Beta for $2 million."
    [sentence] = tagger.annotate(text, tasks=["triples"]).to_dict()["sentences"]
    assert sentence.keys() == {"text", "start", "end", "tokens", "triples"}
    assert sentence["tokens"][0].keys() == {"text", "start", "end"}
    apposition, deal = sentence["triples"]
    assert (apposition["roleset"], apposition["relation"]) == (None, "is")
    assert (apposition["subject"]["text"], apposition["object"]["text"]) == (
        "Siemens",
        "a toolmaker",
    )
    assert (deal["token"], deal["roleset"], deal["relation"]) == (7, "buy.01", "has not bought")
    assert (deal["negated"], deal["modal"], deal["under"]) == (True, None, None)
    subject = {"label": "ARG0", "meaning": "buyer", "text": "Siemens, a toolmaker", "head": 0}
    assert deal["subject"].items() >= (subject | {"name": "Siemens", "entity": "ORG"}).items()
    [price] = deal["details"]
    assert (price["text"], price["name"], price["entity"]) == (
        "for $2 million",
        "$2 million",
        "MONEY",
    )


def test_a_passive_keeps_its_voice_and_its_labels_say_who_acted(tagger):
    [triple] = triples(tagger, "The mill was bought by Siemens in 2019.")
    assert brief(triple) == ("The mill", "was bought", "Siemens")
    assert (triple.subject.label, triple.object.label) == ("ARG1", "ARG0")
    assert (triple.subject.entity, triple.details[0].name) == (None, "2019")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The firm that hired Ana closed.",
            [("The firm", "hired", "Ana"), ("The firm", "closed", None)],
        ),
        (
            "The boat which Maria sold has sunk.",
            [("Maria", "sold", "The boat"), ("The boat", "has sunk", None)],
        ),
        (
            "Ana visited Lisbon and Madrid.",
            [("Ana", "visited", "Lisbon"), ("Ana", "visited", "Madrid")],
        ),
        ("Ana washed the car and sold it.", [("Ana", "washed", "the car"), ("Ana", "sold", "it")]),
        ("Ana met the owner and manager.", [("Ana", "met", "the owner")]),
        ("Ana gave the habit up.", [("Ana", "gave up", "the habit")]),
        ("Open the lid.", [(None, "Open", "the lid")]),
    ],
)
def test_relative_clauses_and_coordination(tagger, text, expected):
    assert list(map(brief, triples(tagger, text))) == expected


@pytest.mark.parametrize(
    ("text", "relation", "under"),
    [
        ("Siemens failed to buy the mill.", "failed to buy", "fail.01"),
        ("Ana said that Siemens will buy the mill.", "will buy", "say.01"),
        ('"Siemens bought the mill," Ana said.', "bought", "say.01"),
        ("Ana thanked Siemens, which bought the mill.", "bought", None),
    ],
)
def test_under_names_the_frame_that_holds_a_statement(tagger, text, relation, under):
    [triple] = [each for each in triples(tagger, text) if each.roleset == "buy.01"]
    assert (brief(triple), triple.under) == (("Siemens", relation, "the mill"), under)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ana didn't pay the fine.", [True]),
        ("Ana never paid the fine.", [True]),
        ("No driver paid the fine.", [True]),
        ("Ana signed no contract.", [True]),
        ("Nobody paid the fine.", [True]),
        ("Neither Ana nor Tom paid the fine.", [True, True]),
        ("Ana neither sold nor leased the land.", [True, True]),
        ("In no event shall the Supplier pay the fine.", [True]),
        ("Ana may not sell the land or lease it.", [True, True]),
        ("Ana didn't stop but drove home.", [True, False]),
        ("Ana not only bought the land but also sold it.", [False, False]),
        ("Ana built the shed with no help.", [False]),
        ("Ana didn't know that Tom left the firm.", [True, False]),
    ],
)
def test_each_form_of_negation(tagger, text, expected):
    assert [triple.negated for triple in triples(tagger, text)] == expected


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("The Tenant shall not:\n(a) sublet the flat; or\n(b) keep pets.", "none"),
        ("The Tenant shall not:\n\n(a) sublet the flat; or\n\n(b) keep pets.", "none"),
        ("The Tenant shall not: (a) sublet the flat; or (b) keep pets.", "none"),
        ("The Tenant shall not:\n- Sublet the flat\n- Keep pets", "none"),
        ("The Tenant shall not:\n\n1. sublet the flat; or\n2. keep pets.", "markdown"),
        ("<p>The Tenant shall not:<ul><li>sublet the flat<li>keep pets</ul>", "html"),
    ],
)
def test_a_stem_reaches_each_item(tagger, text, markup):
    found = triples(tagger, text, markup=markup)
    assert [(t.subject.text, t.modal, t.negated) for t in found] == [
        ("The Tenant", "shall", True)
    ] * 2
    assert [triple.object.text for triple in found] == ["the flat", "pets"]


@pytest.mark.parametrize(
    ("text", "relation", "modal", "negated"),
    [
        ("The Buyer shall inspect the Goods and may reject them.", "may reject", "may", False),
        ("She did not call but sent a note.", "sent", None, False),
        ("They could come but did not stay.", "did not stay", None, True),
        ("She could not swim and was rescued.", "was rescued", None, False),
        ("He will not sing or dance.", "will not dance", "will", True),
    ],
)
def test_only_a_verb_with_no_tense_shares_auxiliaries(tagger, text, relation, modal, negated):
    [sentence] = tagger.annotate(text, tasks=["srl", "triples"]).sentences
    triple, labels = sentence.triples[-1], [each.label for each in sentence.frames[-1].arguments]
    assert (triple.relation, triple.modal, triple.negated) == (relation, modal, negated)
    assert (labels.count("ARGM-MOD"), labels.count("ARGM-NEG")) == (bool(modal), negated)


def test_an_item_takes_no_subject_from_the_item_before(tagger):
    found = triples(tagger, "You must not:\n- Share your key\n- Resell the service\n- Scrape data")
    assert [(t.subject.text, t.negated) for t in found] == [("You", True)] * 3


@given(texts)
def test_participants_index_the_text(tagger, text):
    text = f"{text} {PROSE}"
    check_document(text, tagger.annotate(text, tasks=["triples"]).to_dict())
