"""A new head on one CrossNER domain, against a spaCy model trained from scratch on it."""

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import click
import spacy
from spacy.tokens import Doc, DocBin

from benchmarks.load import post, run_load
from benchmarks.service import Service
from polytag import Tagger
from polytag.options import DEFAULT_TASKS
from polytag_training.custom.files import read_annotated
from polytag_training.data.examples import Sentence, sentences_of, spans_of
from polytag_training.scoring.metrics import Key, Tally


@click.command()
@click.argument("domain", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(domain: Path) -> None:
    """DOMAIN is a folder such as CrossNER/ner_data/music. Both systems may watch its dev file."""
    data = {
        s: list(sentences_of(read_annotated(domain / f"{s}.txt").passages()))
        for s in ("train", "dev", "test")
    }
    words = [sentence.words for sentence in data["test"]]
    with TemporaryDirectory() as folder:
        bundle = Path(folder) / "bundle"
        files = domain / "train.txt", "--dev", domain / "dev.txt"
        seconds = _run("polytag_training", "add-task", *files, "--name", "own", "--out", bundle)
        sentences = Tagger(bundle).annotate(tokens=words, tasks=["own"]).sentences
        layers = ((sentence.custom or {})["own"] for sentence in sentences)
        found: list[list[Key]] = [
            [(s.token_start, s.token_end, s.label) for s in each] for each in layers
        ]
        click.echo(f"polytag: F1 {_f1(data['test'], found):.1f}, trained in {seconds:.0f} s")
        click.echo(f"The new task adds {_added_time(bundle, words):.1%} to a request")

        seconds = _train_spacy(Path(folder), data)
        nlp = spacy.load(Path(folder) / "model-best")
        docs = nlp.pipe(Doc(nlp.vocab, each) for each in words)
        found = [[(span.start, span.end, span.label_) for span in doc.ents] for doc in docs]
        click.echo(f"spaCy: F1 {_f1(data['test'], found):.1f}, trained in {seconds:.0f} s")


def _run(module: str, *arguments: object) -> float:
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)], check=True, capture_output=True
    )
    return perf_counter() - start


def _train_spacy(folder: Path, data: dict[str, list[Sentence]]) -> float:
    vocabulary = spacy.blank("en").vocab
    for split in "train", "dev":
        docs = (Doc(vocabulary, each.words, ents=each.layers["2"]) for each in data[split])
        DocBin(docs=docs).to_disk(folder / f"{split}.spacy")
    _run("spacy", "init", "config", folder / "ner.cfg", "--pipeline", "ner")
    paths = (f"--paths.{split}={folder}/{split}.spacy" for split in ("train", "dev"))
    return _run("spacy", "train", folder / "ner.cfg", "--output", folder, *paths)


def _f1(gold: list[Sentence], found: list[list[Key]]) -> float:
    tally = Tally()
    for sentence, spans in zip(gold, found, strict=True):
        tally.add(set(spans_of(sentence.layers["2"])), dict.fromkeys(spans, 1.0))
    return tally.f1()


def _added_time(bundle: Path, words: list[list[str]]) -> float:
    """The median over pairs of requests, each of 50 sentences, with and without the task."""
    ratios = []
    with Service("--model", bundle, "--threads", 1) as service:
        for start in list(range(0, len(words) - 50, 50)) * 20:
            texts = list(map(" ".join, words[start : start + 50]))
            requests = [
                post(texts=texts, tasks=[*DEFAULT_TASKS, *own]) for own in ([], [], ["own"])
            ]
            _, without, with_it = run_load(service.port, requests)[1]
            ratios.append(with_it.seconds / without.seconds - 1)
    return median(ratios)


if __name__ == "__main__":
    main()
