"""Time and peak memory as one request grows, for prose and for awkward text."""

from pathlib import Path

import click

from benchmarks.load import post, run_load
from benchmarks.service import Service, memory
from benchmarks.texts import Texts, text_folder

_SIZES = (10_000, 100_000, 1_000_000)


@click.command()
@text_folder
def main(folder: Path) -> None:
    prose = Texts(folder).document(2 * _SIZES[-1])
    kinds = {
        "Prose": prose,
        "One paragraph": " ".join(prose.split()),
        "No spaces": "".join(prose.split()),
        "No punctuation": " ".join(word for word in prose.lower().split() if word.isalpha()),
        "One word": "z" * _SIZES[-1],
        "A token in every character": "a,b;" * _SIZES[-1],
        "A verb in every word": "eat run sleep sing " * _SIZES[-1],
    }
    click.echo(f"| Text | {' | '.join(f'{size:,}' for size in _SIZES)} |\n" + "|---" * 4 + "|")
    for name, text in kinds.items():
        cells = []
        with Service("--threads", 1) as service:
            for size in _SIZES:
                _, [reply] = run_load(service.port, [post(text=text[:size])])
                note = "" if reply.status == 200 else f" ({reply.status})"
                peak = memory(service.process.pid, "VmHWM")
                cells.append(f"{reply.seconds:.2f} s, {peak:.0f} MiB{note}")
        click.echo(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
