"""Whether results are the same on processors without VNNI, as QEMU emulates them."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.service import POLYTAG
from benchmarks.texts import Texts, text_folder


def labels_on(processor: str | None, sentences: Sequence[str]) -> list[object]:
    """Each sentence's result without its scores, natively or on an emulated processor."""
    emulator = ["qemu-x86_64", "-cpu", processor] if processor else []
    command = [*emulator, *POLYTAG, "annotate", "--input", "lines", "--threads", "1"]
    done = subprocess.run(
        command, input="\n".join(sentences).encode(), capture_output=True, check=True
    )
    return [
        json.loads(line, object_hook=lambda fields: fields | {"score": None})
        for line in done.stdout.splitlines()
    ]


@click.command()
@text_folder
@click.option("--sentences", "n_sentences", default=300)
def main(folder: Path, n_sentences: int) -> None:
    sentences = Texts(folder).sentences(n_sentences)
    native = labels_on(None, sentences)
    click.echo(f"This processor has VNNI: {'vnni' in Path('/proc/cpuinfo').read_text()}")
    for processor in ("Haswell", "Nehalem"):
        n_same = sum(a == b for a, b in zip(native, labels_on(processor, sentences), strict=True))
        click.echo(f"{processor}: the same labels in {n_same} of {len(sentences)} sentences")


if __name__ == "__main__":
    main()
