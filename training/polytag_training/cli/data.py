"""The steps that make training data."""

from itertools import chain
from pathlib import Path

import click

from polytag_training.cli import options
from polytag_training.corpora.archives import GITHUB, Archives
from polytag_training.corpora.wordnet import WordNet
from polytag_training.data.examples import text_of
from polytag_training.data.prepare import READERS, prepare_corpora, prepare_lexicon
from polytag_training.data.sources import SourceWeights
from polytag_training.data.texts import documents
from polytag_training.data.vectors import count_tokens, reduced_vectors
from polytag_training.network.checkpoints import load_checkpoint
from polytag_training.network.devices import best_device
from polytag_training.teacher import entities, labelling
from polytag_training.train.recipe import RECIPES
from polytag_training.workspace import Workspace

_weights = click.option(
    "--weights",
    type=options.FILE,
    default=RECIPES / "sources.toml",
    show_default="the built-in weights",
    callback=lambda context, option, path: SourceWeights.read(path),
    help="How much to draw from each file of text.",
)


@click.command()
@click.argument("archives", type=options.NEW)
@click.option("--download", is_flag=True, help="Fetch missing archives into ARCHIVES.")
@click.option("--host", default=GITHUB, help="Where to download from.")
@click.option(
    "--source", "sources", multiple=True, type=click.Choice(list(READERS)), default=list(READERS)
)
@click.option("--text", type=options.FOLDER, help="Unlabelled text, to choose the commonest words.")
@click.option("--vectors", default="en_core_web_lg", help="The spaCy model with word vectors.")
@click.option("--words", "n_words", default=150_000, help="Rows of the word table.")
@click.option("--width", default=128, help="Columns of the word table.")
@options.wordnet
@options.work
def prepare(
    archives: Path,
    download: bool,
    host: str,
    sources: tuple[str, ...],
    text: Path | None,
    vectors: str,
    n_words: int,
    width: int,
    wordnet: Path,
    workspace: Workspace,
) -> None:
    """Turn the gold corpora in ARCHIVES into training files and tables."""
    dictionary = WordNet(wordnet)
    reader = Archives(archives, host if download else None)
    prepare_corpora(workspace, reader, sources)
    texts = chain(
        (text_of(passage)[0] for passage in workspace.corpus("ewt.train")),
        *(map(documents, sorted(text.rglob("*"))) if text else ()),
    )
    words, table = reduced_vectors(vectors, count_tokens(texts), n_words, width)
    frame_files = reader.read("propbank-frames-3.1", "frames/*.xml").values()
    prepare_lexicon(workspace, frame_files, words, table, dictionary)


@click.command()
@click.argument("text", type=options.FOLDER)
@click.option("--spacy-model", default="en_core_web_trf")
@click.option("--words", "n_words", default=120_000, help="How many words to label.")
@_weights
@options.work
def label_entities(
    text: Path, spacy_model: str, n_words: int, weights: SourceWeights, workspace: Workspace
) -> None:
    """Have spaCy mark all 18 entity types in the folder TEXT."""
    entities.label_entities(workspace, text, weights, model=spacy_model, n_words=n_words)


@click.command()
@click.argument("text", type=options.FOLDER)
@click.option(
    "--teacher",
    "runs",
    multiple=True,
    default=["teacher"],
    help="The run that labels. Give several for the mean of their answers.",
)
@options.labelled_words
@_weights
@options.work
def label(
    text: Path, runs: tuple[str, ...], n_words: int, weights: SourceWeights, workspace: Workspace
) -> None:
    """Have the teacher label the folder TEXT, for a student."""
    teachers = [load_checkpoint(workspace.checkpoint(run)).to(best_device()) for run in runs]
    labelling.label_text(workspace, teachers, text, weights, n_words=n_words)
