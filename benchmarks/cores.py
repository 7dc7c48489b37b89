"""Two cores against one, through every interface, and the part of the work that cannot spread.

Each run is confined to its cores, and so is its load generator. Linux only.
"""

import os
import re
import subprocess
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import NamedTemporaryFile
from time import perf_counter
from typing import NamedTuple

import click
import psutil

from benchmarks.load import post, run_load
from benchmarks.service import POLYTAG, Service
from benchmarks.texts import Texts, count_words, text_folder
from benchmarks.wrk import run_wrk
from polytag import Tagger

_PROJECTED = 16  # cores


class Run(NamedTuple):
    rate: float
    serial: float | None = None  # the share of the CPU time that one process alone must spend


@click.command()
@text_folder
@click.option("--repeats", default=3)
@click.option("--seconds", default=5, help="Of each run of wrk.")
@click.option("--only", default="", help="Run only the cases whose names match this pattern.")
def main(folder: Path, repeats: int, seconds: int, only: str) -> None:
    texts, cores = Texts(folder), sorted(os.sched_getaffinity(0))
    sentences, document = texts.sentences(20_000), texts.document(1_000_000)
    pages = [" ".join(sentences[start : start + 40]) for start in range(0, len(sentences), 40)]
    cases: dict[str, Callable[[int], Run]] = {
        "Pages of 40 sentences, requests/s": partial(_requests, pages, 4, seconds),
        "One sentence, requests/s": partial(_requests, sentences, 32, seconds),
        "A million characters, words/s": partial(_one_request, document),
        "The same in one paragraph, words/s": partial(_one_request, " ".join(document.split())),
        "Command, with its start, words/s": partial(_command, sentences),
        "`pipe`, with its workers' start, words/s": partial(_pipe, sentences),
    }
    click.echo(f"| Case | One core | Two | Ratio | Range | Serial | {_PROJECTED} cores |")
    click.echo("|---" * 7 + "|")
    for name, measure in cases.items():
        if not re.search(only, name):
            continue
        runs: dict[int, list[Run]] = {1: [], 2: []}
        for repeat in range(repeats):
            for n_cores in (2, 1) if repeat % 2 else (1, 2):
                os.sched_setaffinity(0, cores[:n_cores])
                runs[n_cores].append(measure(n_cores))
        ratios = [two.rate / one.rate for one, two in zip(*runs.values(), strict=True)]
        cells = [f"{median(run.rate for run in each):,.0f}" for each in runs.values()]
        cells += f"{median(ratios):.2f}", f"{min(ratios):.2f}-{max(ratios):.2f}"
        if serial := median(run.serial or 0 for run in runs[2]):
            # The serial part runs beside the workers, so it is a ceiling and not a delay.
            cells += f"{serial:.1%}", f"{min(_PROJECTED * median(ratios) / 2, 1 / serial):.0f}x"
        click.echo(f"| {name} | {' | '.join(cells)} |{'' if serial else ' | |'}")


def _requests(texts: list[str], clients_for_core: int, seconds: int, n_cores: int) -> Run:
    with Service("--threads", n_cores) as service:
        load = partial(run_wrk, service.port, texts, clients_for_core * n_cores)
        load(1)
        outcome, serial = _with_serial_share(service, lambda: load(seconds))
    if outcome.n_refused or outcome.n_lost:
        raise click.ClickException(f"Some requests were not served: {outcome}")
    return Run(outcome.rate, serial)


def _one_request(text: str, n_cores: int) -> Run:
    with Service("--threads", n_cores) as service:
        load = partial(run_load, service.port, [post(text=text)])
        (seconds, [reply]), serial = _with_serial_share(service, load)
    if reply.status != 200:
        raise click.ClickException(f"The request got {reply.status}.")
    return Run(count_words([text]) / seconds, serial)


def _with_serial_share[Result](
    service: Service, load: Callable[[], Result]
) -> tuple[Result, float]:
    """The server process's share of the CPU time that the whole service spends on some load."""

    def spent() -> tuple[float, float]:
        own = sum(psutil.Process(service.process.pid).cpu_times()[:2])
        return own, service.metric("process_cpu_seconds_total")

    before, result, after = spent(), load(), spent()
    return result, (after[0] - before[0]) / (after[1] - before[1])


def _command(lines: list[str], n_cores: int) -> Run:
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(" ".join(line.split()) + "\n" for line in lines)
        file.flush()
        command = [*POLYTAG, "annotate", "--input", "lines", "--threads", str(n_cores), file.name]
        start = perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return Run(count_words(lines) / (perf_counter() - start))


def _pipe(texts: list[str], n_cores: int) -> Run:
    tagger, start = Tagger(threads=n_cores), perf_counter()
    deque(tagger.pipe(texts), 0)
    return Run(count_words(texts) / (perf_counter() - start))


if __name__ == "__main__":
    main()
