"""Reads what labelling tools export as JSON: doccano, Prodigy and Label Studio."""

from collections.abc import Iterable
from typing import Any

import msgspec

from polytag import InputError
from polytag.inputs.json_files import parse_json
from polytag.inputs.records import find_field
from polytag_training.custom.annotated import Annotated
from polytag_training.custom.formats.offsets import Marked, MarkedText, add_texts
from polytag_training.custom.formats.tokens import add_tagged, token_key

_SPAN_FIELDS = ("spans", "entities", "label", "labels", "annotations")


def read_exports(file: Annotated, items: Iterable[tuple[str, str]]) -> None:
    texts = []
    for place, item in items:
        try:
            record = parse_json(item)
            if isinstance(record, list) and len(record) == 2 and isinstance(record[1], dict):
                record = record[1] | {"text": record[0]}  # as spaCy's tutorials have it
            if not isinstance(record, dict):
                raise InputError("this is not a JSON object; write one for each example")
            if (key := token_key(record)) and not _has_offsets(record):
                add_tagged(file, place, record, key)
            elif text := _marked_text(file, place, record):
                texts.append(text)
        except InputError as error:
            raise file.error(place, str(error)) from None
        except KeyError, TypeError, AttributeError:
            raise file.error(place, "this is not in a shape that a labelling tool saves") from None
    if texts:
        add_texts(file, texts)


def _has_offsets(record: dict[str, Any]) -> bool:
    spans = [span for name in _SPAN_FIELDS for span in record.get(name) or ()]
    are_tagged = any("tags" in name for name in record)
    return "text" in record and not are_tagged and all(isinstance(s, list | dict) for s in spans)


def _marked_text(file: Annotated, place: str, record: dict[str, Any]) -> MarkedText | None:
    """None for an example that nobody has labelled or accepted."""
    if isinstance(record.get("data"), dict):
        file.form, spans = "Label Studio", _label_studio_spans(file, place, record)
        strings = [value for value in record["data"].values() if isinstance(value, str)]
        text = record["data"].get("text") or max(strings, key=len, default=None)
    else:
        is_prodigy = "answer" in record or "spans" in record
        file.form = "Prodigy" if is_prodigy else file.form or "doccano"
        if record.get("answer", "accept") != "accept":
            file.note(place, "an example that was rejected or ignored was passed over")
            return None
        lists = [record[name] for name in _SPAN_FIELDS if isinstance(record.get(name), list)]
        spans = next(filter(None, lists), [] if lists or is_prodigy else None)
        text = record.get(find_field(record, "text") or "data")
    if not isinstance(text, str):
        raise InputError('there is no "text" with spans, and no "tokens" with tags')
    if spans is None:
        file.note(place, "an example with no annotation was passed over")
        return None
    if not spans:
        file.note(place, "a text with no spans teaches that it has none")
    return MarkedText(place, text, [each for span in spans for each in _marked(span)])


def _label_studio_spans(file: Annotated, place: str, task: dict[str, Any]) -> list[Any] | None:
    given = task.get("annotations") or task.get("completions") or ()
    if not (done := [each for each in given if not each.get("was_cancelled")]):
        return None
    if len(done) > 1:
        file.note(place, "of several annotations, the ground truth or else the last was taken")
    chosen = next((each for each in done if each.get("ground_truth")), done[-1])
    return [each["value"] for each in chosen["result"] if "labels" in each.get("value", ())]


def _marked(span: Any) -> list[Marked]:
    """Label Studio allows one span several labels."""
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    if not isinstance(span, dict):
        raise InputError("a label has no start and end; labels of whole texts are not read")
    offsets = [span.get(name, span.get(f"{name}_offset")) for name in ("start", "end")]
    try:
        start, end = msgspec.convert(offsets, tuple[int, int], strict=False)
    except msgspec.ValidationError:
        raise InputError("a span needs a start and an end that are whole numbers") from None
    labels = span.get("labels") or [span.get("label")]
    if not all(isinstance(label, str) and label.strip() for label in labels):
        raise InputError("a span's label is missing, or is not a name")
    return [Marked(start, end, label.strip(), span.get("text")) for label in labels]
