"""Scores spaCy's models with polytag's own scorer, on a prepared corpus."""

from collections import defaultdict
from pathlib import Path

import click
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.rival import to_document
from polytag_training.data.examples import Passage, Sentence, sentences_of, text_of
from polytag_training.scoring.evaluate import score_boundaries, score_sentence, summary
from polytag_training.scoring.metrics import Tallies, Tally
from polytag_training.scoring.report import markdown_table
from polytag_training.workspace import Workspace


def score(nlp: Language, passages: list[Passage]) -> dict[str, float]:
    """As for polytag: each sentence alone on gold tokens, and boundaries from raw paragraphs."""
    sentences = list(sentences_of(passages))
    tallies = _score_sentences(nlp, sentences)
    lowered = [Sentence([w.lower() for w in s.words], s.layers, [], s.spaces) for s in sentences]
    tallies["names, lower-cased"] = _score_sentences(nlp, lowered)["names"]
    split = [passage for passage in passages if "end" in passage[0].layers]
    for passage, doc in zip(split, nlp.pipe(text_of(each)[0] for each in split), strict=True):
        score_boundaries(tallies, passage, to_document(doc))
    return summary(tallies)


def _score_sentences(nlp: Language, sentences: list[Sentence]) -> Tallies:
    tallies: Tallies = defaultdict(Tally)
    sentences = sorted(sentences, key=lambda sentence: len(sentence.words))
    docs = (
        Doc(
            nlp.vocab,
            each.words,
            each.spaces and [*each.spaces[1:], False],
            sent_starts=[i == 0 for i in range(len(each.words))],
        )
        for each in sentences
    )
    for gold, doc in zip(sentences, nlp.pipe(docs, batch_size=32), strict=True):
        [found] = to_document(doc).sentences
        found.chunks = None  # spaCy has noun chunks only
        score_sentence(tallies, gold, found)
    return tallies


@click.command()
@click.argument("work", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--corpus", default="ewt.test")
@click.option("--size", "sizes", multiple=True, default=["sm", "lg", "trf"])
def main(work: Path, corpus: str, sizes: list[str]) -> None:
    passages = Workspace(work).corpus(corpus)
    scores = {size: score(spacy.load(f"en_core_web_{size}"), passages) for size in sizes}
    click.echo(markdown_table(scores))


if __name__ == "__main__":
    main()
