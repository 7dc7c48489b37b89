"""`polytag annotate` on a large CSV: triples as Parquet, against the same work as JSON Lines."""

import csv
import json
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import click

from benchmarks.service import POLYTAG
from benchmarks.texts import Texts, text_folder


class Run(NamedTuple):
    seconds: float
    memory: list[float]  # MiB, twice a second


@click.command()
@text_folder
@click.option("--megabytes", default=100)
@click.option("--repeats", default=1, help="Runs of each, in turn. The fastest counts.")
def main(folder: Path, megabytes: int, repeats: int) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        _write_inputs(Texts(folder), scratch, megabytes)
        commands = {
            "JSON Lines": ("in.jsonl", "--tasks", "triples", "-o", "out.jsonl"),
            "CSV to Parquet": ("in.csv", "--rows", "triples", "-o", "out.parquet"),
        }
        rounds = [[_run(each, scratch) for each in commands.values()] for _ in range(repeats)]
    runs = [min(each) for each in zip(*rounds, strict=True)]
    for title, (seconds, memory) in zip(commands, runs, strict=True):
        peaks = (max(memory[: 1 + len(memory) * quarter // 4]) for quarter in range(1, 5))
        shown = ", ".join(f"{peak:.0f}" for peak in peaks)
        click.echo(f"{title}: {seconds:.1f} s; peak MiB by each quarter of the run: {shown}")
    click.echo(f"Parquet is made at {runs[0].seconds / runs[1].seconds:.0%} of the speed")


def _write_inputs(texts: Texts, folder: Path, megabytes: int) -> None:
    with (
        (folder / "in.csv").open("w", encoding="utf-8", newline="") as table,
        (folder / "in.jsonl").open("w", encoding="utf-8") as lines,
    ):
        writer, number = csv.writer(table), 0
        writer.writerow(["id", "text"])
        while table.tell() < megabytes * 10**6:
            number, [text] = number + 1, texts.paragraphs(1)
            writer.writerow([number, text])
            print(json.dumps({"id": number, "text": text}), file=lines)


def _run(arguments: tuple[str, ...], folder: Path) -> Run:
    start, memory = perf_counter(), []
    with subprocess.Popen([*POLYTAG, "annotate", *arguments], cwd=folder) as child:
        while child.returncode is None:
            memory.append(_memory(child.pid))
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.5)
    if child.returncode:
        raise click.ClickException("polytag annotate failed.")
    return Run(perf_counter() - start, memory)


def _memory(pid: int) -> float:
    """The proportional set size of a process and all under it, in MiB. Linux only."""
    try:
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        children = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError, IndexError:  # it has just ended
        return 0
    return int(own) / 1024 + sum(_memory(int(each)) for each in " ".join(children).split())


if __name__ == "__main__":
    main()
