import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.checks import PROSE, check_document, labels, tokens_of


@pytest.fixture
def annotate(service):
    def post(text, **options):
        body = json.dumps({"text": text, **options})
        [document] = service.client.post("/annotate", content=body).json()["documents"]
        check_document(text, document, options.get("offsets") == "utf16")
        return document

    return post


def places(document):
    return [(token["start"], token["end"]) for token in tokens_of(document)]


def test_all_three_inputs_give_the_librarys_results(service, tagger):
    expected = tagger.annotate(PROSE).to_dict()
    assert service.annotate(text=PROSE) == [expected]
    assert service.annotate(texts=[PROSE, PROSE]) == [expected, expected]
    given = {"tokens": [["Owls", "hunt", "."], ["New York", "sleeps"]], "predicates": [[1], []]}
    assert service.annotate(**given) == [tagger.annotate(**given).to_dict()]
    assert service.annotate(texts=[]) == []


def test_a_request_is_one_encoder_run(service):
    before = service.metric("polytag_encoder_passes_total")
    documents = service.annotate(texts=[PROSE] * 30)
    assert sum(len(s["frames"]) for each in documents for s in each["sentences"]) > 150
    assert service.metric("polytag_encoder_passes_total") == before + 1


def test_only_the_heads_that_are_needed_run(service):
    def seconds():
        return [service.metric("polytag_network_seconds_total", network=n) for n in ("ner", "srl")]

    ner, srl = seconds()
    service.annotate(text=PROSE, tasks=["ner"])
    assert seconds()[0] > ner
    assert seconds()[1] == srl


def test_a_sliced_request_equals_the_library(service, tagger):
    texts = ["Owls hunt.", " ".join(PROSE.split()) * 150, "", PROSE]
    assert service.annotate(texts=texts) == [each.to_dict() for each in tagger.pipe(texts)]


def test_other_requests_never_change_a_result(service):
    options = [{}, {"tasks": ["ner"]}, {"offsets": "utf16"}, {"split": "lines"}]
    requests = [{"text": f"\U0001f6b2 {i} {PROSE}", **options[i % 4]} for i in range(60)]
    requests += [{"text": "Jordan signed with Phoenix."}, {"tokens": [["Jordan", "signed"]]}] * 10
    alone = [service.annotate(**request) for request in requests]
    with ThreadPoolExecutor(30) as pool:
        assert list(pool.map(lambda request: service.annotate(**request), requests)) == alone


def test_astral_characters(annotate):
    text = "\U0001f6b2 We cycled to \U0001d538 block in Lisbon."
    assert places(annotate(text))[-2] == (26, 32)
    assert places(annotate(text, offsets="utf16"))[-2] == (28, 34)


def test_typographic_quotes(annotate):
    document = annotate("She said \u201cwe didn\u2019t sell the farmer\u2019s boat.\u201d")
    assert {(13, 16), (16, 19), (35, 37)} <= set(places(document))
    assert labels(document) == labels(annotate("She said \"we didn't sell the farmer's boat.\""))


def test_other_spaces(annotate):
    assert len(places(annotate("They flew to New\u00a0York on\u202fFriday."))) == 8


def test_invisible_characters(annotate):
    found = places(annotate("\ufeffThe crew \u200b loved it \u2764\ufe0f"))
    assert (len(found), found[0], found[-1]) == (5, (1, 4), (21, 23))


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_and_hard_wraps(annotate, line_end):
    text = "Hello team,\n\nThe plumber repaired the\nboiler today.\n"
    document = annotate(text.replace("\n", line_end))
    assert (
        labels(document)
        == labels(annotate(text))
        == labels(annotate(text.replace("the\n", "the ")))
    )
    assert len(document["sentences"]) == 2


def test_addresses(annotate):
    text = "Write to help@example.org, or see https://example.com/a.b?x=1&y=2. We reply fast."
    assert {(9, 25), (34, 65)} <= set(places(annotate(text)))


def test_normalising_changes_no_offset(annotate):
    text = "\u0130zmir cafe\u0301s don't close in Oslo\u2026"
    assert (28, 32) in places(annotate(text))
    assert labels(annotate(text)) == labels(annotate(unicodedata.normalize("NFC", text)))


def test_half_a_surrogate_pair(annotate):
    tokens = tokens_of(annotate("Nice \ud83d work"))
    assert [(token["text"], token["start"]) for token in tokens[1:]] == [("\ufffd", 5), ("work", 7)]


@pytest.mark.parametrize("unit", ["zz", "7-x.", "k@", "e\u0301\u0323", "\U0001f1f5", "www.", " \r"])
def test_patterns_that_backtrack(annotate, unit):
    assert bool(annotate(unit * 10_000)["sentences"]) == bool(unit.strip())


def test_a_run_on_sentence_is_split(annotate):
    document = annotate("the dog chased a ball and " * 200 + "then it slept")
    assert sum("pos" in token for token in tokens_of(document)) == 1203
    assert max(len(sentence["tokens"]) for sentence in document["sentences"]) <= 512


def test_empty_documents(service):
    documents = service.annotate(texts=["Owls hunt.", "", "Bees hum.", " \r\n"])
    assert [len(document["sentences"]) for document in documents] == [1, 0, 1, 0]


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_bodies_as_people_send_them(service, content_type, mark):
    headers = {"Content-Type": content_type} if content_type else {}
    reply = service.client.post("/annotate", content=mark + b'{"text": "Hi"}', headers=headers)
    assert reply.json()["documents"] == service.annotate(text="Hi")


def test_info_glosses_every_label(service, tagger):
    info = service.client.get("/info").json()
    assert (info["model"]["name"], info["tasks"]) == (tagger.name, tagger.tasks)
    assert info["labels"].keys() == {"pos", "upos", "chunk", "ner", "srl", "relation"}
    assert all(
        label != gloss for layer in info["labels"].values() for label, gloss in layer.items()
    )
    assert info["limits"]["max_characters"] == 1_000_000


def test_the_docs_page_has_a_real_reply_and_a_word_to_try(service):
    document = service.client.get("/openapi.json").json()
    [request] = document["components"]["schemas"]["AnnotateRequest"]["examples"]
    reply = document["paths"]["/annotate"]["post"]["responses"]["200"]["content"]
    example = reply["application/json"]["example"]
    assert example == service.client.post("/annotate", json=request).json()
    [word] = document["paths"]["/similar"]["get"]["parameters"][0]["examples"].values()
    assert service.client.get("/similar", params={"word": word["value"]}).json()["similar"]


def test_min_score_reaches_the_service(service, tagger):
    [found] = service.annotate(text=PROSE, min_score=0.95)
    assert found == tagger.annotate(PROSE, min_score=0.95).to_dict()
    assert [found] != service.annotate(text=PROSE)


@pytest.mark.parametrize("text", ["Owls hunt.", PROSE * 500], ids=["small", "large"])
def test_an_offer_to_upgrade_is_ignored(service, text):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AA"}
    body = json.dumps({"text": text}).encode()
    for content in body, iter([body[:5], body[5:]]):
        reply = service.client.post("/annotate", content=content, headers=offer)
        assert reply.json()["documents"] == service.annotate(text=text)
    assert service.client.get("/health", headers=offer).status_code == 200
