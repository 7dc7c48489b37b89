"""Turns a request's body into checked documents and options."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from pydantic import ValidationError

from polytag import InputError
from polytag.options import Options
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import Source, joined_length, make_source
from polytag.text.normalise import mend_surrogates
from polytag_app.service.problems import Kind, Problem
from polytag_app.service.schemas import AnnotateRequest
from polytag_app.settings import Settings

_FIELDS = tuple(AnnotateRequest.model_fields)
_CHEAP_BODY = 2**18  # bytes that cost little to parse, whatever they hold
_FOR_OPTIONS = 1000  # more lists or values than a request's options can need


class Request(NamedTuple):
    sources: list[Source]
    options: Options
    size: int  # its characters, and one more for each document or given sentence


def parse_request(body: bytes, pipeline: Pipeline, settings: Settings) -> Request:
    if len(body) > _CHEAP_BODY:
        _check_structure(body, settings)
    request = _parse(body)
    documents: Sequence[str | list[list[str]]]
    if request.tokens is None:
        documents = [request.text or ""] if request.texts is None else request.texts
        n_items, n_characters = len(documents), sum(map(len, documents))
    else:
        documents = [request.tokens]
        n_items = len(request.tokens)
        n_characters = sum(map(joined_length, request.tokens)) - 1
    for kind, what, count, limit in (
        (Kind.TOO_MANY_DOCUMENTS, "documents or sentences", n_items, settings.max_documents),
        (Kind.TOO_MANY_CHARACTERS, "characters", n_characters, settings.max_characters),
    ):
        if count > limit:
            detail = f"The request has {count:,} {what} and the limit is {limit:,}; split it up."
            raise Problem(kind, detail)
    options = pipeline.options(
        request.tasks,
        split=request.split,
        offsets=request.offsets,
        markup=request.markup,
        min_score=request.min_score,
    )
    sources = [
        make_source(each, options, request.predicates, pipeline.longest) for each in documents
    ]
    return Request(sources, options, n_characters + n_items)


def describe_error(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence, without the input that pydantic would quote."""
    names = [part for part in error["loc"] if part != "query"]
    place = "".join(f"[{part}]" if isinstance(part, int) else part for part in names)
    return f"`{place}` is not valid: {error['msg'][0].lower()}{error['msg'][1:]}."


def _check_structure(body: bytes, settings: Settings) -> None:
    """Refuse more lists or values than a legal request has, before they are made into objects."""
    codes = np.frombuffer(body.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    marks = codes[~np.logical_xor.accumulate(codes == ord('"'))].tobytes()  # outside strings
    n_lists, n_values = sum(map(marks.count, (b"]", b"}", b":"))), marks.count(b",")
    # A sentence has its tokens and its predicates. A token and its index need two characters.
    has_many_lists = n_lists > 2 * settings.max_documents + _FOR_OPTIONS
    if has_many_lists or n_values > settings.max_characters + settings.max_documents + _FOR_OPTIONS:
        if has_many_lists or b'"tokens"' not in body:
            kind, limit = (
                Kind.TOO_MANY_DOCUMENTS,
                f"{settings.max_documents:,} documents or sentences",
            )
        else:
            kind, limit = Kind.TOO_MANY_CHARACTERS, f"{settings.max_characters:,} characters"
        raise Problem(kind, f"The request has more than the limit of {limit}; split it up.")


def _parse(body: bytes) -> AnnotateRequest:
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
