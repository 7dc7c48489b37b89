"""Labels as rows of weights over a layer's classes, whoever gave them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from polytag.bio import bio_labels
from polytag_training.examples import Labels, Sentence
from polytag_training.tasks import Task

N_SOFT_CLASSES = 4  # a teacher's label is its likeliest classes, then their chances out of 255

_RARE_ROLE = 1e-4  # roles with a smaller share of all arguments are left out


def collect_labels(task: Task, layer: str, sentences: Iterable[Sentence]) -> list[str]:
    counts: Counter[str] = Counter()
    for sentence in sentences:
        if task.kind == "roles":
            for frame in sentence.frames:
                counts.update(tag for tag in frame.roles if not tag.startswith("I-"))
        else:
            counts.update(sentence.layers.get(layer, ()))
    labels = {label for label in counts if label and "|" not in label}
    if task.kind == "tags":
        return sorted(labels)
    least = _RARE_ROLE * (counts.total() - counts["O"]) if task.kind == "roles" else 0
    return bio_labels(sorted({label[2:] for label in labels - {"O"} if counts[label] > least}))


def soften(chances: np.ndarray) -> np.ndarray:
    """(n, n_classes) chances -> (n, 2 * N_SOFT_CLASSES) bytes."""
    chances = np.pad(chances, ((0, 0), (0, max(0, N_SOFT_CLASSES - chances.shape[1]))))
    classes = np.argsort(-chances, axis=1)[:, :N_SOFT_CLASSES]
    weights = np.rint(255 * np.take_along_axis(chances, classes, 1))
    return np.hstack([classes, weights]).astype(np.min_scalar_type(chances.shape[1] - 1))


class Targets:
    """Turns one layer's labels into an (n, n_classes) array.

    A row sums to 1 for a known label or a teacher's, to 0 for no label, and to more than 1 where
    the label is only known to be among the classes that are marked.
    """

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._numbers: dict[str, int] = {}
        self._rows: list[list[bool]] = []

    def __call__(self, pieces: Sequence[Labels]) -> np.ndarray:
        is_soft = np.repeat([not isinstance(p, list) for p in pieces], [len(p) for p in pieces])
        targets = np.zeros((len(is_soft), max(len(self._classes), N_SOFT_CLASSES)), np.float32)
        if numbers := [self._number(label) for p in pieces if isinstance(p, list) for label in p]:
            targets[~is_soft, : len(self._classes)] = np.array(self._rows)[numbers]
        if soft := [piece for piece in pieces if not isinstance(piece, list)]:
            classes, weights = np.hsplit(np.concatenate(soft), 2)
            targets[np.flatnonzero(is_soft)[:, None], classes] = weights / weights.sum(1)[:, None]
        return targets[:, : len(self._classes)]

    def _number(self, label: str) -> int:
        if label not in self._numbers:
            self._numbers[label] = len(self._rows)
            self._rows.append([name in (label, *label.split("|")) for name in self._classes])
        return self._numbers[label]
