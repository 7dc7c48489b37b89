"""The `label` step: the teacher labels a sample of text, one file at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
from filelock import FileLock, Timeout
from tqdm import tqdm

from polytag.text.lexemes import Lexer
from polytag_training.data.augment import join_hyphens
from polytag_training.data.examples import Passage, tokenized
from polytag_training.data.shards import write_shard
from polytag_training.data.sources import SourceWeights
from polytag_training.data.texts import Paragraph, sample_paragraphs, shards
from polytag_training.errors import DataError
from polytag_training.files import atomic
from polytag_training.network.live import LiveModel
from polytag_training.network.network import Network
from polytag_training.tasks.hint import HINT_SCALE, HINT_WIDTH
from polytag_training.teacher.committee import Committee
from polytag_training.teacher.encoder import PretrainedEncoder
from polytag_training.teacher.labeller import Labeller
from polytag_training.teacher.reader import texts_of
from polytag_training.workspace import Workspace

SHARD_WORDS = 50_000

_UNSPLIT_HYPHENS = 0.2  # of paragraphs
_GROUPS_FOR_HINTS = 8


def label_text(
    workspace: Workspace,
    teachers: Sequence[Network],
    folder: Path,
    weights: SourceWeights,
    *,
    n_words: int,
) -> None:
    """Finished files are kept, so a run that was stopped, or asked for more, goes on from them.

    Several processes may label at once.
    """
    paragraphs = sample_paragraphs(folder, weights.teacher, Lexer(teachers[0].lexicon.featurizer))
    work = list(islice(shards(paragraphs, SHARD_WORDS), max(1, n_words // SHARD_WORDS)))
    if not work:
        raise DataError(f"{folder} holds no text in .txt, .jsonl or .jsonl.xz files.")
    encoders = [each.encoder for each in teachers if isinstance(each.encoder, PretrainedEncoder)]
    if len(encoders) < len(teachers) or len({each.settings.transformer for each in teachers}) > 1:
        raise DataError("The teachers' recipes must set network.transformer, all to the same.")
    reader = encoders[0].read
    for encoder in encoders:
        encoder.read = reader
    model = Committee([LiveModel(teacher) for teacher in teachers])
    with atomic(workspace.shard_labels) as partial:
        partial.write_text(json.dumps(teachers[0].settings.labels))
    width = teachers[0].encoder.width  # the student imitates the first teacher's states
    plain = Labeller(model)
    for number in _unclaimed(workspace, len(work)):
        passages = _passages(work[number], number)
        reader.hold(texts_of(passages))
        groups = plain.groups(passages)
        sample = (plain.states(group)[:, :width] for group in groups[:_GROUPS_FOR_HINTS])
        labeller = Labeller(model, _hint(workspace, sample))
        done = (labeller.label(group, find_sentences=True) for group in groups)
        write_shard(workspace.shard_file(number), [each for group in done for each in group])


def _unclaimed(workspace: Workspace, n_files: int) -> Iterator[int]:
    """Each file that is not yet written, and that no other process is writing."""
    for number in tqdm(range(n_files), "files", disable=None):
        path = workspace.shard_file(number)
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), blocking=False):
            if not path.exists():
                yield number


def _passages(paragraphs: Sequence[Paragraph], seed: int) -> list[Passage]:
    random = Random(seed)
    sentences = (tokenized(paragraph.text) for paragraph in paragraphs)
    return [
        [join_hyphens(sentence) if random.random() < _UNSPLIT_HYPHENS else sentence]
        for sentence in sentences
        if sentence.words
    ]


def _hint(workspace: Workspace, sample: Iterable[np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    """Project states on their principal components, partly whitened. All files share one fit."""
    path = workspace.shard_file(0).with_name("hint.npy")
    if not path.exists():
        states = np.vstack(list(sample))
        mean = states.mean(0)
        _, spread, axes = np.linalg.svd(states - mean, full_matrices=False)
        projection = np.zeros((states.shape[1], HINT_WIDTH), np.float32)
        projection[:, : len(axes)] = (axes.T / np.sqrt(spread + 1e-6))[:, :HINT_WIDTH]
        projection *= HINT_SCALE / ((states - mean) @ projection).std()
        with atomic(path) as partial:
            np.save(partial, np.vstack([mean @ projection, projection]))
    mean, axes = np.vsplit(np.load(path), [1])
    return lambda rows: np.rint(rows[:, : len(axes)] @ axes - mean).clip(-127, 127).astype(np.int8)
