"""The `label` step: the teacher labels a sample of text, one file at a time."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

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
from polytag_training.teacher.committee import Committee
from polytag_training.teacher.encoder import PretrainedEncoder
from polytag_training.teacher.labeller import Labeller
from polytag_training.teacher.reader import texts_of
from polytag_training.workspace import Workspace

SHARD_WORDS = 50_000

_UNSPLIT_HYPHENS = 0.2  # of paragraphs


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
    labeller = Labeller(model)
    for number in _unclaimed(workspace, len(work)):
        passages = _passages(work[number], number)
        reader.hold(texts_of(passages))
        groups = labeller.groups(passages)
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
