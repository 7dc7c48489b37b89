"""Chooses the output's format, and the tasks that it needs, from what the user asked for."""

from collections.abc import Sequence
from functools import partial

from polytag import InputError
from polytag.inputs.kinds import extension
from polytag.options import DEFAULT_TASKS, Options
from polytag.output.conllu import CONLLU_TASKS
from polytag.output.rows import TASK_OF_KIND, Columns
from polytag.pipeline.run import Pipeline
from polytag_app.annotate.outputs import conll, json_lines, tables
from polytag_app.annotate.outputs.base import Format
from polytag_app.annotate.outputs.destination import Destination
from polytag_app.annotate.outputs.fields import survey

_TABLES = {"csv": tables.csv_format, "parquet": tables.parquet_format}
_BY_EXTENSION = {".ndjson": "jsonl"} | {f".{x}": x for x in ("jsonl", "conll", "conllu", *_TABLES)}
_NOT_WRITTEN = (".tsv", ".xlsx", ".xls")


def choose_name(name: str | None, rows: str | None, destination: Destination) -> str:
    """The name of the format."""
    suffix = extension(str(destination.path or ""))
    if not name and suffix in _NOT_WRITTEN:
        raise InputError(f"polytag does not write {suffix} files; spreadsheets open its .csv ones.")
    usual = "csv" if rows else "table" if destination.is_terminal else "jsonl"
    name = name or _BY_EXTENSION.get(suffix, usual)
    if rows and name not in _TABLES:
        raise InputError(f"--rows is for --format csv or parquet, and this output is {name}.")
    if name == "parquet" and destination.is_terminal:
        raise InputError("Parquet is not for a terminal; name a file with -o.")
    return name


def choose_rows(rows: str | None, tasks: Sequence[str] | None, pipeline: Pipeline) -> str:
    """By default, the rows of the one task that was named, or else tokens."""
    kinds = {task: kind for kind, task in TASK_OF_KIND.items()}
    for name, decoder in pipeline.decoders.items():
        if decoder.task.kind == "spans" and not decoder.task.fills:
            kinds[name] = name
    if rows and rows not in kinds.values():
        raise InputError(f"--rows must be one of {', '.join(kinds.values())}.")
    return rows or (kinds.get(tasks[0], "tokens") if tasks and len(tasks) == 1 else "tokens")


def choose_tasks(
    name: str, rows: str, tasks: Sequence[str] | None, pipeline: Pipeline
) -> Sequence[str] | None:
    """Those that were named, and those that the format cannot do without."""
    if name in _TABLES:
        return [*(tasks or ()), TASK_OF_KIND.get(rows, rows)]
    if name == "conllu":
        return [*(tasks or {"ner"}.intersection(pipeline.tasks)), *CONLLU_TASKS]
    if name == "allennlp" and "srl" not in (tasks or DEFAULT_TASKS):
        raise InputError("--format allennlp holds semantic roles, so --tasks must include srl.")
    return ["srl"] if name == "allennlp" else tasks


def make_format(
    name: str,
    rows: str,
    pipeline: Pipeline,
    options: Options,
    destination: Destination,
    n_files: int,
) -> Format:
    names_files = n_files > 1
    match name:
        case "jsonl":
            return json_lines.jsonl_format()
        case "allennlp":
            is_split = options.split != "none"
            return json_lines.allennlp_format(is_split=is_split, names_files=names_files)
        case "conll":
            return conll.conll_format(names_files=names_files)
        case "conllu":
            return conll.conllu_format()
        case "table":
            from polytag_app.annotate.outputs.terminal import table_format

            return table_format(is_shown=not destination.path, names_files=names_files)
    tasks = (pipeline.decoders[each].task for each in sorted(options.tasks))
    layers = [x for task in tasks if task.kind == "tags" and not task.fills for x in task.layers]
    fields = partial(survey, is_one_file=n_files == 1, scratch=destination.folder)
    return _TABLES[name](Columns(rows, tuple(layers)), fields)
