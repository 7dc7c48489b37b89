"""Reads a request's body within the limits, and turns it into a job."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from pydantic import ValidationError
from starlette.requests import Request

from polytag import InputError
from polytag.pipeline import Pipeline
from polytag.sources import make_source
from polytag.spelling import mend_surrogates
from polytag_app.service.jobs import Job
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.schemas import AnnotateRequest
from polytag_app.settings import Settings

_SMALL_BODY = 2**16  # bytes that are always read, however many other bodies are arriving
_BODIES_AT_ONCE = 8  # of the largest size
_FIELDS = tuple(AnnotateRequest.model_fields)


class BodyReader:
    """Refuses a body as soon as it is too large, or too many bytes are arriving at once."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._n_held = 0

    async def read(self, request: Request) -> bytearray:
        self._check(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                self._n_held += len(chunk)
                self._check(len(body))
                if len(body) > _SMALL_BODY and self._n_held > _BODIES_AT_ONCE * self._limit:
                    raise Problem(
                        Kind.OVERLOADED, "Too many large bodies are arriving; retry soon."
                    )
        finally:
            self._n_held -= len(body)
        return body

    def _check(self, size: int) -> None:
        if size > self._limit:
            detail = f"The body is over the limit of {self._limit:,} bytes; send smaller requests."
            raise Problem(Kind.BODY_TOO_LARGE, detail)


def make_job(body: bytearray, pipeline: Pipeline, settings: Settings) -> Job:
    request = _parse(body)
    documents: Sequence[str | list[list[str]]]
    if request.tokens is None:
        documents = [request.text or ""] if request.texts is None else request.texts
        n_items, n_characters = len(documents), sum(map(len, documents))
    else:
        documents = [request.tokens]
        n_items = len(request.tokens)
        n_characters = sum(sum(map(len, words)) + len(words) for words in request.tokens) - 1
    for kind, what, count, limit in (
        (Kind.TOO_MANY_DOCUMENTS, "documents or sentences", n_items, settings.max_documents),
        (Kind.TOO_MANY_CHARACTERS, "characters", n_characters, settings.max_characters),
    ):
        if count > limit:
            detail = f"The request has {count:,} {what} and the limit is {limit:,}; split it up."
            raise Problem(kind, detail)
    sources = [
        make_source(
            document,
            split=request.split,
            offsets=request.offsets,
            predicates=request.predicates,
            longest_sentence=pipeline.longest,
        )
        for document in documents
    ]
    tasks = pipeline.choose_tasks(request.tasks)
    if request.predicates is not None and "srl" not in tasks:
        raise InputError("`predicates` asks for frames, so `tasks` must include srl.")
    return Job(sources, tasks, n_characters + n_items)


def describe_error(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence, without the input that pydantic would quote."""
    names = [part for part in error["loc"] if part != "query"]
    place = "".join(f"[{part}]" if isinstance(part, int) else part for part in names)
    return f"`{place}` is not valid: {error['msg'][0].lower()}{error['msg'][1:]}."


def _parse(body: bytearray) -> AnnotateRequest:
    try:
        text = body.decode("utf-8-sig")
        fields = _DECODER.decode(text)
    except UnicodeDecodeError as error:
        _malformed(f"Byte {error.start} of the body is not UTF-8; encode the JSON as UTF-8.")
    except json.JSONDecodeError as error:
        _malformed(
            f"The body is not JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, column"
            f' {error.colno}); send an object such as {{"text": "..."}}.'
        )
    except RecursionError:
        _malformed(
            "The body's brackets are nested too deeply; a request needs three levels at most."
        )
    except InputError:
        raise
    except ValueError:
        _malformed("The body holds a number with too many digits; remove it.")
    if not isinstance(fields, dict):
        raise InputError('The body must be a JSON object, such as {"text": "..."}.')
    for name in fields:
        if name not in _FIELDS:
            raise InputError(f"{_quote(name)} is not a field; use {', '.join(_FIELDS)}.")
    try:
        request = AnnotateRequest.model_validate(fields)
    except ValidationError as error:
        raise InputError(describe_error(error.errors(include_input=False)[0])) from None
    if (request.text, request.texts, request.tokens).count(None) != 2:
        raise InputError("Send exactly one of `text`, `texts` and `tokens`.")
    return request


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise InputError(f"{_quote(name)} appears twice; send each field once.")
        fields[name] = value
    return fields


def _constant(name: str) -> NoReturn:
    _malformed(f"The body holds {name}, which is not JSON; send a string in its place.")


def _quote(name: str) -> str:
    return f"`{mend_surrogates(name[:40])}{'...' * (len(name) > 40)}`"


def _malformed(detail: str) -> NoReturn:
    raise Problem(Kind.MALFORMED_BODY, detail) from None


# The standard library's parser, because it alone accepts half a surrogate pair.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_constant)
