"""What a worker does: from requests' bodies to their sentences as JSON, in short steps.

`answer` and `annotate_share` are generators. Each yields None where it may be paused, and
otherwise an event for the scheduler.
"""

import pickle
from collections import deque
from collections.abc import Iterator
from itertools import islice
from time import perf_counter
from typing import NamedTuple

import msgspec

from polytag.bundle.loader import Bundle
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.pipeline.sources import cut_sections
from polytag.tasks.base import Steps
from polytag.workers.shares import Share, cut_shares, read_share, share_size
from polytag_app.service.problems import as_reportable, reply_too_large
from polytag_app.service.workers.meters import Meter, MeteredPipeline
from polytag_app.service.workers.parsing import Request, parse_request
from polytag_app.settings import Settings

WAIT = "wait"  # the event of a share that has counted its pairs, and waits for the others
Written = list[tuple[bytes, bool]]  # each portion's sentences, and whether its document ends there

_MOST_READ_AHEAD = 300_000  # tokens of one request whose states are held while pairs are counted
_COPIES_IN_MEMORY = 8  # of a batch's JSON while it is made, since a character may take four bytes
_ALWAYS_COPIED = 2**24  # bytes of one batch's text that frames may repeat, whatever the limit


class Divided(NamedTuple):
    shares: list[bytes]  # each a pickled `_Assignment`, since the scheduler only passes them on


class _Assignment(NamedTuple):
    share: Share
    options: Options
    # The pairs for each character that would just reach the limit. None if none need be counted.
    density: float | None
    n_ahead: float  # the tokens that may be held, read but not scored


class Counted(NamedTuple):
    batch: int  # its place in the share
    n_pairs: int


Answer = Written | Divided | Exception


class Annotator:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.bundle = bundle
        self.settings = settings
        self.meter = Meter()
        self._most_copied = max(settings.max_reply_bytes // _COPIES_IN_MEMORY, _ALWAYS_COPIED)
        self.pipeline = MeteredPipeline(
            bundle, self.meter, longest=settings.max_sentence_tokens, budget=settings.token_budget
        )

    def answer(self, bodies: list[bytes]) -> Iterator[list[Answer] | None]:
        """Ends with an answer for each. Short requests with the same options share a batch."""
        answers: dict[int, Answer] = {}
        alike: dict[Options, dict[int, Request]] = {}
        for number, body in enumerate(bodies):
            try:
                request = parse_request(body, self.pipeline, self.settings)
                if request.size > share_size(self.pipeline) or self._may_exceed(request):
                    answers[number] = self._divide(request)
                else:
                    alike.setdefault(request.options, {})[number] = request
            except Exception as error:
                answers[number] = as_reportable(error)
        for requests in alike.values():
            answers |= zip(requests, (yield from self._answer([*requests.values()])), strict=True)
        yield [answers[number] for number in range(len(bodies))]

    def annotate_share(
        self, pickled: bytes, n_done: int, may_wait: bool
    ) -> Iterator[Counted | Written | str | None]:
        """Yields what it wrote of each batch, apart from the first `n_done`.

        Text that is dense in pairs may take the request past its limit. So from there on the
        share is only counted, and it is scored once the whole request has been.
        """
        share, options, density, n_ahead = pickle.loads(pickled)
        held: deque[SentenceBatch] = deque()
        n_read, n_held = n_done, 0

        def write_held() -> Iterator[Written | str | None]:
            if n_held:
                yield WAIT
            while held:
                yield None
                yield (yield from self._write(held.popleft(), options))

        for batch in read_share(self.pipeline, share, options, n_done):
            if batch:
                n_pairs, n_characters = self._count(batch, options) if density else (0, 0)
                yield Counted(n_read, n_pairs)
                n_read += 1
                held.append(batch)
                if may_wait and (n_held or n_pairs > (density or 0) * n_characters):
                    n_held += len(batch.words)
                if not 0 < n_held <= n_ahead:
                    yield from write_held()
                    may_wait, n_held = may_wait and not n_held, 0
            yield None
        yield from write_held()

    def _answer(self, requests: list[Request]) -> Steps[list[Answer]]:
        """Annotate requests as if they were one. If that fails, only those at fault do."""
        options = requests[0].options
        sections = cut_sections((each for r in requests for each in r.sources), options)
        written: Written = []
        try:
            for batch in read_share(self.pipeline, Share(list(sections), 0), options):
                if batch:
                    yield
                    written += yield from self._write(batch, options)
        except Exception as error:
            if len(requests) == 1:
                return [as_reportable(error)]
            answers = []
            for request in requests:
                answers += yield from self._answer([request])
            return answers
        self.meter.note("batch_requests", len(requests))
        ends = (number + 1 for number, (_, is_last) in enumerate(written) if is_last)
        answers, start = [], 0
        for request in requests:
            stop = max(islice(ends, len(request.sources)), default=start)
            answers.append(written[start:stop])
            start = stop
        return answers

    def _may_exceed(self, request: Request) -> bool:
        """Whether it would pass a limit, were every character a predicate."""
        most = request.size * min(request.size, self.pipeline.longest)
        limit = min(self.settings.max_pairs, self._most_copied)
        return most > limit and self.pipeline.scores_pairs(request.options)

    def _divide(self, request: Request) -> Divided:
        density = self.settings.max_pairs / request.size if self._may_exceed(request) else None
        ahead = min(0.5, _MOST_READ_AHEAD / request.size)  # tokens for each character
        sections = cut_sections(request.sources, request.options)
        shares = cut_shares(sections, share_size(self.pipeline), self.settings.threads)
        assignments = (_Assignment(s, request.options, density, ahead * s.size) for s in shares)
        self.meter.note("batch_requests", 1)
        return Divided(list(map(pickle.dumps, assignments)))

    def _count(self, batch: SentenceBatch, options: Options) -> tuple[int, int]:
        """Its pairs and characters. Refuses frames that could repeat too much text to be made."""
        if not batch.words:
            return 0, 0
        n_predicates, sentences = self.pipeline.count_predicates(batch, options), batch.sentences
        texts = batch.locate(sentences.starts, sentences.ends)[0]
        n_copied = n_predicates @ [len(msgspec.json.encode(text)) for text in texts]
        if n_copied > self._most_copied:
            raise reply_too_large(self.settings.max_reply_bytes)
        return int(n_predicates @ sentences.lengths), sum(map(len, texts))

    def _write(self, batch: SentenceBatch, options: Options) -> Steps[Written]:
        portions = yield from self.pipeline.annotate(batch, options)
        start = perf_counter()
        written = [(msgspec.json.encode(each.sentences)[1:-1], each.is_last) for each in portions]
        self.meter.note("serialize", perf_counter() - start)
        self.meter.note("tokens", len(batch.words))
        return written
