"""Worker processes: sharing work, dying, and ending with the server."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from benchmarks.deaths import kill_under_load
from benchmarks.load import post, run_load
from benchmarks.service import Service
from polytag_app.service.resources import memory_limit, workers_that_fit
from tests.app.test_queue import FAULTY, wait_until
from tests.checks import PROSE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds workers in a fork's tree")

DEATHS = "polytag_worker_deaths_total"
PARAGRAPHS, ONE_PARAGRAPH = (gap.join([" ".join(PROSE.split())] * 600) for gap in ("\n\n", " "))
DEADLY = FAULTY.replace('raise RuntimeError(" ".join(inputs.words))', '__import__("os")._exit(1)')


def cpu_seconds(processes):
    return [sum(process.cpu_times()[:2]) for process in processes]


def have_ended(processes):
    try:
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "fields",
    [
        {"text": PARAGRAPHS},
        {"text": ONE_PARAGRAPH},
        {"tokens": [["\U0001f6b2", *PROSE.split()]] * 500, "offsets": "utf16"},
    ],
    ids=["paragraphs", "one paragraph", "tokens"],
)
def test_one_large_request_is_shared_and_counted_once(service, tagger, fields):
    before, n_tokens = cpu_seconds(service.workers()), service.metric("polytag_tokens_total")
    [found] = service.annotate(**fields)
    spent = [b - a for a, b in zip(before, cpu_seconds(service.workers()), strict=True)]
    assert min(spent) > sum(spent) / 10
    assert found == tagger.annotate(**fields).to_dict()
    n_tokens += sum(len(sentence["tokens"]) for sentence in found["sentences"])
    assert service.metric("polytag_tokens_total") == n_tokens


def test_process_metrics_cover_the_workers(service):
    service.annotate(text=PARAGRAPHS)
    seconds, memory = sum(cpu_seconds(service.processes())), 2**20 * service.memory()
    assert service.metric("process_cpu_seconds_total") == pytest.approx(seconds, rel=0.1)
    assert service.metric("process_resident_memory_bytes") == pytest.approx(memory, rel=0.1)
    assert service.metric("polytag_workers") == 2


def test_killing_workers_loses_no_request():
    requests = [post(text=PROSE)] * 50 + [post(text=PROSE * 100)]
    with Service("--threads", 2) as service:
        assert {reply.status for reply in kill_under_load(service, requests, 3, 0.5)} == {200}
        assert service.metric(DEATHS) >= 3
        wait_until(lambda: service.metric("polytag_workers") == 2)


@pytest.mark.parametrize("text", [PARAGRAPHS, ONE_PARAGRAPH], ids=["paragraphs", "one paragraph"])
def test_a_large_request_goes_on_from_where_its_worker_died(tagger, text):
    with Service("--threads", 1) as service, ThreadPoolExecutor(1) as pool:
        reply, n_tokens = pool.submit(service.annotate, text=text), 0
        while not wait([reply], 0.01).done:
            if (now := service.metric("polytag_tokens_total")) > n_tokens + 3000:
                n_tokens = now
                service.workers()[0].kill()
        assert service.metric(DEATHS) > 3
        assert reply.result() == [tagger.annotate(text).to_dict()]


def test_only_a_request_that_kills_workers_fails():
    with Service("--threads", 2, program=(sys.executable, "-c", DEADLY, "serve")) as service:
        deadly = [post(text="Take the poison."), post(text=f"{PARAGRAPHS[:40_000]} poison")]
        requests = [each for bad in deadly * 2 for each in [*[post(text=PROSE)] * 20, bad]]
        statuses = [reply.status for reply in run_load(service.port, requests, 20)[1]]
        assert (statuses.count(200), statuses.count(500)) == (80, 4)
        wait_until(lambda: "WorkersDied" in service.log())
        assert "poison" not in service.log()


def test_workers_that_are_spawned_as_on_macos_give_the_same_results(tagger):
    with Service("--threads", 2) as service:
        forked = service.processes()[1:]
        for process in forked:
            process.kill()
        assert service.annotate(text=PARAGRAPHS) == [tagger.annotate(PARAGRAPHS).to_dict()]
        wait_until(lambda: service.metric("polytag_workers") == 2)
        spawned = service.processes()[1:]
        assert ["-c" in process.cmdline() for process in spawned] == [True, True]
        service.process.kill()
        wait_until(lambda: have_ended(spawned))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_no_worker_outlives_the_server(number):
    with Service("--threads", 2) as service:
        processes = service.processes()
        service.process.send_signal(number)
        wait_until(lambda: have_ended(processes))
    assert len(processes) == 4


@pytest.mark.parametrize(
    ("group", "path"),
    [
        ("0::/", "memory.max"),
        ("0::/pods/ours", "pods/memory.max"),
        ("4:memory:/docker/ours", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_default_number_of_workers_fits_the_containers_memory(tmp_path, group, path):
    for name, text in ("proc/self/cgroup", group), (f"sys/fs/cgroup/{path}", 2**30):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory_limit(tmp_path) == 2**30
    assert [workers_that_fit(n_cores, 2**30) for n_cores in (1, 2, 32)] == [1, 2, 3]
    assert workers_that_fit(32, 2**28) == 1
