"""The loaded model with its queue, and the life of one /annotate request."""

import asyncio
from importlib.metadata import version

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from polytag.bundle import SHIPPED, Bundle
from polytag.pipeline import Pipeline
from polytag_app.service.bodies import BodyReader, make_job
from polytag_app.service.jobs import Job
from polytag_app.service.metrics import MeteredModel, Metrics
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.scheduler import Scheduler
from polytag_app.settings import Settings

_WRITE_SIZE = 2**18  # bytes


class Engine:
    """A plain ASGI endpoint, so that a request holds its place until its reply has been sent."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.version = version("polytag")
        self.bundle = Bundle(settings.model or SHIPPED)
        self.metrics = Metrics(self.bundle, self.version, settings.threads)
        self.pipeline = Pipeline(
            MeteredModel(self.bundle, self.metrics),
            longest=settings.max_sentence_tokens,
            budget=settings.token_budget,
        )
        self.scheduler = Scheduler(self.pipeline, settings, self.metrics)
        self.is_draining = False
        self._deadlines: set[asyncio.Timeout] = set()
        self._is_stopped = False
        self._bodies = BodyReader(settings.max_body_bytes)
        self._opening = b'{"model":%s,"documents":[' % msgspec.json.encode(
            self.bundle.manifest.name
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Read, queue, wait and reply. Leaving this early, for any reason, stops the work."""
        seconds = self.settings.timeout
        deadline = asyncio.timeout(0 if self._is_stopped else seconds)
        self._deadlines.add(deadline)
        try:
            async with deadline:
                job = make_job(
                    await self._bodies.read(Request(scope, receive)), self.pipeline, self.settings
                )
                with self.scheduler.admit(job):
                    watcher = asyncio.create_task(_watch(receive, job))
                    try:
                        await job.done
                    finally:
                        watcher.cancel()
                    self._deadlines.discard(deadline)
                    # A caller gets as long again to read the reply, and then loses its place.
                    deadline.reschedule(asyncio.get_running_loop().time() + seconds)
                    await _reply([self._opening, *job.chunks, b"]}"], send)
        except TimeoutError:
            if self._is_stopped:
                raise Problem(Kind.UNAVAILABLE, "The service is stopping; send it again.") from None
            detail = f"The request was not done in the limit of {seconds:g} s; send less at once."
            raise Problem(Kind.TIMEOUT, detail) from None
        finally:
            self._deadlines.discard(deadline)

    def stop(self) -> None:
        """Answer 503 to every request that is not yet being replied to."""
        self._is_stopped = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)


async def _watch(receive: Receive, job: Job) -> None:
    if (await receive())["type"] == "http.disconnect":
        job.settle(ClientDisconnect())


async def _reply(chunks: list[bytes], send: Send) -> None:
    length = b"%d" % sum(map(len, chunks))
    headers = [(b"content-type", b"application/json"), (b"content-length", length)]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    body = bytearray()
    for chunk in chunks:
        if len(body) > _WRITE_SIZE:
            await send({"type": "http.response.body", "body": bytes(body), "more_body": True})
            body.clear()
        body += chunk
    await send({"type": "http.response.body", "body": bytes(body)})
