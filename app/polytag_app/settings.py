"""The service's settings. Each is an option of `polytag serve` and a `POLYTAG_` variable."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from polytag.pipeline.batches import TOKEN_BUDGET
from polytag.pipeline.sources import LONGEST_SENTENCE

POSITIVE = click.IntRange(min=1)
MODEL_HELP = "A bundle's folder.  [default: the shipped model]"
THREADS_HELP = "How many cores to use.  [default: all that this process may use]"


def _setting(default: Any, kind: Any, description: str, **extra: Any) -> Any:
    return field(default=default, metadata={"type": kind, "help": description, **extra})


@dataclass(frozen=True)
class Settings:
    host: str = _setting("127.0.0.1", str, "The address to listen on.")
    port: int = _setting(8000, click.IntRange(0, 65535), "The port to listen on.")
    threads: int = _setting(
        None, POSITIVE, "Worker processes.  [default: one for each core, as far as memory allows]"
    )
    model: Path | None = _setting(None, click.Path(path_type=Path), MODEL_HELP, metavar="DIR")
    api_key: str | None = _setting(None, str, "Require `Authorization: Bearer KEY`.", metavar="KEY")
    cors_origin: tuple[str, ...] = _setting(
        (), str, "Let in browsers on this origin. Repeatable.", multiple=True, metavar="URL"
    )
    max_body_bytes: int = _setting(8 * 2**20, POSITIVE, "The largest request body.")
    max_characters: int = _setting(1_000_000, POSITIVE, "Characters in a request.")
    max_documents: int = _setting(10_000, POSITIVE, "Documents or given sentences in a request.")
    max_sentence_tokens: int = _setting(
        LONGEST_SENTENCE, POSITIVE, "Tokens in a sentence. A longer one in raw text is split."
    )
    max_pairs: int = _setting(10_000_000, POSITIVE, "(Predicate, token) pairs in a request.")
    max_reply_bytes: int = _setting(128 * 2**20, POSITIVE, "The largest reply.")
    max_connections: int = _setting(10_000, POSITIVE, "Open connections.")
    max_waiting_characters: int = _setting(
        300_000, POSITIVE, "Work that may wait for each worker; small requests get as much again."
    )
    timeout: float = _setting(60.0, click.FloatRange(0, min_open=True), "Seconds for a request.")
    client_timeout: float = _setting(
        20.0, click.FloatRange(0, min_open=True), "Seconds that a client may stall for."
    )
    token_budget: int = _setting(
        TOKEN_BUDGET, click.IntRange(min=TOKEN_BUDGET), "Tokens in one run of the encoder."
    )
    linger_seconds: int = _setting(
        2, click.IntRange(min=0), "After SIGTERM, how long to keep accepting while /ready fails."
    )
    drain_seconds: float = _setting(
        8.0, click.FloatRange(0), "After SIGTERM, when requests still running get 503."
    )
    log_level: str = _setting(
        "info", click.Choice(["debug", "info", "warning", "error"], False), "What to log."
    )


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())
