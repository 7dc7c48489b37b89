import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.service import Service
from tests.app.test_queue import wait_until

SECRET = "zebra-7391"
KEY = {"Authorization": "Bearer open-sesame"}


def problem(reply):
    body = reply.json()
    assert reply.headers["content-type"] == "application/problem+json"
    assert body.keys() == {"type", "title", "status", "detail"}
    assert body["status"] == reply.status_code
    assert SECRET not in reply.text
    return reply.status_code, body["type"].removeprefix("urn:polytag:problem:"), body["detail"]


@pytest.fixture(scope="module")
def guarded():
    env = {"POLYTAG_API_KEY": "open-sesame", "POLYTAG_MAX_PAIRS": "200"}
    with Service(
        "--cors-origin", "https://app.example/", "--log-level", "debug", env=env
    ) as running:
        yield running


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not JSON"),
        (SECRET.encode(), "line 1, column 1"),
        (b'{"text": NaN}', "NaN"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        ('{"text": "hi"}'.encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "nested"),
        (b"1" * 10_000, "digits"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_bodies(service, body, cause):
    status, kind, detail = problem(service.client.post("/annotate", content=body))
    assert (status, kind) == (400, "malformed-body")
    assert cause in detail


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ([SECRET], "JSON object"),
        ({}, "exactly one"),
        ({"text": SECRET, "texts": []}, "exactly one"),
        ({"text": SECRET, "task": ["pos"]}, "`task`"),
        ({"text": [SECRET]}, "`text`"),
        ({"texts": [SECRET, 1]}, "`texts[1]`"),
        ({"text": "", "tasks": [SECRET]}, "`tasks`"),
        ({"text": "", "split": SECRET}, "`split`"),
        ({"text": "", "split": "\ud83d"}, "`split`"),
        ({"text": "", "\ud83d": 1}, "not a field"),
        ({"text": SECRET, "predicates": [[0]]}, "`predicates`"),
        ({"tokens": [SECRET]}, "`tokens[0]`"),
        ({"tokens": [["a"], []]}, "`tokens[1]`"),
        ({"tokens": [[SECRET] * 513]}, "512"),
        ({"tokens": [["a"]], "split": "lines"}, "`split`"),
        ({"tokens": [["a"]], "predicates": []}, "`predicates`"),
        ({"tokens": [["a"]], "predicates": [[-1]]}, "`predicates[0]`"),
        ({"tokens": [["a"]], "predicates": [[0, 0]]}, "repeats"),
        ({"tokens": [["a"]], "predicates": [[0]], "tasks": ["pos"]}, "srl"),
    ],
)
def test_invalid_requests(service, fields, named):
    status, kind, detail = problem(service.client.post("/annotate", content=json.dumps(fields)))
    assert (status, kind) == (422, "invalid-request")
    assert named in detail


def test_a_repeated_field_is_not_dropped(service):
    reply = service.client.post("/annotate", content='{"text": "a", "text": "b"}')
    assert "twice" in problem(reply)[2]


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        ({"text": "a" * 1_000_001}, "too-many-characters"),
        ({"tokens": [["a" * 500_000] * 2]}, "too-many-characters"),
        ({"texts": [""] * 10_001}, "too-many-documents"),
        ({"tokens": [["a"]] * 10_001}, "too-many-documents"),
        ({"tokens": [["a"] * 512] * 40, "predicates": [list(range(512))] * 40}, "too-many-pairs"),
    ],
)
def test_limits(service, fields, kind):
    before = service.metric("polytag_network_seconds_total", network="srl")
    assert problem(service.client.post("/annotate", json=fields))[:2] == (413, kind)
    assert service.metric("polytag_network_seconds_total", network="srl") == before


@pytest.mark.parametrize("space", ["\t", "\u3000"])
def test_frames_that_would_repeat_a_huge_argument_are_refused_unmade(service, space):
    text = f"The{space * 997_000}dog " + " and ".join(["ran", "ate"] * 125)
    before = service.metric("polytag_network_seconds_total", network="srl")
    reply = service.client.post("/annotate", json={"text": text})
    assert problem(reply)[:2] == (413, "reply-too-large")
    assert service.metric("polytag_network_seconds_total", network="srl") == before


