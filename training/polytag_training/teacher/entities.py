"""Entity labels of all 18 OntoNotes types, from a spaCy model, for the teacher to learn from."""

from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from polytag.text.lexemes import Lexer
from polytag_training.corpora.conventions import conventional
from polytag_training.data.examples import (
    Passage,
    read_passages,
    shorten,
    tags_at,
    text_of,
    tokenized,
    write_passages,
)
from polytag_training.data.sources import SourceWeights
from polytag_training.data.texts import Paragraph, sample_paragraphs, shards
from polytag_training.teacher.reader import ENTITY_TAGS, SpacyReader, load_spacy, texts_of
from polytag_training.workspace import Workspace

SHARD_WORDS = 20_000


def label_entities(
    workspace: Workspace, folder: Path, weights: SourceWeights, *, model: str, n_words: int
) -> None:
    """Write the corpus `entities`, and label the treebanks that have no gold names.

    Finished files are kept, so a run that was stopped goes on where it was.
    """
    lexer = Lexer(workspace.lexicon().featurizer)
    held_out = shards(sample_paragraphs(folder, weights.edited, lexer, held_out=True), SHARD_WORDS)
    for name, shard in zip(("entities.dev", "entities.test"), held_out, strict=False):
        if not workspace.corpus_file(name).exists():
            write_passages(workspace.corpus_file(name), _label_as_spacy(model, _passages(shard)))

    read = SpacyReader(model)
    read.keep_in(workspace.readings)
    training = shards(sample_paragraphs(folder, weights.entities, lexer), SHARD_WORDS)
    names = [f"entities.train.{number:04}" for number in range(max(1, n_words // SHARD_WORDS))]
    for name, shard in zip(tqdm(names, "text", disable=None), training, strict=False):
        if not workspace.corpus_file(name).exists():
            write_passages(workspace.corpus_file(name), _label(read, _passages(shard)))

    treebanks = [*workspace.folder.glob("corpora/gum.train*"), workspace.corpus_file("masc.train")]
    for path in tqdm([path for path in treebanks if path.exists()], "treebanks", disable=None):
        passages = read_passages(path)
        if "ner" not in passages[0][0].layers:
            write_passages(path, _label(read, passages))


def _passages(paragraphs: Sequence[Paragraph]) -> list[Passage]:
    return [[sentence] for p in paragraphs if (sentence := tokenized(p.text)).words]


def _set_tags(passage: Passage, tags: list[str]) -> None:
    for sentence in passage:
        own, tags = tags[: len(sentence.words)], tags[len(sentence.words) :]
        sentence.layers["ner"] = conventional(sentence.words, own)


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
        entities = [(each.start_char, each.end_char, each.label_) for each in document.ents]
        _set_tags(passage, tags_at(passage, entities))
    return passages
