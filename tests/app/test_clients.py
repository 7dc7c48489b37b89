"""Clients that stall, flood or send what is not quite HTTP."""

import gzip
import http.client
import json
import socket
import subprocess
import urllib.error
import urllib.request
from contextlib import ExitStack, suppress

import httpx
import pytest

from benchmarks.load import get, post, run_load
from benchmarks.service import POLYTAG, Service, free_port
from tests.app.test_errors import problem
from tests.app.test_queue import wait_until
from tests.checks import PROSE

CUTS = "polytag_cut_connections_total"
UPLOAD = b"POST /annotate HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n"
# Quick to annotate, with a reply that is more than the kernel will buffer.
WORDY = post(text="a b " * 70_000, tasks=["pos"])


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def open_and_send(service, data=b""):
            connection = stack.enter_context(socket.socket())
            connection.settimeout(60)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", service.port))
            connection.sendall(data)
            return connection

        yield open_and_send


def reply_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return httpx.Response(reply.status, headers=reply.getheaders(), content=reply.read())


def is_closed(connection):
    with suppress(ConnectionResetError):
        while connection.recv(2**16):
            pass
    return True


def entries(service, **fields):
    lines = map(json.loads, service.log().splitlines())
    return [line for line in lines if fields.items() <= line.items()]


def test_clients_that_never_read_keep_nobody_out_and_are_cut(connect):
    with Service("--threads", 1, "--client-timeout", 8) as service:
        deaf = [connect(service, WORDY) for _ in range(2)]
        for connection in deaf:
            assert connection.recv(12) == b"HTTP/1.1 200"
        assert service.annotate(text="Owls hunt. " * 28_000, tasks=[])
        wait_until(lambda: len(entries(service, route="/annotate", status=499)) == 2)
        assert len(entries(service, message="connection cut", reason="unread")) == 2
        assert service.metric(CUTS, reason="unread") == 2
        assert service.metric("polytag_requests_total", route="/annotate", status="200") == 1
        assert all(map(is_closed, deaf))


def test_unread_replies_give_way_when_memory_is_needed(connect):
    limits = "--max-reply-bytes", 14_000_000, "--max-waiting-characters", 1
    with Service("--threads", 1, "--client-timeout", 600, *limits) as service:
        assert connect(service, WORDY).recv(12) == b"HTTP/1.1 200"
        assert reply_on(connect(service, WORDY)).status_code == 200
        assert service.metric(CUTS, reason="unread") == 1


def test_silent_and_stalled_connections_time_out(connect):
    with Service("--threads", 1, "--client-timeout", 0.5) as service:
        kept = connect(service, get("/health"))
        assert reply_on(kept).status_code == 200
        silent, *stalled = (connect(service, sent) for sent in (b"", UPLOAD[:30], UPLOAD + b"{"))
        for connection in stalled:
            assert problem(reply_on(connection))[:2] == (408, "slow-request")
        assert is_closed(silent)
        wait_until(lambda: service.metric(CUTS, reason="refused") == 2)
        assert service.metric(CUTS, reason="silent") == 1
        assert service.metric("polytag_refusals_total", reason="slow-request") == 2
        wait_until(lambda: len(entries(service, status=408)) == 2)
        assert entries(service, message="connection cut", reason="silent")
        kept.sendall(get("/health"))
        assert reply_on(kept).status_code == 200
        assert not entries(service, level="error")


def test_at_the_cap_a_stalled_connection_makes_room(connect):
    with Service("--threads", 1, "--max-connections", 50, "--drain-seconds", 0) as service:
        stalled = [connect(service, UPLOAD if number % 2 else b"") for number in range(80)]
        assert reply_on(connect(service, post(text="Hi"))).status_code == 200
        assert is_closed(stalled[0])
        service.client = httpx.Client(base_url=service.url, trust_env=False)
        assert service.metric("polytag_connections") <= 50
        assert service.metric(CUTS, reason="crowded") >= 30


def test_stalled_uploads_hold_bounded_memory_and_keep_nobody_out(connect):
    with Service("--threads", 1, "--max-body-bytes", 100_000, "--drain-seconds", 0) as service:
        for _ in range(100):
            connect(service, UPLOAD + b" " * 64_000)
        room = 8 * 100_000 // 64_000
        wait_until(lambda: service.metric("polytag_requests_total", status="429") >= 100 - room)
        assert service.annotate(text="a" * 90_000)