def test_the_limit_on_the_reply():
    with Service("--threads", 1, "--max-reply-bytes", 100_000) as service:
        assert service.annotate(text="Owls hunt. " * 20)
        for count in 1000, 10_000:
            reply = service.client.post("/annotate", json={"text": "Owls hunt. " * count})
            assert problem(reply)[:2] == (413, "reply-too-large")


@pytest.mark.parametrize(
    ("opening", "item", "kind"),
    [
        (b'{"tokens":[', b"[]", "too-many-documents"),
        (b'{"tokens":[', b"{}", "too-many-documents"),
        (b'{"texts":[', b'""', "too-many-documents"),
        (b'{"tokens":[["a"]],"predicates":[', b"11", "too-many-characters"),
    ],
)
def test_millions_of_values_are_refused_before_parsing(service, opening, item, kind):
    body = opening + (item + b",") * 2_700_000  # unclosed, so parsing it would give a 400
    assert problem(service.client.post("/annotate", content=body))[:2] == (413, kind)


def test_brackets_and_quotes_in_text_are_not_counted_as_values(service):
    assert service.annotate(texts=["\\", '"' + "]" * 30_000 + " " * 300_000], tasks=[])


def test_a_request_at_the_limits_is_served(service):
    assert len(service.annotate(texts=["a" * 100] * 10_000, tasks=[])) == 10_000


def test_a_large_body_is_refused_before_it_arrives(service):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(b"POST /annotate HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_large_body_of_unstated_length_is_refused(service):
    reply = service.client.post("/annotate", content=iter([b" " * 2**20] * 9))
    assert problem(reply)[:2] == (413, "body-too-large")


def test_wrong_paths_and_methods(service):
    assert problem(service.client.get(f"/{SECRET}"))[:2] == (404, "not-found")
    assert problem(service.client.get("/static/absent.js"))[:2] == (404, "not-found")
    reply = service.client.get("/annotate")
    assert (problem(reply)[0], reply.headers["allow"]) == (405, "POST")


@pytest.mark.parametrize("header", [None, "Bearer wrong", "open-sesame", b"Bearer \xff"])
def test_the_key_guards_everything_but_probes_and_pages(guarded, header):
    headers = {"Authorization": header} if header else {}
    for method, path in ("POST", "/annotate"), ("GET", "/info"), ("GET", "/similar"), ("GET", "/x"):
        reply = guarded.client.request(method, path, headers=headers)
        assert (problem(reply)[0], reply.headers["www-authenticate"]) == (401, "Bearer")
    for path in "/health", "/ready", "/metrics", "/", "/docs", "/openapi.json", "/static/page.js":
        assert guarded.client.get(path, headers=headers).status_code == 200
    assert guarded.client.post("/annotate", json={"text": "Hi"}, headers=KEY).status_code == 200


def test_only_named_origins_are_let_in(service, guarded):
    def preflight(server, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        headers["Access-Control-Request-Headers"] = "authorization, content-type"
        return server.client.options("/annotate", headers=headers)

    allowed = "access-control-allow-origin"
    assert preflight(guarded, "https://app.example").headers[allowed] == "https://app.example"
    assert problem(preflight(guarded, "https://other.example"))[0] == 403
    assert allowed not in preflight(service, "https://app.example").headers
    assert allowed in guarded.client.get("/info", headers={"Origin": "https://app.example"}).headers


def test_logs_and_metrics_hold_none_of_the_text(guarded):
    post = guarded.client.post
    first = post("/annotate", json={"text": SECRET}, headers=KEY | {"X-Request-ID": SECRET})
    post("/annotate", json={SECRET: SECRET}, headers=KEY)
    post(f"/{SECRET}?q={SECRET}", content=SECRET, headers=KEY)
    guarded.client.get("/similar", params={"word": SECRET}, headers=KEY)
    metrics = guarded.client.get("/metrics").text
    wait_until(lambda: first.headers["x-request-id"] in guarded.log())
    entries = {each.get("request_id"): each for each in map(json.loads, guarded.log().splitlines())}
    assert entries[first.headers["x-request-id"]]["status"] == 200
    assert SECRET not in guarded.log() + metrics
    assert "open-sesame" not in guarded.log() + metrics


def test_replies_match_the_openapi_document(service, tmp_path):
    # Some rules, such as a predicate's index being inside its sentence, are beyond JSON Schema.
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
    command += ["--seed=1", "--max-examples=40", "--exclude-checks=positive_data_acceptance"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=600)
    assert done.returncode == 0, done.stdout
