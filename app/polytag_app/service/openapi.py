"""The parts of the OpenAPI document that FastAPI cannot see: /annotate, and errors."""

from copy import deepcopy
from typing import Any

import msgspec
from fastapi import FastAPI

from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import make_source
from polytag_app.service.engine import Engine
from polytag_app.service.problems import MEDIA_TYPE, Kind, ProblemDetails
from polytag_app.service.schemas import AnnotateReply, AnnotateRequest

_REFERENCE = "#/components/schemas/{name}"


def _content(media_type: str, shape: type) -> dict[str, Any]:
    return {"content": {media_type: {"schema": {"$ref": _REFERENCE.format(name=shape.__name__)}}}}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        str(status): {
            "description": " ".join(f"`{k.uri}`: {k.title}." for k in Kind if k.status == status),
            **_content(MEDIA_TYPE, ProblemDetails),
        }
        for status in (*statuses, 500)
    }


_ANNOTATE: dict[str, Any] = {
    "operationId": "annotate",
    "summary": "Annotate",
    "description": "Tags, chunks, entities and roles. The body is JSON, whatever its Content-Type.",
    "requestBody": {"required": True, **_content("application/json", AnnotateRequest)},
    "responses": {
        "200": {"description": "The annotations.", **_content("application/json", AnnotateReply)},
        **problems(400, 401, 408, 413, 415, 422, 429, 503, 504),
    },
}


def _example_reply(engine: Engine, text: str) -> Any:
    """What the loaded model really answers."""
    pipeline = Pipeline(engine.bundle)
    options = pipeline.options()
    documents = list(pipeline.documents([make_source(text, options)], options))
    return msgspec.to_builtins(AnnotateReply(engine.bundle.manifest.name, documents))


def complete_openapi(app: FastAPI, engine: Engine) -> None:
    """Add to the document when it is first asked for, which keeps it out of start-up."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        if app.openapi_schema:
            return app.openapi_schema
        document = generate()
        annotate, request = deepcopy(_ANNOTATE), AnnotateRequest.model_json_schema()
        document["paths"] = {"/annotate": {"post": annotate}, **document["paths"]}
        reply = _example_reply(engine, request["examples"][0]["text"])
        annotate["responses"]["200"]["content"]["application/json"]["example"] = reply
        request["properties"]["tasks"]["anyOf"][0]["items"]["enum"] = engine.pipeline.tasks
        sentence = request["properties"]["tokens"]["anyOf"][0]["items"]
        sentence |= {"minItems": 1, "maxItems": engine.pipeline.longest}
        sentence["items"]["minLength"] = 1
        _, replies = msgspec.json.schema_components(
            [AnnotateReply, ProblemDetails], ref_template=_REFERENCE
        )
        document["components"]["schemas"] |= replies | {"AnnotateRequest": request}
        if engine.settings.api_key:
            document["components"]["securitySchemes"] = {
                "key": {"type": "http", "scheme": "bearer"}
            }
            for operation in (
                each for path in document["paths"].values() for each in path.values()
            ):
                if "401" in operation["responses"]:
                    operation["security"] = [{"key": []}]
        return document

    app.openapi = openapi  # type: ignore[method-assign]
