"""Sharing, fairness, refusal, cancellation and stopping."""

import json
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.load import post, run_load
from benchmarks.service import Service
from tests.checks import PROSE

LARGE = f"{PROSE}\n\n" * 4700
PASSES = "polytag_encoder_passes_total"
# The real service, but for an encoder that fails on one word.
FAULTY = """
from polytag.bundle.loader import Bundle
from polytag_app.cli import main
run = Bundle.run
def faulty(self, network, inputs):
    if "poison" in inputs.words:
        raise RuntimeError(" ".join(inputs.words))
    return run(self, network, inputs)
Bundle.run = faulty
main()
"""


@pytest.fixture
def single():
    with Service("--threads", 1) as running:
        yield running


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as executor:
        yield executor


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def start_large(service, pool):
    reply = pool.submit(service.client.post, "/annotate", json={"text": LARGE})
    wait_until(lambda: service.metric(PASSES))
    return reply


def assert_work_stopped(service):
    wait_until(lambda: service.metric("polytag_queue_depth") == 0)
    service.annotate(text="Hi")
    service.annotate(text="Hi")
    assert service.metric("polytag_queue_depth") == 0
    assert service.metric("polytag_tokens_total") < len(LARGE.split()) / 2


def test_waiting_requests_share_encoder_runs(single):
    _, replies = run_load(single.port, [post(text=PROSE)] * 300, 50)
    assert {reply.status for reply in replies} == {200}
    assert single.metric(PASSES) < 200


def test_small_requests_pass_a_large_one(single, pool):
    large = start_large(single, pool)
    for _ in range(3):
        assert single.annotate(text="Owls hunt.")[0]["sentences"]
    assert not large.done()
    assert large.result().status_code == 200


def test_too_much_waiting_work_is_refused_but_small_requests_get_in(single, pool):
    start_large(single, pool)
    reply = single.client.post("/annotate", json={"text": LARGE})
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    assert single.annotate(text="Owls hunt.")[0]["sentences"]
    assert single.client.get("/health").status_code == 200
    assert single.metric("polytag_refusals_total", reason="overloaded") == 1


def test_work_stops_when_its_client_has_gone(single):
    with socket.create_connection(("127.0.0.1", single.port)) as connection:
        connection.sendall(post(text=LARGE))
        wait_until(lambda: single.metric(PASSES))
    wait_until(lambda: single.metric("polytag_requests_total", status="499"))
    assert_work_stopped(single)


def test_work_stops_when_its_time_is_up():
    with Service("--threads", 1, "--timeout", 0.7) as service:
        assert service.client.post("/annotate", json={"text": LARGE}).status_code == 504
        assert_work_stopped(service)


def test_a_fault_fails_only_its_own_request():
    with Service("--threads", 1, program=(sys.executable, "-c", FAULTY, "serve")) as service:
        requests = ([post(text=PROSE)] * 9 + [post(text="Take the poison.")]) * 20
        statuses = [reply.status for reply in run_load(service.port, requests, 40)[1]]
        assert (statuses.count(200), statuses.count(500)) == (180, 20)
        assert service.client.get("/health").status_code == 200
        wait_until(lambda: "RuntimeError" in service.log())
        assert "poison" not in service.log()


@pytest.mark.parametrize(("drain_seconds", "status"), [(120, 200), (0.3, 503)])
def test_sigterm_fails_readiness_and_then_finishes_or_refuses(pool, drain_seconds, status):
    options = "--threads", 1, "--linger-seconds", 3, "--drain-seconds", drain_seconds
    with Service(*options) as service:
        large = start_large(service, pool)
        service.process.send_signal(signal.SIGTERM)
        wait_until(lambda: service.client.get("/ready").status_code == 503)
        assert service.client.get("/health").status_code == 200
        assert large.result().status_code == status
        assert service.process.wait(60) == 0
        assert all(json.loads(line)["level"] == "info" for line in service.log().splitlines())


def test_the_service_listens_on_loopback_and_connects_nowhere(need, tmp_path):
    trace = tmp_path / "trace"
    program = [need("strace"), "-fD", "-o", trace, "-e", "trace=connect,bind,sendto"]
    with Service(program=[*program, sys.executable, "-m", "polytag_app", "serve"]) as service:
        service.annotate(text=PROSE)
        service.client.get("/docs")
    calls = [line for line in trace.read_text().splitlines() if "AF_INET" in line]
    assert calls
    assert all("bind(" in call and "127.0.0.1" in call for call in calls)
