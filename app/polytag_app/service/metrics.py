"""Prometheus metrics. Every label takes its values from a fixed set."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import cache
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
)

from polytag.bundle import Bundle
from polytag.layout import Inputs
from polytag_app.service.problems import Kind

Item = TypeVar("Item")

_SECONDS = [step * 10.0**power for power in range(-4, 2) for step in (1, 2.5, 5)]
_SECONDS = [round(seconds, 5) for seconds in (*_SECONDS, 100)]
_STAGES = ("queue", "tokenize", "read", "annotate", "serialize")


class Metrics:
    def __init__(self, bundle: Bundle, version: str, n_threads: int) -> None:
        disable_created_metrics()
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        own: dict[str, Any] = {"namespace": "polytag", "registry": self.registry}

        Info("model", "The loaded model.", **own).info(
            {"name": bundle.manifest.name, "hash": bundle.hash, "version": version}
        )
        Gauge("threads", "Inference threads.", **own).set(n_threads)
        requests = Counter("requests", "Requests answered.", ["route", "status"], **own)
        durations = Histogram(
            "request_duration_seconds", "Time to answer.", ["route"], buckets=_SECONDS, **own
        )
        refusals = Counter("refusals", "Errors sent, by problem type.", ["reason"], **own)
        self._requests, self._durations = cache(requests.labels), cache(durations.labels)
        self._refusals = {kind: refusals.labels(kind.slug) for kind in Kind}
        self.tokens = Counter("tokens", "Tokens annotated.", **own)
        self.encoder_passes = Counter("encoder_passes", "Runs of the encoder.", **own)
        self.batch_tokens = Histogram(
            "batch_tokens", "Tokens in a run.", buckets=[2**n for n in range(2, 13)], **own
        )
        self.batch_requests = Histogram(
            "batch_requests", "Requests taken together.", buckets=[2**n for n in range(9)], **own
        )
        self.queue_depth = Gauge("queue_depth", "Requests waiting for a thread.", **own)
        self.queue_fullness = Gauge("queue_fullness", "Waiting work; 429s start at 1.", **own)
        stages = Histogram(
            "stage_duration_seconds", "Time in a stage.", ["stage"], buckets=_SECONDS, **own
        )
        self.stages = {stage: stages.labels(stage) for stage in _STAGES}
        networks = Counter("network_seconds", "Time in the encoder or a head.", ["network"], **own)
        self.networks = {
            name: networks.labels(name) for name in ("encoder", *bundle.manifest.heads)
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

    def timing(self, stage: str) -> AbstractContextManager[object]:
        return self.stages[stage].time()

    def timed(self, stage: str, items: Iterable[Item]) -> Iterator[Item]:
        """Time the making of all the items, and not what is done between them."""
        seconds, start = 0.0, perf_counter()
        for item in items:
            seconds += perf_counter() - start
            yield item
            start = perf_counter()
        self.stages[stage].observe(seconds + perf_counter() - start)


class MeteredModel:
    """A bundle whose runs are counted and timed."""

    def __init__(self, bundle: Bundle, metrics: Metrics) -> None:
        self.manifest = bundle.manifest
        self.lexicon = bundle.lexicon
        self._bundle = bundle
        self._metrics = metrics

    def run(self, network: str, inputs: Inputs) -> Mapping[str, np.ndarray]:
        start = perf_counter()
        outputs = self._bundle.run(network, inputs)
        self._metrics.networks[network].inc(perf_counter() - start)
        if network == "encoder":
            self._metrics.encoder_passes.inc()
            self._metrics.batch_tokens.observe(len(outputs["states"]))
        return outputs
