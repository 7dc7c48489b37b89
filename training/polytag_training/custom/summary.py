"""Tells a user what was understood of their file, before any time is spent on it."""

from textwrap import fill

from polytag_training.custom.annotated import Annotated

_UNLISTED = ("lemma", "head", "end", "predicate")
_MOST_LISTED = 60


def summarise(file: Annotated) -> str:
    """Its format, each column with its scheme and labels, and all that was changed or left out."""
    n_tokens = sum(len(each.places) for each in file.examples)
    lines = [f"{file.path}: {file.form}; {len(file.examples):,} sentences, {n_tokens:,} tokens."]
    for layer, column in file.columns.items():
        if layer not in _UNLISTED:
            counts = [f"{label}\0{len(places):,}" for label, places in file.labels(layer).items()]
            if len(counts) > _MOST_LISTED and layer not in file.schemes:
                counts[_MOST_LISTED:] = [f"and {len(counts) - _MOST_LISTED} more"]
            scheme = file.schemes.get(layer, "a tag for each token")
            lines.append(f"  {layer}, from column {column} ({scheme}):")
            listed = fill(", ".join(counts), 96, break_on_hyphens=False).replace("\0", " ")
            lines += [f"    {line}" for line in listed.splitlines()]
    if n_frames := sum(len(each.sentence.frames) for each in file.examples):
        lines.append(f"  roles, in {n_frames:,} frames")
    for what, places in file.notes.items():
        distinct = list(dict.fromkeys(places))
        where = ", ".join(distinct[:3]) + ", ..." * (len(distinct) > 3)
        lines.append(f"  Note: {what} ({len(places):,} in all: {where}).")
    return "\n".join(lines)
