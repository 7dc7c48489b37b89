"""Plots the model card's accuracy against speed, for polytag and spaCy's three models."""

import re
from collections import deque
from pathlib import Path
from statistics import median
from time import perf_counter

import click
import spacy
import torch
from matplotlib.figure import Figure

from benchmarks.texts import Texts, count_words, text_folder
from polytag import Tagger

_DOCS = Path(__file__).parents[1] / "docs"
_SENTENCES = {"polytag": 1000, "spaCy sm": 400, "spaCy lg": 400, "spaCy trf": 64}  # in each run
_SCORES = ("XPOS", "NER F1")


@click.command()
@text_folder
def main(folder: Path) -> None:
    torch.set_num_threads(1)
    texts = Texts(folder)
    speeds = {system: _speed(system, texts) for system in _SENTENCES}
    card = (_DOCS / "model-card.md").read_text(encoding="utf-8")
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, score in zip(figure.subplots(1, len(_SCORES)), _SCORES, strict=True):
        [row] = re.findall(rf"^\| {score} \|(.*)\|$", card, re.MULTILINE)
        for (system, speed), cell in zip(speeds.items(), row.split("|"), strict=True):
            axes.scatter(speed, float(cell), c="#2563eb" if system == "polytag" else "0.45")
            axes.annotate(system, (speed, float(cell)), (7, -3), textcoords="offset points")
        axes.set(xscale="log", xlabel="Words a second, one thread", title=f"{score}, EWT test")
        axes.margins(0.22, 0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(_DOCS / "images" / "trade-off.png", dpi=110)
    click.echo("\n".join(f"{system}: {speed:,.0f} words/s" for system, speed in speeds.items()))


def _speed(system: str, texts: Texts) -> float:
    """The median of three runs of the whole pipeline, in the library and on new text."""
    size = system.removeprefix("spaCy ")
    nlp = None if system == "polytag" else spacy.load(f"en_core_web_{size}")
    tagger, rates = Tagger(), []
    for _ in range(3):
        sentences = sorted(texts.sentences(_SENTENCES[system]), key=len)  # the transformer pads
        start = perf_counter()
        deque(nlp.pipe(sentences, batch_size=32) if nlp else tagger.pipe(sentences), 0)
        rates.append(count_words(sentences) / (perf_counter() - start))
    return median(rates)


if __name__ == "__main__":
    main()
