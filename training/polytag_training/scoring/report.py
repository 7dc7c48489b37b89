"""Scores as Markdown tables."""

from collections.abc import Mapping, Sequence

from polytag_training.scoring.evaluate import Tallies, summary

_SPAN_SCORES = ("chunk", "names", "ner", "srl")


def markdown_table(columns: Mapping[str, Mapping[str, object]]) -> str:
    """A column for each key, and a row for each key within them."""
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows: list[Sequence[object]] = [["", *columns], ["---"] * (1 + len(columns))]
    rows += [[name, *(column.get(name, "") for column in columns.values())] for name in names]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def all_scores(tallies: Tallies) -> dict[str, float]:
    """F1 or accuracy in percent, and for spans their calibration error."""
    scores = summary(tallies)
    spans = [name for name in _SPAN_SCORES if name in scores]
    return scores | {
        f"{n}, calibration error": round(tallies[n].calibration_error(), 3) for n in spans
    }


def by_label(tallies: Tallies, name: str) -> str:
    tally = tallies[name]
    counts = dict(tally.gold.most_common())
    return markdown_table(
        {f"{name} F1": {each: round(tally.f1(each), 1) for each in counts}, "gold spans": counts}
    )
