"""Scores as Markdown tables."""

from collections.abc import Collection, Mapping, Sequence
from math import sqrt

from polytag_training.scoring.evaluate import summary
from polytag_training.scoring.metrics import Tallies, Tally

_ENOUGH = 100  # gold spans or tags
_ENOUGH_FOR_LABEL = 20


def markdown_table(
    columns: Mapping[str, Mapping[str, object]], missing: object = "", corner: str = ""
) -> str:
    """A column for each key, and a row for each key within them."""
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows: list[Sequence[object]] = [[corner, *columns], ["---"] * (1 + len(columns))]
    rows += [[name, *(column.get(name, missing) for column in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def all_scores(tallies: Tallies) -> dict[str, float]:
    """F1 or accuracy in percent, and for spans the figures that F1 hides."""
    scores = summary(tallies)
    for name, tally in ((name, each) for name, each in tallies.items() if each.has_spans):
        scores[f"{name}, precision"] = round(tally.precision(), 2)
        scores[f"{name}, recall"] = round(tally.recall(), 2)
        scores[f"{name}, coverage"] = round(tally.coverage(), 2)
        scores[f"{name}, calibration error"] = round(tally.calibration_error(), 3)
    return scores


def label_scores(tally: Tally) -> dict[str, dict[str, float]]:
    """Precision, recall and F1 in percent, and the number in the gold data, for each label."""
    gold, predicted = tally.gold, tally.predicted
    labels = sorted(gold + predicted, key=lambda label: (-gold[label], -predicted[label], label))
    return {label: _scores(tally, [label]) for label in labels}


def label_table(name: str, tally: Tally) -> str:
    """A file may mark only some of a model's labels, so those get a total of their own."""
    rows = label_scores(tally)
    totals = {"(all)": _scores(tally, rows)}
    if rows.keys() - tally.gold.keys():
        totals["(those with gold)"] = _scores(tally, tally.gold)
    rows |= totals
    columns = {key: {label: row[key] for label, row in rows.items()} for key in totals["(all)"]}
    return markdown_table(columns, corner=name)


def too_few(name: str, tally: Tally) -> str | None:
    """A warning, if a score rests on too little to tell much."""
    if (n_gold := tally.gold.total()) < _ENOUGH:
        margin = min(100, 100 / sqrt(max(1, n_gold)))  # the widest 95% interval of a proportion
        return (
            f"{name} is scored on only {n_gold} examples, too few to tell: it may be off by"
            f" {margin:.0f} points. Score on {_ENOUGH} or more."
        )
    rare = sorted(label for label, n in tally.gold.items() if n < _ENOUGH_FOR_LABEL)
    if rare and tally.has_spans:
        return f"{name} has too few of these to tell their own scores: {', '.join(rare)}."
    return None


def _scores(tally: Tally, labels: Collection[str]) -> dict[str, float]:
    counters = tally.matched, tally.predicted, tally.gold
    matched, predicted, gold = (sum(counter[label] for label in labels) for counter in counters)
    return {
        "precision": round(100 * matched / max(1, predicted), 1),
        "recall": round(100 * matched / max(1, gold), 1),
        "F1": round(200 * matched / max(1, predicted + gold), 1),
        "gold": gold,
    }
