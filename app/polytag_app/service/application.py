"""Puts the FastAPI application together."""

from pathlib import Path
from typing import NoReturn

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from polytag_app.service.engine import Engine
from polytag_app.service.middleware import Answerer, Cors, Guard, Observer
from polytag_app.service.openapi import complete_openapi
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.routes import add_routes
from polytag_app.service.workers.parsing import describe_error

_STATIC = Path(__file__).with_name("static")
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"


def create_app(engine: Engine) -> ASGIApp:
    app = FastAPIOffline(
        title="polytag",
        version=engine.version,
        summary="Part-of-speech tags, chunks, named entities and semantic roles for English.",
        redoc_url=None,
        static_url="/static/docs",
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.path.strip("/"),
        exception_handlers={HTTPException: _no_route, RequestValidationError: _bad_query},
        # FastAPI's own telemetry could export a request's text to wherever the environment says.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    add_routes(app, engine)
    complete_openapi(app, engine)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_route("/", _page, include_in_schema=False)

    app.add_middleware(Answerer)
    annotate = Answerer(engine)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        """/annotate goes round FastAPI's layers, whose time no number of workers can share."""
        is_annotate = scope["path"] == "/annotate" and scope["method"] == "POST"
        await (annotate if is_annotate else app)(scope, receive, send)

    key = engine.settings.api_key
    guarded: ASGIApp = Guard(route, key) if key else route
    if origins := engine.settings.cors_origin:
        guarded = Cors(
            guarded,
            allow_origins=[url.strip().rstrip("/") for each in origins for url in each.split(",")],
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Encoding", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return Observer(guarded, engine.metrics)


async def _page(request: Request) -> FileResponse:
    return FileResponse(_STATIC / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})


async def _no_route(request: Request, error: HTTPException) -> NoReturn:
    if error.status_code == Kind.METHOD_NOT_ALLOWED.status:
        headers = error.headers or {"Allow": "GET"}
        raise Problem(Kind.METHOD_NOT_ALLOWED, f"This path takes {headers['Allow']}.", headers)
    raise Problem(Kind.NOT_FOUND, "There is no such path; /docs lists them all.")


async def _bad_query(request: Request, error: RequestValidationError) -> NoReturn:
    raise Problem(Kind.INVALID_REQUEST, describe_error(error.errors()[0]))
