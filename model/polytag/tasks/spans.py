"""Heads that mark labelled spans with BIO tags: chunks, and users' own tasks."""

from polytag.bundle.manifest import Model
from polytag.indexes import group
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.results import Span
from polytag.tasks.base import Decoder, Found, Task
from polytag.tasks.bio import Spans, decode_spans, span_types
from polytag.tasks.calibration import CalibrationCurve
from polytag.tasks.tags import names_of


class SpanDecoder(Decoder):
    def __init__(self, name: str, task: Task, model: Model) -> None:
        super().__init__(name, task, model)
        head = model.manifest.heads[name]
        [self.layer] = task.layers
        self.types = span_types(head.labels[self.layer])
        self.calibrate = CalibrationCurve(head.calibration)

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Spans:
        return decode_spans(self.model.run(self.name, batch.inputs())[self.layer], batch.sentences)

    def results(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> dict[str, list[list[Span]]]:
        spans: Spans = found[self.name]
        labels, scores = names_of(spans.types, self.types), self.calibrate(spans.confidence)
        flat = list(
            map(Span, labels, *batch.locate(spans.starts, spans.ends), scores.tolist(), strict=True)
        )
        return {self.layer: group(flat, spans.starts, batch.sentences.ends)}
