"""The HTTP routes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import FastAPI, Query, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from polytag.output.glosses import gloss
from polytag.tasks.bio import span_types
from polytag.tasks.parse.scoring import RELATION_HEAD
from polytag.tasks.registry import task_of
from polytag.tasks.similar import MOST_SIMILAR, similar_words
from polytag_app.service.engine import Engine
from polytag_app.service.openapi import problems
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.schemas import Info, ModelInfo, SimilarReply, SimilarWord, Status
from polytag_app.service.workers.meters import Meter, MeteredModel


def add_routes(app: FastAPI, engine: Engine) -> None:
    info = _info(engine)
    one_thread = ThreadPoolExecutor(1)  # more would crowd the event loop out

    app.router.routes.insert(0, Route("/annotate", engine, methods=["POST"]))

    @app.get("/similar", responses=problems(401, 404, 422))
    async def similar(
        word: Annotated[str, Query(openapi_examples={"day": {"value": "tuesday"}})],
        limit: Annotated[int, Query(ge=1, le=MOST_SIMILAR)] = 10,
    ) -> SimilarReply:
        """The words most closely related to one word."""
        meter = Meter()
        found = await asyncio.get_running_loop().run_in_executor(
            one_thread, similar_words, MeteredModel(engine.bundle, meter), word, limit
        )
        engine.metrics.record(meter.take())
        return SimilarReply(word=word, similar=[SimilarWord(word=w, score=s) for w, s in found])

    @app.get("/info", responses=problems(401))
    async def describe() -> Info:
        """The model, its tasks and labels, and the limits."""
        return info

    @app.get("/health", responses=problems(503))
    async def health() -> Status:
        """200 while the model is loaded and its workers can run."""
        if not engine.scheduler.pool.is_alive:
            raise Problem(Kind.UNAVAILABLE, "No worker can start; see the log, and restart.")
        return Status()

    @app.get("/ready", responses=problems(503))
    async def ready() -> Status:
        """200 until the service is told to stop."""
        if engine.is_draining:
            raise Problem(Kind.UNAVAILABLE, "The service is stopping; use another replica.")
        return await health()

    @app.get("/metrics", response_class=PlainTextResponse, responses=problems())
    async def metrics() -> Response:
        """Metrics for Prometheus."""
        text = await engine.metrics.render(engine.scheduler.pool.pids)
        return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _info(engine: Engine) -> Info:
    manifest, settings = engine.bundle.manifest, engine.settings
    labels = {}
    for name in filter(manifest.heads.__contains__, engine.pipeline.tasks):
        task = task_of(name, manifest.heads[name])
        for layer, classes in manifest.heads[name].labels.items():
            if task.kind == "tags":
                key = task.fills.get(layer, layer)
            else:
                key, classes = name, span_types(classes)
            labels[key] = {label: gloss(layer, label) for label in classes}
    if head := manifest.heads.get(RELATION_HEAD):
        relations = head.labels["relation"]
        labels.setdefault("relation", {label: gloss("relation", label) for label in relations})
    limits = {name: value for name, value in vars(settings).items() if name.startswith("max_")}
    return Info(
        version=engine.version,
        model=ModelInfo(name=manifest.name, hash=engine.bundle.hash),
        tasks=engine.pipeline.tasks,
        labels=labels,
        limits=limits | {"timeout": settings.timeout, "token_budget": engine.pipeline.budget},
    )
