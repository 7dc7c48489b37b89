"""The HTTP routes."""

from typing import Annotated

from fastapi import FastAPI, Query, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from polytag.bio import span_types
from polytag.glosses import gloss
from polytag.similar import MOST_SIMILAR, similar_words
from polytag_app.service.engine import Engine
from polytag_app.service.openapi import problems
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.schemas import Info, ModelInfo, SimilarReply, SimilarWord, Status

_LAYER_NAMES = {"xpos": "pos", "role": "srl"}


def add_routes(app: FastAPI, engine: Engine) -> None:
    info = _info(engine)

    app.router.routes.insert(0, Route("/annotate", engine, methods=["POST"]))

    @app.get("/similar", responses=problems(401, 404, 422))
    def similar(
        word: Annotated[str, Query(examples=["tuesday"])],
        limit: Annotated[int, Query(ge=1, le=MOST_SIMILAR)] = 10,
    ) -> SimilarReply:
        """The words most closely related to one word."""
        found = similar_words(engine.pipeline.model, word, limit)
        return SimilarReply(word=word, similar=[SimilarWord(word=w, score=s) for w, s in found])

    @app.get("/info", responses=problems(401))
    async def describe() -> Info:
        """The model, its tasks and labels, and the limits."""
        return info

    @app.get("/health", responses=problems(503))
    async def health() -> Status:
        """200 while the model is loaded and the inference threads are alive."""
        if not engine.scheduler.is_alive:
            raise Problem(Kind.UNAVAILABLE, "An inference thread has stopped; restart the service.")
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
        return Response(
            generate_latest(engine.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4
        )


def _info(engine: Engine) -> Info:
    manifest, settings = engine.bundle.manifest, engine.settings
    labels = {}
    for head in (manifest.heads[task] for task in engine.pipeline.tasks):
        for layer, classes in head.labels.items():
            names = classes if head.kind == "tags" else span_types(classes)
            labels[_LAYER_NAMES.get(layer, layer)] = {name: gloss(layer, name) for name in names}
    limits = {name: value for name, value in vars(settings).items() if name.startswith("max_")}
    return Info(
        version=engine.version,
        model=ModelInfo(name=manifest.name, hash=engine.bundle.hash),
        tasks=engine.pipeline.tasks,
        labels=labels,
        limits=limits | {"timeout": settings.timeout, "token_budget": engine.pipeline.budget},
    )
