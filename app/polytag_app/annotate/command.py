"""Joins the reader, the pipeline and a writer."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

import click

from polytag import InputError
from polytag.bundle import SHIPPED, Bundle
from polytag.parallel import finish_in_order
from polytag.pipeline import Pipeline
from polytag.sources import Offsets, Source, Split
from polytag_app.annotate import formats
from polytag_app.annotate.inputs import InputReader, Record


def annotate_files(
    paths: Sequence[str],
    tasks: Sequence[str] | None,
    n_threads: int,
    *,
    kind: str | None,
    text_field: str,
    shape: str | None,
    split: Split,
    offsets: Offsets,
    model: Path | None,
) -> int:
    """Write annotations to standard output, and return the number of bad lines."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a closed pipe ends the command quietly
    pipeline = Pipeline(Bundle(model or SHIPPED))
    gc.freeze()
    chosen = pipeline.choose_tasks(tasks)
    if shape == "allennlp" and "srl" not in chosen:
        raise InputError("--format allennlp holds semantic roles, so --tasks must include srl.")
    write = _writer(shape or ("table" if sys.stdout.isatty() else "jsonl"))
    openings: deque[str] = deque()

    def source(record: Record) -> Source:
        openings.append(record.opening)
        return Source(record.blocks, split=split, offsets=offsets)

    with _progress(paths) as (on_read, on_fault):
        reader = InputReader(kind, text_field, on_read, on_fault)
        records = reader.records(paths)
        for first in filter(None, records):
            burst = filter(None, chain([first], takewhile(bool, records)))
            for portion in finish_in_order(pipeline.slices(map(source, burst), chosen), n_threads):
                write(portion, openings.popleft() if portion.is_last else openings[0])
            sys.stdout.buffer.flush()
    return reader.n_faults


def _writer(shape: str) -> formats.Writer:
    if shape == "table":
        from polytag_app.annotate.table import table_writer

        return table_writer()
    writers = {
        "jsonl": formats.jsonl_writer,
        "conll": formats.conll_writer,
        "allennlp": formats.allennlp_writer,
    }
    return writers[shape](sys.stdout.buffer)


@contextmanager
def _progress(
    paths: Sequence[str],
) -> Iterator[tuple[Callable[[int], object], Callable[[str], object]]]:
    """A bar on a terminal, unless the results are going there too."""
    if not sys.stderr.isatty() or sys.stdout.isatty():
        yield (lambda n_bytes: None), partial(click.echo, err=True)
        return
    from tqdm import tqdm

    total = None if "-" in paths else sum(map(os.path.getsize, paths))
    with tqdm(total=total, unit="B", unit_scale=True, delay=0.5) as bar:
        yield bar.update, partial(tqdm.write, file=sys.stderr)
