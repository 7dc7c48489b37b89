"""Frames: each predicate with its roleset and its arguments, and what each role means."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from polytag.bundle.rolesets import Roleset, plain_meaning
from polytag.indexes import group
from polytag.options import Options
from polytag.output.glosses import MODIFIERS
from polytag.pipeline.sentences import SentenceBatch
from polytag.results import Argument, Frame, Span
from polytag.tasks.base import Decoder, Found
from polytag.tasks.parse.decoder import content_words
from polytag.tasks.parse.scoring import Parse
from polytag.tasks.roles.arguments import Arguments


class FrameDecoder(Decoder):
    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> None:
        return None  # what it shows has all been found, and the parse may be yet to come

    def results(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> dict[str, list[list[Frame]]]:
        spans: Arguments = found["srl"]
        rows = found["predicate"].rows
        rolesets: list[Roleset | None] = found.get("roleset", [None] * len(rows))
        starts, ends = np.array([spans.starts, spans.ends], np.int64)
        heads: Sequence[int | None] = [None] * len(starts)
        if "parse" in options.tasks and isinstance(tree := found["parse"], Parse):
            heads = batch.positions[content_words(tree, starts, ends)].tolist()
        verbs: list[Span] = []
        arguments: list[list[Argument]] = [[] for _ in rolesets]
        columns = spans.frames, spans.labels, *batch.locate(starts, ends), spans.scores, heads
        for frame, label, text, start, end, first, stop, score, head in zip(*columns, strict=True):
            if label == "V":
                verbs.append(Span(label, text, start, end, first, stop, score))
            else:
                meaning = meaning_of(label, rolesets[frame])
                arguments[frame].append(
                    Argument(label, text, start, end, first, stop, score, meaning, head)
                )
        frames = [
            Frame(verb.token_start, roleset.name if roleset else None, verb, each)
            for verb, roleset, each in zip(verbs, rolesets, arguments, strict=True)
        ]
        return {"frames": group(frames, rows, batch.sentences.ends)}


def meaning_of(label: str, roleset: Roleset | None) -> str | None:
    role, gloss = _base_role(label)
    return gloss or (plain_meaning(roleset.meanings.get(role)) if roleset else None)


@cache
def _base_role(label: str) -> tuple[str, str | None]:
    """The role that a label such as R-ARG0 or C-ARG1-DSP stands for, and a modifier's gloss."""
    role = label.removeprefix("C-").removeprefix("R-").removesuffix("-DSP")
    return role, MODIFIERS.get(role)
