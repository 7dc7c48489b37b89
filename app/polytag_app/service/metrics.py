"""Prometheus metrics for the whole service. Every label takes its values from a fixed set."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    Metric,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.registry import Collector

from polytag.bundle.loader import Bundle
from polytag_app.service.logs import log
from polytag_app.service.problems import Kind
from polytag_app.service.resources import memory_in_use, memory_limit

_SECONDS = [step * 10.0**power for power in range(-4, 2) for step in (1, 2.5, 5)]
_SECONDS = [round(seconds, 5) for seconds in (*_SECONDS, 100)]
_STAGES = ("queue", "tokenize", "read", "annotate", "serialize")
_CUTS = ("silent", "unread", "refused", "pipelined", "crowded")


class Metrics:
    def __init__(self, bundle: Bundle, version: str, n_workers: int) -> None:
        disable_created_metrics()
        self._registry = CollectorRegistry()
        self._registry.register(processes := _AllProcesses())
        self._processes = processes
        own: dict[str, Any] = {"namespace": "polytag", "registry": self._registry}

        Info("model", "The loaded model.", **own).info(
            {"name": bundle.manifest.name, "hash": bundle.hash, "version": version}
        )
        Gauge("threads", "Workers wanted.", **own).set(n_workers)
        if limit := memory_limit():
            Gauge("memory_limit_bytes", "The container's, or the machine's.", **own).set(limit)
        self.workers = Gauge("workers", "Workers that are ready.", **own)
        self.worker_deaths = Counter("worker_deaths", "Workers that died or hung.", **own)
        self.connections = Gauge("connections", "Open connections.", **own)
        self.dropped_lines = Counter("dropped_log_lines", "Lines that nobody read.", **own)
        self.queue_depth = Gauge("queue_depth", "Requests waiting for a worker.", **own)
        self.queue_fullness = Gauge("queue_fullness", "Waiting work; 429s start at 1.", **own)

        requests = Counter("requests", "Requests answered.", ["route", "status"], **own)
        durations = Histogram(
            "request_duration_seconds", "Time to answer.", ["route"], buckets=_SECONDS, **own
        )
        refusals = Counter("refusals", "Errors sent, by problem type.", ["reason"], **own)
        cuts = Counter("cut_connections", "Connections that were cut.", ["reason"], **own)
        self._requests, self._durations = cache(requests.labels), cache(durations.labels)
        self._refusals = {kind: refusals.labels(kind.slug) for kind in Kind}
        self._cuts = {reason: cuts.labels(reason) for reason in _CUTS}

        stages = Histogram(
            "stage_duration_seconds", "Time in a stage.", ["stage"], buckets=_SECONDS, **own
        )
        networks = Counter("network_seconds", "Time in the encoder or a head.", ["network"], **own)
        self._recorders: dict[str, Callable[[float], None]] = {
            "cpu": processes.add_worker_seconds,
            "tokens": Counter("tokens", "Tokens annotated.", **own).inc,
            "encoder_passes": Counter("encoder_passes", "Runs of the encoder.", **own).inc,
            "batch_tokens": Histogram(
                "batch_tokens", "Tokens in a run.", buckets=[2**n for n in range(2, 13)], **own
            ).observe,
            "batch_requests": Histogram(
                "batch_requests", "Requests run together.", buckets=[2**n for n in range(9)], **own
            ).observe,
            **{stage: stages.labels(stage).observe for stage in _STAGES},
            **{f"network {n}": networks.labels(n).inc for n in ("encoder", *bundle.manifest.heads)},
        }

        # Series that start at zero, so that a rate sees their first increase.
        for status in (200, 429, 500, 503, 504):
            self._requests("/annotate", status)
        self._durations("/annotate")

    def count_request(self, route: str, status: int, kind: Kind | None, seconds: float) -> None:
        self._requests(route, status).inc()
        self._durations(route).observe(seconds)
        if kind:
            self._refusals[kind].inc()

    def count_cut(self, reason: str) -> None:
        self._cuts[reason].inc()
        log("info", "connection cut", reason=reason)

    def record(self, readings: Iterable[tuple[str, float]]) -> None:
        for name, value in readings:
            self._recorders[name](value)

    async def render(self, pids: list[int]) -> bytes:
        """The kernel takes milliseconds to add up each process's memory, so a thread waits."""
        self._processes.memory = await asyncio.to_thread(memory_in_use, pids)
        return generate_latest(self._registry)


class _AllProcesses(Collector):
    """The usual `process_` metrics, with the workers' time and memory included."""

    def __init__(self) -> None:
        self.memory = 0
        self._worker_seconds = 0.0
        self._own = ProcessCollector(registry=None)

    def add_worker_seconds(self, seconds: float) -> None:
        self._worker_seconds += seconds

    def collect(self) -> Iterator[Metric]:
        for metric in self._own.collect():
            [sample] = metric.samples
            if metric.name == "process_cpu_seconds":
                metric.samples = [sample._replace(value=sample.value + self._worker_seconds)]
            elif metric.name == "process_resident_memory_bytes" and self.memory:
                metric.samples = [sample._replace(value=self.memory)]
            yield metric
