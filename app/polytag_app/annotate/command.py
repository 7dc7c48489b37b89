"""Joins the reader, the pipeline and a format."""

import gc
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, groupby, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import click
from msgspec.structs import replace

from polytag import InputError
from polytag.bundle.loader import SHIPPED, Bundle
from polytag.inputs.kinds import Kind, markup_of
from polytag.inputs.reader import STANDARD_INPUT, InputReader, list_files
from polytag.inputs.records import Record
from polytag.options import Markup
from polytag.pipeline.parallel import Rendered, render_in_parallel
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source
from polytag_app.annotate.outputs import choice
from polytag_app.annotate.outputs.base import Piece
from polytag_app.annotate.outputs.destination import Destination
from polytag_app.annotate.outputs.json_lines import RESULT_FIELD


def annotate_files(
    paths: Sequence[str],
    tasks: Sequence[str] | None,
    n_workers: int,
    *,
    kind: Kind | None,
    text_field: str | None,
    encoding: str | None,
    shape: str | None,
    rows: str | None,
    output: Path | None,
    markup: Markup | None,
    model: Path | None,
    **reading: Any,
) -> int:
    """Write the annotations, and return the number of bad lines and files."""
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # to clean up
    if STANDARD_INPUT in paths and sys.stdin is None:
        raise InputError("Standard input is closed; name a file to read.")
    destination = Destination(output)
    if not (files := list(list_files(paths))):
        raise InputError(f"There are no files in {', '.join(paths)}.")
    destination.refuse_inputs(files)
    shape = choice.choose_name(shape, rows, destination)
    pipeline = Pipeline(Bundle(model or SHIPPED))
    gc.freeze()
    rows = choice.choose_rows(rows, tasks, pipeline)
    options = pipeline.options(choice.choose_tasks(shape, rows, tasks, pipeline), **reading)
    render, write = choice.make_format(shape, rows, pipeline, options, destination, len(files))

    def annotate(reader: InputReader, out: BinaryIO) -> Generator[Piece]:
        for chosen, alike in groupby(files, lambda path: markup or markup_of(path)):
            own = replace(options, markup=chosen)
            run = partial(
                render_in_parallel, pipeline, options=own, render=render, n_workers=n_workers
            )
            records = reader.records(alike)
            for first in filter(None, records):  # each burst of input is answered at once
                yield from _pieces(filter(None, chain([first], takewhile(bool, records))), run)
                out.flush()

    with _progress(files, destination) as (on_read, on_fault), destination.open() as out:
        reader = InputReader(
            kind=kind,
            text_field=text_field,
            encoding=encoding,
            reserved=RESULT_FIELD if shape == "jsonl" else None,
            on_read=on_read,
            on_fault=on_fault,
        )
        with closing(annotate(reader, out)) as pieces:
            write(pieces, out)
        if output and destination.is_file:
            if reader.n_faults and not reader.n_records:
                raise InputError(f"Nothing could be read, so {output} was not written.")
            if reader.n_cut_short:
                destination.path = output.with_name(f"partial-{output.name}")
                destination.refuse_inputs(files)
                on_fault(f"An input broke off, so the results are in {destination.path}.")
    return reader.n_faults


def _pieces(
    records: Iterable[Record], run: Callable[[Iterable[Source]], Iterator[Rendered[Any]]]
) -> Iterator[Piece]:
    """Put each rendered portion beside the record that it came from."""
    waiting: deque[Record] = deque()

    def source(record: Record) -> Source:
        waiting.append(record)
        return Source(record.blocks)

    n_before, is_first = 0, True
    for value, n_sentences, is_last in run(map(source, records)):
        yield Piece(
            value, waiting.popleft() if is_last else waiting[0], n_before, is_first, is_last
        )
        n_before, is_first = 0 if is_last else n_before + n_sentences, is_last


@contextmanager
def _progress(
    files: Sequence[str], destination: Destination
) -> Iterator[tuple[Callable[[int], object], Callable[[str], object]]]:
    """A bar on a terminal, unless the results are going there too."""
    if not (sys.stderr and sys.stderr.isatty()) or destination.is_terminal:
        yield (lambda n_bytes: None), partial(click.echo, err=True)
        return
    from tqdm import tqdm

    sizes = (path.stat().st_size for path in map(Path, files) if path.is_file())
    total = None if STANDARD_INPUT in files else sum(sizes)
    with tqdm(total=total, unit="B", unit_scale=True, delay=0.5) as bar:
        yield bar.update, partial(tqdm.write, file=sys.stderr)
