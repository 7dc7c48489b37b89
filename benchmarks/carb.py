"""Scores triples on CaRB (Bhardwaj, Aggarwal and Mausam, 2019), by that benchmark's metric.

The file has a line of JSON for each sentence, with its `words` and its gold `tuples`. A tuple is a
relation, its first argument, and then the rest.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from polytag import Tagger, Triple
from polytag.tasks.triples import scores
from polytag_training.scoring.metrics import Tally

_FORMS_OF_BE = {"be", "is", "am", "are", "was", "were", "been", "being"}
_RIGHT = 0.5  # a triple is right if its own gold tuple has more than this share of its words
_SPEECH = ("said", "told", "added", "adds", "says")


def as_tuple(triple: Triple) -> list[str]:
    parts = triple.subject, triple.object, *triple.details
    return [triple.relation, *(part.text for part in parts if part)]


def match(gold: Sequence[str], found: Sequence[str]) -> tuple[float, float]:
    """Precision and recall in words. What was said may stand on either side of its verb."""
    wanted, given = (
        [part.split() for part in (*each[:2], " ".join(each[2:])) if part] for each in (gold, found)
    )
    orders = [given]
    if len(given) == 3 and any(verb in gold[0] for verb in _SPEECH):
        orders.append([given[0], given[2], given[1]])
    return max(_overlap(wanted, each) for each in orders)


def _overlap(wanted: list[list[str]], given: list[list[str]]) -> tuple[float, float]:
    hits = [(Counter(a) & Counter(b)).total() for a, b in zip(wanted, given, strict=False)]
    has_spare_be = given[0].count("be") > wanted[0].count("be")
    hits[0] += has_spare_be and not _FORMS_OF_BE.isdisjoint(wanted[0])
    if len(given) < len(wanted) or not hits[0]:
        return 0, 0
    return sum(hits) / sum(map(len, given[: len(wanted)])), sum(hits) / sum(map(len, wanted))


def best_f1(sentences: Sequence[tuple[list[list[str]], list[Triple]]]) -> tuple[float, float]:
    """The best F1 over thresholds on `score`, and that threshold."""
    tables = [(np.array([t.score for t in own]), _matches(gold, own)) for gold, own in sentences]
    results = []
    for threshold in np.arange(0, 1, 0.02):
        kept = [table[own >= threshold] for own, table in tables]
        recall = sum(each[..., 1].max(0, initial=0).sum() for each in kept) / sum(
            each.shape[1] for each in kept
        )
        precision = sum(_paired(each[..., 0]).sum() for each in kept) / max(1, sum(map(len, kept)))
        results.append((200 * precision * recall / max(precision + recall, 1e-9), float(threshold)))
    return max(results)


def _paired(precisions: np.ndarray) -> np.ndarray:
    """Each triple's precision, once the best pairs are taken in which no tuple stands twice."""
    left, paired = precisions.T.copy(), np.zeros(len(precisions))
    for _ in range(min(left.shape)):
        gold, found = np.unravel_index(left.argmax(), left.shape)
        paired[found] = left[gold, found]
        left[gold] = left[:, found] = -1
    return paired


def _matches(gold: list[list[str]], triples: list[Triple]) -> np.ndarray:
    """(n_triples, n_gold, 2): precision and recall."""
    pairs = [[match(each, as_tuple(triple)) for each in gold] for triple in triples]
    return np.array(pairs).reshape(-1, len(gold), 2)


def fit_weights(features: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, with a light penalty on the weights."""
    weights, penalty = np.zeros(features.shape[1]), 0.3 * np.eye(features.shape[1])
    for _ in range(20):
        p = 1 / (1 + np.exp(-features @ weights))
        curvature = (features.T * p * (1 - p)) @ features + penalty
        weights += np.linalg.solve(curvature, features.T @ (right - p) - penalty @ weights)
    return weights


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--fit", is_flag=True, help="Score the tuning half, and print new weights for `score`."
)
@click.option("--model", type=click.Path(path_type=Path))
def main(file: Path, fit: bool, model: Path | None) -> None:
    """Triples are tuned on the odd lines of FILE, and reported on the even ones."""
    lines = file.read_text(encoding="utf-8").splitlines()[not fit :: 2]
    records = [json.loads(line) for line in lines]
    features_of = scores.features_of
    with patch.object(scores, "features_of", wraps=features_of) as calls:
        documents = Tagger(model).pipe(([each["words"]] for each in records), tasks=["triples"])
        found = [document.sentences[0].triples or [] for document in documents]
    sentences = [(each["tuples"], own) for each, own in zip(records, found, strict=True)]
    tally = Tally()
    tally.outcomes = [
        (triple.score, precision > _RIGHT)
        for gold, own in sentences
        for triple, precision in zip(own, _paired(_matches(gold, own)[..., 0]), strict=True)
    ]
    f1, threshold = best_f1(sentences)
    click.echo(f"F1 {f1:.1f} on {len(records)} sentences, at a score of {threshold:.2f} or more")
    click.echo(
        f"Calibration error {tally.calibration_error():.3f} on {len(tally.outcomes)} triples"
    )
    if fit:
        features = np.array([features_of(*call.args) for call in calls.call_args_list], float)
        click.echo(fit_weights(features, np.array(tally.outcomes)[:, 1]).round(2).tolist())


if __name__ == "__main__":
    main()
