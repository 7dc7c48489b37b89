"""Measures a worker's time and work. Its reports carry the readings to the one set of metrics."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from time import perf_counter
from typing import Any

import numpy as np

from polytag.bundle.loader import Bundle
from polytag.indexes import Inputs
from polytag.options import Options
from polytag.pipeline.assemble import Portion
from polytag.pipeline.batches import Batch
from polytag.pipeline.encode import Encoded
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sentences import SentenceBatch
from polytag.pipeline.sources import Section
from polytag.tasks.base import Steps

Usage = list[tuple[str, float]]  # readings, under the names that `Metrics.record` knows


class Meter:
    def __init__(self) -> None:
        self._usage: Usage = []

    def note(self, name: str, value: float) -> None:
        self._usage.append((name, value))

    def take(self) -> Usage:
        usage, self._usage = self._usage, []
        return usage

    def timed[Item](self, stage: str, items: Iterator[Item]) -> Generator[Item, None, Any]:
        """Pass on a generator's items and its result, timing it but not what is done between."""
        seconds = 0.0
        try:
            while True:
                start = perf_counter()
                try:
                    item = next(items)
                finally:
                    seconds += perf_counter() - start
                yield item
        except StopIteration as end:
            return end.value
        finally:
            self.note(stage, seconds)


class MeteredModel:
    """A bundle whose runs are counted and timed."""

    def __init__(self, bundle: Bundle, meter: Meter) -> None:
        self.manifest = bundle.manifest
        self.lexicon = bundle.lexicon
        self._bundle = bundle
        self._meter = meter

    def run(self, network: str, inputs: Inputs) -> Mapping[str, np.ndarray]:
        start = perf_counter()
        outputs = self._bundle.run(network, inputs)
        self._meter.note(f"network {network}", perf_counter() - start)
        if network == "encoder":
            self._meter.note("encoder_passes", 1)
            self._meter.note("batch_tokens", len(outputs["states"]))
        return outputs


class MeteredPipeline(Pipeline):
    """A pipeline whose steps are timed."""

    def __init__(self, bundle: Bundle, meter: Meter, *, longest: int, budget: int) -> None:
        super().__init__(MeteredModel(bundle, meter), longest=longest, budget=budget)
        self._meter = meter

    def pack(self, sections: Iterable[Section], options: Options) -> Iterator[Batch]:
        return self._meter.timed("tokenize", super().pack(sections, options))

    def encode(self, batch: Batch, options: Options) -> Encoded:
        start = perf_counter()
        encoded = super().encode(batch, options)
        self._meter.note("read", perf_counter() - start)
        return encoded

    def annotate(self, batch: SentenceBatch, options: Options) -> Steps[list[Portion]]:
        return self._meter.timed("annotate", super().annotate(batch, options))
