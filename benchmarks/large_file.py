"""`polytag annotate` on a large JSON Lines file: its peak memory."""

import json
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

import click

from benchmarks.service import POLYTAG, memory
from benchmarks.texts import Texts, text_folder


@click.command()
@text_folder
@click.option("--megabytes", default=100)
def main(folder: Path, megabytes: int) -> None:
    texts, n_lines = Texts(folder), 0
    with NamedTemporaryFile(suffix=".jsonl") as file:
        while file.tell() < megabytes * 10**6:
            n_lines += 1
            file.write(json.dumps({"id": n_lines, "text": texts.paragraphs(1)[0]}).encode() + b"\n")
        file.flush()
        peak, n_results = 0.0, 0
        with subprocess.Popen([*POLYTAG, "annotate", file.name], stdout=subprocess.PIPE) as child:
            for n_results, _ in enumerate(child.stdout or (), 1):
                if n_results % 100 == 0 and n_results < n_lines - 500:  # so that it is still alive
                    peak = memory(child.pid, "VmHWM")
    click.echo(f"{n_results:,} of {n_lines:,} lines, in {peak:.0f} MiB at most")


if __name__ == "__main__":
    main()
