"""Where each microsecond of a batch goes, against the most that this processor can multiply."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from timeit import repeat

import click
import msgspec
import numpy as np
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.texts import Texts, count_words, text_folder
from polytag.bundle.loader import SHIPPED, Bundle, session_options
from polytag.bundle.manifest import Model
from polytag.indexes import Inputs
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import cut_sections, make_source
from polytag.tasks.base import finish
from polytag.tasks.parse.scoring import RELATION_HEAD
from polytag.tasks.roles.scoring import ARGUMENT_HEAD
from polytag_training.export.bundles import load_network
from polytag_training.export.graph import Graph
from polytag_training.export.quantise import span_scale
from polytag_training.network.live import LiveModel

_PARTS = {
    "encoder": "Encoder",
    "parse": "Parser",
    RELATION_HEAD: "Parser",
    "srl": "Role heads",
    ARGUMENT_HEAD: "Role heads",
}
_OTHER_HEADS = "The other heads"


class Meter:
    """Adds up a reading, such as the time, by part. An inner part is not counted in its outer."""

    def __init__(self, read: Callable[[], float]) -> None:
        self.totals: dict[str, float] = defaultdict(float)
        self._read = read

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        start = self._read() - sum(self.totals.values())
        yield
        self.totals[name] += self._read() - sum(self.totals.values()) - start


class _MeteredModel:
    def __init__(self, model: Model, meter: Meter) -> None:
        self.manifest, self.lexicon = model.manifest, model.lexicon
        self._model, self._meter = model, meter

    def run(self, network: str, inputs: Inputs) -> Mapping[str, np.ndarray]:
        with self._meter.part(_PARTS.get(network, _OTHER_HEADS)):
            return self._model.run(network, inputs)


@click.command()
@text_folder
def main(folder: Path) -> None:
    sentences, bundle = Texts(folder).sentences(4000), Bundle(SHIPPED)
    n_words, peak = count_words(sentences), _peak_rate()
    seconds = _measure(bundle, sentences, perf_counter)
    with FlopCounterMode(display=False) as counter:
        network = LiveModel(load_network(bundle))
        products = _measure(network, sentences, lambda: counter.get_total_flops() / 2)
    click.echo(f"int8 peak: {peak / 1e9:.0f} G multiply-adds a second\n")
    click.echo("| Part | Microseconds a word | Multiply-adds a word | Share of peak |")
    click.echo("|---" * 4 + "|")
    for totals in seconds, products:
        totals["All"] = sum(totals.values())
    for part, took in seconds.items():
        work = f"{products[part] / n_words:,.0f} | {products[part] / took / peak:.0%}"
        click.echo(f"| {part} | {1e6 * took / n_words:.1f} | {work if products[part] else '|'} |")


def _measure(model: Model, texts: list[str], read: Callable[[], float]) -> dict[str, float]:
    meter = Meter(read)
    pipeline = Pipeline(_MeteredModel(model, meter))
    with meter.part("Tokens and features"):
        options = pipeline.options()
        batches = pipeline.pack(
            cut_sections((make_source(text, options) for text in texts), options), options
        )
        for batch in pipeline.split((pipeline.encode(each, options) for each in batches), options):
            with meter.part("Decoding, lemmas and result objects"):
                portions = finish(pipeline.annotate(batch, options))
            with meter.part("JSON"):
                msgspec.json.encode(portions)
    return meter.totals


def _peak_rate(size: int = 512) -> float:
    """Multiply-adds a second in one square int8 product, which fits in the cache."""
    from onnxruntime import InferenceSession  # after polytag, which turns its telemetry off

    square = np.random.default_rng(0).random((size, size), np.float32)
    graph, scale = Graph(), span_scale(0, 1)
    stored, _ = graph.quantise(graph.input("rows", square, scale), scale)
    graph.output("product", graph.dense("", stored, scale, square, square[0], square), square)
    session = InferenceSession(graph.serialise(), session_options())
    inputs = {"rows": scale.quantise(square)}
    return size**3 / min(repeat(lambda: session.run(None, inputs), number=1, repeat=300))


if __name__ == "__main__":
    main()
