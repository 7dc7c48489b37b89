"""Times polytag and spaCy's small model in turn on the same text, through every interface."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks import systems
from benchmarks.load import post, run_load
from benchmarks.service import Service
from benchmarks.systems import SYSTEMS, Library
from benchmarks.texts import Texts, count_words, text_folder
from polytag.options import DEFAULT_TASKS

_NO_ROLES = ["pos", "chunk", "ner"]

Calls = list[list[str]]  # the texts of each request or call
# Given a system and calls, the seconds that they took in all, and that each took.
Timer = Callable[[str, Calls], tuple[float, list[float]]]


class Case(NamedTuple):
    name: str
    timer: Timer
    make_calls: Callable[[], Calls]
    is_latency: bool = False
    is_warm: bool = False


@click.command()
@text_folder
@click.option("--repeats", default=5, help="Runs of each case, each on new text.")
@click.option("--only", default="", help="Run only the cases whose names match this pattern.")
def main(folder: Path, repeats: int, only: str) -> None:
    """Print a Markdown table of speeds, from the held-out documents in FOLDER."""
    texts = Texts(folder)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        envs = {"polytag": {}, "spacy": systems.tune_spacy(texts.sentences(400), scratch)}
        click.echo(f"spaCy's best settings: {envs['spacy']}\n")
        servers = {s: stack.enter_context(systems.server(s, envs[s])) for s in SYSTEMS}
        libraries = {s: stack.enter_context(systems.library(s, envs[s])) for s in SYSTEMS}

        def command(
            system: str, calls: Calls, options: tuple[str, ...] = ()
        ) -> tuple[float, list[float]]:
            path = scratch / "lines.txt"
            path.write_text("".join(f"{text}\n" for text in calls[0]), encoding="utf-8")
            return (seconds := systems.time_command(system, envs[system], path, options)), [seconds]

        click.echo("| Case | polytag | spaCy | Times faster | Range |\n|---|---|---|---|---|")
        for case in _cases(texts, partial(_http, servers), partial(_call, libraries), command):
            if re.search(only, case.name):
                click.echo(_measure(case, repeats))


def _cases(
    texts: Texts,
    http: Callable[..., tuple[float, list[float]]],
    call: Callable[..., tuple[float, list[float]]],
    command: Callable[..., tuple[float, list[float]]],
) -> Iterator[Case]:
    def singly(make: Callable[[int], list[str]], count: int) -> Callable[[], Calls]:
        return lambda: [[text] for text in make(count)]

    def batch(count: int = 1000) -> Calls:
        return [texts.sentences(count)]

    def million() -> Calls:
        return [[texts.document(1_000_000)]]

    def marked_up(shape: str) -> Calls:
        words = (each.partition(" ") for each in texts.paragraphs(400))
        return [["\n\n".join(f"{shape.format(first)} {rest}" for first, _, rest in words)]]

    sentences, paragraphs = singly(texts.sentences, 400), singly(texts.paragraphs, 200)
    yield Case("HTTP, 1,000 sentences", http, batch)
    yield Case("HTTP, 1,000 sentences, seen before", http, batch, is_warm=True)
    yield Case("HTTP, 1,000 sentences, without roles", partial(http, tasks=_NO_ROLES), batch)
    for task in "parse", "triples":
        more = [*DEFAULT_TASKS, task]
        yield Case(f"HTTP, 1,000 sentences, with {task}", partial(http, tasks=more), batch)
    for markup, shape in ("markdown", "**{}**"), ("html", "<b>{}</b>"):
        timer = partial(http, markup=markup)
        yield Case(f"HTTP, 400 paragraphs as {markup}", timer, partial(marked_up, shape))
    yield Case("HTTP, one sentence, median", http, sentences, is_latency=True)
    for name, make in ("one sentence", sentences), ("one paragraph", paragraphs):
        for n in (1, 64):
            yield Case(f"HTTP, {name}, {n} at once", partial(http, n_connections=n), make)
    yield Case("HTTP, a million characters", http, million)
    yield Case("Library, one sentence, median", call, sentences, is_latency=True)
    yield Case("Library, one paragraph", call, paragraphs)
    yield Case("Library, 1,000 sentences", call, batch)
    with_triples = partial(call, tasks=[*DEFAULT_TASKS, "triples"])
    yield Case("Library, one sentence, with triples", with_triples, sentences, is_latency=True)
    yield Case("Library, 1,000 sentences, with triples", with_triples, batch)
    yield Case("Library, a million characters", call, million)
    yield Case("Command, start to first answer", command, partial(batch, 1), is_latency=True)
    yield Case("Command, 10,000 sentences, with its start", command, partial(batch, 10_000))
    to_table = partial(command, options=("--format", "csv", "--rows", "triples"))
    yield Case("Command, the same to a table of triples", to_table, partial(batch, 10_000))


def _http(
    servers: Mapping[str, Service],
    system: str,
    calls: Calls,
    n_connections: int = 1,
    **fields: object,
) -> tuple[float, list[float]]:
    requests = [post(texts=texts, **fields) for texts in calls]
    seconds, replies = run_load(servers[system].port, requests, n_connections)
    if statuses := {reply.status for reply in replies} - {200}:
        raise click.ClickException(f"{system} answered {statuses}.")
    return seconds, [reply.seconds for reply in replies]


def _call(
    libraries: Mapping[str, Library], system: str, calls: Calls, **options: object
) -> tuple[float, list[float]]:
    seconds = libraries[system](calls, **(options if system == "polytag" else {}))
    return sum(seconds), seconds


def _measure(case: Case, repeats: int) -> str:
    figures: dict[str, list[float]] = {system: [] for system in SYSTEMS}
    for repeat in range(repeats):
        calls = case.make_calls()
        for system in SYSTEMS[:: -1 if repeat % 2 else 1]:
            if case.is_warm:
                case.timer(system, calls)
            total, each = case.timer(system, calls)
            words = sum(map(count_words, calls))
            figures[system].append(1000 * median(each) if case.is_latency else words / total)
    ratios = [b / a if case.is_latency else a / b for a, b in zip(*figures.values(), strict=True)]
    shape = "{:,.2f} ms" if case.is_latency else "{:,.0f} words/s"
    cells = [shape.format(median(values)) for values in figures.values()]
    spread = f"{min(ratios):.1f}-{max(ratios):.1f}"
    return f"| {case.name} | {' | '.join(cells)} | {median(ratios):.1f} | {spread} |"


if __name__ == "__main__":
    main()
