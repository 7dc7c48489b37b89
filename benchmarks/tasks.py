"""What `parse` and `triples` add to the time of a batch in the library, with its JSON."""

from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import click
import msgspec

from benchmarks.texts import Texts, text_folder
from polytag import Tagger
from polytag.options import DEFAULT_TASKS

# Each set of tasks is compared with the one before it.
_TASKS = {
    "the four default tasks": DEFAULT_TASKS,
    "parse": (*DEFAULT_TASKS, "parse"),
    "triples": (*DEFAULT_TASKS, "parse", "triples"),
}


@click.command()
@text_folder
@click.option("--turns", "n_turns", type=click.IntRange(min=2), default=30)
@click.option("--sentences", "n_sentences", default=200, help="In each turn.")
def main(folder: Path, n_turns: int, n_sentences: int) -> None:
    """Print a Markdown table. The turns are short, so that a busy host slows all cases alike."""
    texts = Texts(folder)
    taggers = {name: Tagger() for name in _TASKS}  # each with its own caches
    seconds: dict[str, list[float]] = {name: [] for name in _TASKS}
    for turn in range(n_turns):
        sentences = texts.sentences(n_sentences)
        for name in list(_TASKS)[:: -1 if turn % 2 else 1]:
            start = perf_counter()
            for document in taggers[name].pipe(sentences, tasks=_TASKS[name]):
                msgspec.json.encode(document)
            seconds[name].append(perf_counter() - start)
    click.echo("| Task | Adds | To | Middle half of the turns |\n|---|---|---|---|")
    for (earlier, before), (name, after) in pairwise(seconds.items()):
        shares = [b / a - 1 for a, b in zip(before, after, strict=True)]
        low, _, high = quantiles(shares)
        click.echo(f"| {name} | {median(shares):.0%} | {earlier} | {low:.0%} to {high:.0%} |")


if __name__ == "__main__":
    main()
