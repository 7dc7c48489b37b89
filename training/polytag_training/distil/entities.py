"""Entity labels of all 18 OntoNotes types, from a spaCy model, for the teacher to learn from."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from polytag_training.distil.reader import ENTITY_TAGS, SpacyReader, load_spacy, texts_of
from polytag_training.distil.texts import Paragraph, SourceWeights, sample_paragraphs, shards
from polytag_training.examples import (
    Passage,
    read_passages,
    shorten,
    text_of,
    tokenized,
    write_passages,
)
from polytag_training.workspace import Workspace

SHARD_WORDS = 20_000


def label_entities(
    workspace: Workspace, folder: Path, weights: SourceWeights, *, model: str, n_words: int
) -> None:
    """Write the corpus `entities`, and label the treebanks that have no gold names.

    Finished files are kept, so a run that was stopped goes on where it was.
    """
    held_out = shards(sample_paragraphs(folder, weights.edited, held_out=True), SHARD_WORDS)
    for name, shard in zip(("entities.dev", "entities.test"), held_out, strict=False):
        if not workspace.corpus_file(name).exists():
            write_passages(workspace.corpus_file(name), _label_as_spacy(model, _passages(shard)))

    read = SpacyReader(model)
    read.keep_in(workspace.readings)
    training = shards(sample_paragraphs(folder, weights.entities), SHARD_WORDS)
    names = [f"entities.train.{number:04}" for number in range(max(1, n_words // SHARD_WORDS))]
    for name, shard in zip(tqdm(names, "text", disable=None), training, strict=False):
        if not workspace.corpus_file(name).exists():
            write_passages(workspace.corpus_file(name), _label(read, _passages(shard)))

    treebanks = [*workspace.folder.glob("corpora/gum.train*"), workspace.corpus_file("masc.train")]
    for path in tqdm([path for path in treebanks if path.exists()], "treebanks", disable=None):
        passages = read_passages(path)
        if "ner" not in passages[0][0].layers:
            write_passages(path, _label(read, passages))


def _add_entities(passage: Passage, entities: Iterable[tuple[int, int, str]]) -> None:
    """Put spans of characters on the tokens. Where they do not fit, the label is left unknown."""
    _, offsets = text_of(passage)
    tags = ["O"] * len(offsets)
    for start, end, label in entities:
        inside = [i for i, (first, last) in enumerate(offsets) if first < end and last > start]
        fits = bool(inside) and offsets[inside[0]][0] == start and offsets[inside[-1]][1] - end < 2
        for i in inside:
            tags[i] = f"{'B' if i == inside[0] else 'I'}-{label}" if fits else ""
    _set_tags(passage, tags)


def _passages(paragraphs: Sequence[Paragraph]) -> list[Passage]:
    return [[sentence] for p in paragraphs if (sentence := tokenized(p.text)).words]


def _set_tags(passage: Passage, tags: list[str]) -> None:
    for sentence in passage:
        sentence.layers["ner"], tags = tags[: len(sentence.words)], tags[len(sentence.words) :]


def _label(read: SpacyReader, passages: list[Passage]) -> list[Passage]:
    parts = list(shorten(passages))  # as training cuts them, so that it finds them already read
    for part, rows in zip(parts, read(texts_of(parts)), strict=True):
        _set_tags(part, [ENTITY_TAGS[int(number)] for number in rows[:, -1]])
    return passages


def _label_as_spacy(model: str, passages: list[Passage]) -> list[Passage]:
    """What we are scored against comes from spaCy as its users run it, on its own tokens."""
    by_length = sorted(passages, key=lambda passage: len(text_of(passage)[0]))
    documents = load_spacy(model).pipe((text_of(each)[0] for each in by_length), batch_size=4)
    for passage, document in zip(by_length, documents, strict=True):
        _add_entities(passage, [(e.start_char, e.end_char, e.label_) for e in document.ents])
    return passages
