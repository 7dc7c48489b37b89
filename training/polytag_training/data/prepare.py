"""The first step: archives of public corpora become training files and a lexicon."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from tqdm import tqdm

from polytag.bundle.lemmas import Lemmatizer
from polytag.bundle.lexicon import Lexicon
from polytag.text.features import FeatureSettings, Featurizer
from polytag_training.corpora.archives import Archives
from polytag_training.corpora.ewt import read_ewt
from polytag_training.corpora.frames import build_rolesets
from polytag_training.corpora.lemmas import build_lemma_exceptions
from polytag_training.corpora.names import read_names
from polytag_training.corpora.treebanks import read_craft, read_gum, read_masc
from polytag_training.corpora.wordnet import WordNet
from polytag_training.corpora.written import read_written
from polytag_training.data.examples import Passage, read_passages, sentences_of, write_passages
from polytag_training.files import atomic
from polytag_training.workspace import Workspace

READERS: dict[str, Callable[[Archives], Iterable[tuple[str, list[Passage]]]]] = {
    "ewt": read_ewt,
    "masc": read_masc,
    "gum": read_gum,
    "craft": read_craft,
    "names": read_names,
    "written": lambda archives: read_written(),
}


def prepare_corpora(workspace: Workspace, archives: Archives, sources: Iterable[str]) -> None:
    for source in tqdm(sources, "corpora", disable=None):
        for name, passages in READERS[source](archives):
            write_passages(workspace.corpus_file(name), passages)


def prepare_lexicon(
    workspace: Workspace,
    frame_files: Iterable[str],
    words: Sequence[str],
    vectors: np.ndarray,
    wordnet: WordNet | None,
) -> None:
    """Build the tables from the training splits alone.

    The written sentences give rare senses as often as common ones, so they rank none.
    """
    files = sorted(workspace.folder.glob("corpora/*.train*.jsonl"))
    files = [path for path in files if not path.name.startswith("written.")]
    sentences = [sentence for path in files for sentence in sentences_of(read_passages(path))]
    featurizer = Featurizer(words, FeatureSettings())
    ranks = featurizer.word_rows
    lemmatize = Lemmatizer(build_lemma_exceptions(sentences, ranks, wordnet), ranks)
    rolesets = build_rolesets(frame_files, sentences, lemmatize)
    lexicon = Lexicon(featurizer, lemmatize, rolesets)
    for name, content in lexicon.files().items():
        with atomic(workspace.vectors.with_name(name)) as partial:
            partial.write_bytes(content)
    with atomic(workspace.vectors) as partial:
        np.save(partial, vectors)