def test_a_thousand_clients_all_get_replies(service):
    requests = ([post(text="Owls hunt.")] * 99 + [get("/health")]) * 30
    assert {reply.status for reply in run_load(service.port, requests, 1000)[1]} == {200}


def test_a_flood_is_refused_with_problems_on_connections_that_stay_open(connect):
    with Service("--threads", 1, "--max-waiting-characters", 1000) as service:
        clients = [connect(service) for _ in range(100)]
        for _ in range(2):
            for client in clients:
                client.sendall(post(text=PROSE))
            refusals = [reply for reply in map(reply_on, clients) if reply.status_code != 200]
            assert {problem(reply)[:2] for reply in refusals} == {(429, "overloaded")}
            assert all(r.headers["retry-after"] and r.headers["x-request-id"] for r in refusals)
        assert service.metric("polytag_requests_total", route="/annotate") == 200


def test_pipelined_requests_are_answered_up_to_a_limit(service, connect):
    connection = connect(service, post(text="Hi") * 20 + b"GET /ready HTTP/1.0\r\n\r\n")
    assert connection.makefile("rb").read().count(b"HTTP/1.1 200") == 21
    assert is_closed(connect(service, get("/health") * 1000))
    assert service.metric(CUTS, reason="pipelined") == 1


@pytest.mark.parametrize(
    "rest",
    [
        b" HTTP/1.1\r\nX: " + b"a" * 50 * 2**20,
        b" HTTP/1.1" + b"\r\nX: a" * 200,
        b"?" + b"a" * 50_000 + b" HTTP/1.1",
    ],
    ids=["a long header", "many headers", "a long URL"],
)
def test_a_large_head_is_refused(service, connect, rest):
    reply = reply_on(connect(service, b"GET /health" + rest + b"\r\n\r\n"))
    assert problem(reply)[:2] == (431, "headers-too-large")


@pytest.mark.parametrize(
    ("sent", "kind"),
    [
        (get("/similar?word=café"), "malformed-request"),
        (b"hello\r\n\r\n", "malformed-request"),
        (UPLOAD.replace(b"100000", b"9" * 30), "malformed-request"),
        (UPLOAD.replace(b"100000", b"0" * 5000), "malformed-body"),
        (
            b"POST /annotate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
            "malformed-request",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_broken_http_gets_a_problem(service, connect, sent, kind):
    reply = reply_on(connect(service, sent))
    assert problem(reply)[:2] == (400, kind)
    assert reply.headers["x-request-id"]


def test_a_client_that_sends_all_before_it_reads_gets_its_413(service):
    with pytest.raises(urllib.error.HTTPError) as raised:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{service.url}/annotate", b" " * 9_000_000
        )
    assert json.load(raised.value)["type"].endswith("body-too-large")


def test_a_gzip_body_is_read_within_the_limit(service):
    def send(content, coding="gzip"):
        headers = {"Content-Encoding": coding}
        return service.client.post("/annotate", content=content, headers=headers)

    body = json.dumps({"text": PROSE}).encode() + b" " * 2**20
    packed = gzip.compress(body)
    for content in packed, gzip.compress(body[:9]) + gzip.compress(body[9:]):
        assert send(content).json()["documents"] == service.annotate(text=PROSE)
    assert problem(send(gzip.compress(body * 9)))[:2] == (413, "body-too-large")
    assert "cut short" in problem(send(packed[:-5]))[2]
    assert "not gzip" in problem(send(body))[2]
    assert problem(send(body, "br"))[:2] == (415, "unsupported-encoding")


def test_the_service_goes_on_when_nobody_reads_its_log():
    service = Service(port=(port := free_port()))
    command = [*POLYTAG, "serve", "--port", str(port), "--threads", "1", "--linger-seconds", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            assert b"serving" in process.stderr.readline()
            _, replies = run_load(port, [get("/absent")] * 7000, 4)
            assert {reply.status for reply in replies} == {404}
            with httpx.Client(base_url=service.url, trust_env=False) as service.client:
                assert service.metric("polytag_dropped_log_lines_total") > 0
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
