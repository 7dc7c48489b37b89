"""What callers send, and the replies that wrap the library's results."""

from typing import Annotated, Literal

import msgspec
from pydantic import BaseModel, ConfigDict, Field

from polytag import Document
from polytag.options import Markup, Offsets, Split

Strings = Annotated[list[str], Field(fail_fast=True)]
Indexes = Annotated[list[int], Field(fail_fast=True)]


class AnnotateRequest(BaseModel):
    """Exactly one of `text`, `texts` and `tokens`, with options."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={
            "examples": [{"text": "Maria sold the boat in May."}],
            "oneOf": [
                {"required": [name], "properties": {name: {"type": kind}}}
                for name, kind in (("text", "string"), ("texts", "array"), ("tokens", "array"))
            ],
        },
    )

    text: str | None = Field(None, description="One raw document.")
    texts: Strings | None = Field(None, description="Raw documents.")
    tokens: Annotated[list[Strings], Field(fail_fast=True)] | None = Field(
        None,
        description="One document as your own sentences and tokens, kept exactly. Offsets index"
        " all tokens joined by single spaces.",
    )
    tasks: Strings | None = Field(
        None, description="Tasks listed by /info. The default is pos, chunk, ner and srl."
    )
    split: Split = Field(
        "auto",
        description="For raw text. `auto`: the model finds sentence ends, helped by the layout."
        " `lines`: each line is a sentence. `none`: each document is a sentence.",
    )
    predicates: Annotated[list[Indexes], Field(fail_fast=True)] | None = Field(
        None, description="With `tokens`: for each sentence, exactly the tokens that get frames."
    )
    offsets: Offsets = Field(
        "codepoint", description="What offsets count. Use `utf16` from JavaScript and Java."
    )
    markup: Markup = Field(
        "none",
        description="For raw text. With `markdown` or `html`, only the prose is read, and offsets"
        " still index the document as it was sent.",
    )
    min_score: float | None = Field(
        None,
        ge=0,
        le=1,
        description="Keep entities and arguments by `score` alone. By default one is kept if it"
        " probably has some label, so its `score` may be low.",
    )


class AnnotateReply(msgspec.Struct):
    """One document for each that was sent."""

    model: str
    documents: list[Document]


class Status(BaseModel):
    status: Literal["ok"] = "ok"


class ModelInfo(BaseModel):
    name: str
    hash: str = Field(description="The SHA-256 of the manifest, which holds every file's own.")


class Info(BaseModel):
    version: str
    model: ModelInfo
    tasks: list[str]
    labels: dict[str, dict[str, str]] = Field(description="For each layer, each label's gloss.")
    limits: dict[str, int | float]


class SimilarWord(BaseModel):
    word: str
    score: float


class SimilarReply(BaseModel):
    word: str
    similar: list[SimilarWord]
