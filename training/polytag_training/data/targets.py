"""Labels as rows of weights over a layer's classes, whoever gave them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor

from polytag.indexes import Indexes
from polytag_training.data.examples import Labels
from polytag_training.network.devices import on_device

# A teacher's label is this many of its likeliest classes, then their probabilities out of 255.
N_SOFT_CLASSES = 4


def known_labels(pieces: Iterable[Labels]) -> Counter[str]:
    """How often each label is given, leaving out those that are unknown or one of several."""
    counts = Counter(label for labels in pieces for label in labels)
    return Counter({label: n for label, n in counts.items() if label and not _is_choice(label)})


def head_targets(pieces: Sequence[Labels], shifts: Indexes, width: int) -> np.ndarray:
    """The layer `head` as (n_tokens, width) weights. Column 0 is the index in `shifts`."""
    soft = np.zeros((len(shifts), 2 * N_SOFT_CLASSES), np.int64)
    row = 0
    for piece in pieces:
        own, row = soft[row : row + len(piece)], row + len(piece)
        if isinstance(piece, list):
            own[:, 0] = [int(head or 0) for head in piece]
            own[:, N_SOFT_CLASSES] = [255 * bool(head) for head in piece]
        else:
            own[:] = piece
    heads, weights = np.hsplit(soft, 2)
    columns = heads - shifts[:, None]
    lengths = [len(piece) for piece in pieces]
    is_there = heads < np.repeat(lengths, lengths)[:, None]  # the sentence may have been cut
    rows, places = ((weights > 0) & is_there & (columns >= 0) & (columns < width)).nonzero()
    targets = np.zeros((len(shifts), width), np.float32)
    targets[rows, columns[rows, places]] = weights[rows, places] / weights.sum(1)[rows]
    return targets


def _is_choice(label: str) -> bool:
    """Whether a label stands for one of several. A set of features has bars too, between pairs."""
    return "|" in label and "=" not in label


def cross_entropy(scores: Tensor, wanted: np.ndarray) -> Tensor:
    """Summed over rows. Where several classes are allowed, it trains their summed probability."""
    log_probabilities = scores.float().log_softmax(1)
    targets = on_device(wanted, scores.device).float()
    if len(rows := np.flatnonzero(wanted.sum(1) > 1.5)):
        several = on_device(rows, scores.device)
        shares = (log_probabilities[several].detach() + targets[several].log()).softmax(1)
        targets = targets.index_copy(0, several, shares)
    return -(targets * log_probabilities).sum()


def soften(probabilities: np.ndarray) -> np.ndarray:
    """(n, n_classes) probabilities -> (n, 2 * N_SOFT_CLASSES) bytes."""
    probabilities = np.pad(
        probabilities, ((0, 0), (0, max(0, N_SOFT_CLASSES - probabilities.shape[1])))
    )
    classes = np.argsort(-probabilities, axis=1)[:, :N_SOFT_CLASSES]
    weights = np.rint(255 * np.take_along_axis(probabilities, classes, 1))
    return np.hstack([classes, weights]).astype(np.min_scalar_type(probabilities.shape[1] - 1))


def likeliest(soft: np.ndarray, classes: Sequence[str]) -> list[str]:
    """The best label in each row that `soften` made."""
    return [classes[number] for number in soft[:, 0].tolist()]


class Targets:
    """Turns one layer's labels into an (n, n_classes) array.

    A row sums to 1 for a known label or a teacher's, to 0 for no label, and to more than 1 where
    the label is only known to be among the classes that are marked.
    """

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._numbers: dict[str, int] = {}
        self._rows = np.zeros((0, len(classes)), bool)

    def __call__(self, pieces: Sequence[Labels]) -> np.ndarray:
        is_soft = np.repeat([not isinstance(p, list) for p in pieces], [len(p) for p in pieces])
        targets = np.zeros((len(is_soft), len(self._classes)), np.float32)
        if numbers := [self._number(label) for p in pieces if isinstance(p, list) for label in p]:
            targets[~is_soft] = self._rows[numbers]
        if soft := [piece for piece in pieces if not isinstance(piece, list)]:
            classes, weights = np.hsplit(np.concatenate(soft), 2)
            rows, places = weights.nonzero()
            shares = weights[rows, places] / weights.sum(1)[rows]
            targets[np.flatnonzero(is_soft)[rows], classes[rows, places]] = shares
        return targets

    def _number(self, label: str) -> int:
        if label not in self._numbers:
            self._numbers[label] = len(self._rows)
            allowed = label.split("|") if _is_choice(label) else [label]
            self._rows = np.vstack([self._rows, np.isin(self._classes, allowed)])
        return self._numbers[label]
