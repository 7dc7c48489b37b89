"""Divides documents into shares, which workers annotate apart with the same result."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise, takewhile
from math import inf

import msgspec

from polytag.options import Options
from polytag.pipeline.batches import Batch
from polytag.pipeline.encode import Encoded
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sentences import SentenceBatch
from polytag.pipeline.sources import Section

_CHARACTERS_FOR_TOKEN = 8  # more than prose has, so that text which fits one batch is one share
_SHORTEST_STRETCH = 2  # shares
# A stretch's worker must tokenize all that comes before, so each is shorter than the last.
_SHRINKAGE = 0.88


class Share(msgspec.Struct, frozen=True):
    """Consecutive sections, or a stretch of one long section. `size` is in characters."""

    sections: list[Section]
    size: int
    # A stretch has the batches that begin between these offsets in the document.
    start: int = 0
    stop: float = inf


def share_size(pipeline: Pipeline) -> int:
    return pipeline.budget * _CHARACTERS_FOR_TOKEN


def cut_shares(sections: Iterable[Section], size: int, n_workers: int) -> Iterator[Share]:
    """Shares of about `size` characters. A long section gives a stretch to each worker."""
    held: list[Section] = []
    n_held = 0
    for section in sections:
        length = section.size
        n_stretches = min(n_workers, length // (_SHORTEST_STRETCH * size))
        if held and (n_held >= size or n_stretches > 1):
            yield Share(held, n_held)
            held, n_held = [], 0
        if n_stretches > 1:
            yield from _stretches(section, n_stretches)
        else:
            held.append(section)
            n_held += length
    if held:
        yield Share(held, n_held)


def read_share(
    pipeline: Pipeline, share: Share, options: Options, n_done: int = 0
) -> Iterator[SentenceBatch | None]:
    """Steps 1 to 3 for a share, less its first `n_done` batches. None is a chance to pause."""
    batches = pipeline.pack(share.sections, options)
    if share.stop < inf:
        batches = takewhile(lambda batch: batch[0].offset < share.stop, batches)
    windows: list[Batch] = []  # those passed over, of the paragraph that is still open
    for first in batches:
        if not share.start or first[0].offset >= share.start:
            if not n_done:
                break
            n_done -= 1
        windows = [*windows, first] if first[-1].after else []
        yield None
    else:
        return
    # The first batch may begin inside a sentence, so go back to where one surely ended.
    lead: deque[Encoded] = deque()
    while windows and not (lead and lead[0].tokens.ends_sentence.any()):
        lead.appendleft(pipeline.encode(windows.pop(), options))
        yield None
    n_lead = len(lead)
    windows.clear()
    own = (pipeline.encode(batch, options) for batch in chain([first], batches))
    encoded = chain((lead.popleft() for _ in range(n_lead)), own)
    yield from islice(pipeline.split(encoded, options), n_lead, None)


def _stretches(section: Section, count: int) -> Iterator[Share]:
    scale = section.size / (1 - _SHRINKAGE**count)
    bounds = [round(scale * (1 - _SHRINKAGE**number)) for number in range(count + 1)]
    for start, stop in pairwise(bounds):
        end = inf if stop == bounds[-1] else section.offset + stop
        yield Share([section], stop - start, section.offset + start, end)
