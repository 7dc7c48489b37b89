"""The whole service's memory (PSS): idle, and under the worst legal load. Linux only."""

import json
import re
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from string import punctuation
from typing import Any

import click

from benchmarks.load import for_seconds, post, run_load
from benchmarks.service import Service
from benchmarks.texts import Texts, text_folder

_SIZE = 1_000_000  # characters


def with_peak[Result](service: Service, load: Callable[[], Result]) -> tuple[Result, float]:
    """What the load returns, and the most MiB in use meanwhile, sampled ten times a second."""
    peak = 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load)
        while not wait([running], 0.1).done:
            peak = max(peak, service.memory())
    return running.result(), max(peak, service.memory())


def awkward_requests(prose: str, size: int) -> dict[str, dict[str, Any]]:
    def repeated(text: str) -> str:
        return (text * (size // len(text) + 1))[:size]

    verbs = " and ".join(islice(cycle(["ran", "ate", "sang", "slept"]), 250))
    random = Random(0)
    runs = ("".join(random.choices(punctuation, k=47)) for _ in range(size // 48))
    return {
        "Prose": {"text": prose[:size]},
        "One paragraph": {"text": " ".join(prose.split())[:size]},
        "Prose as HTML": {"text": prose.replace("\n\n", "<p>")[:size], "markup": "html"},
        "No punctuation": {"text": " ".join(filter(str.isalpha, prose.lower().split()))[:size]},
        "One word": {"text": repeated("z")},
        "A token in every character": {"text": repeated("a,b;")},
        "Runs of punctuation, all different": {"text": " ".join(runs)},
        "A verb in every word": {"text": repeated("eat run sleep sing ")},
        "Given tokens of one emoji": {"tokens": [["\U0001f6b2"] * 50] * (size // 100)},
        "250 verbs with one long subject": {"text": f"The{chr(0x3000) * (size - 3000)}dog {verbs}"},
        "Five verbs with one long subject": {
            "text": f"The{chr(0x3000) * (size - 100)}\U0001f6b2 dog ran and ate and sang and slept."
        },
    }


@click.command()
@text_folder
@click.option("--workers", default=2, help="For the mixed load.")
@click.option("--seconds", default=30, help="Of the mixed load.")
@click.option("--only", default="", help="Send only the single requests that match this pattern.")
def main(folder: Path, workers: int, seconds: int, only: str) -> None:
    prose = Texts(folder).document(2 * _SIZE)
    for n_workers in 1, 2, 4:
        with Service("--threads", n_workers) as service:
            run_load(service.port, [post(text="Maria sold the boat.")] * 50, 8)
            click.echo(f"Idle with {n_workers} workers: {service.memory():.0f} MiB")

    click.echo("\n| Text | Status | Seconds | Peak MiB | MiB after |\n" + "|---" * 5 + "|")
    for name, fields in awkward_requests(prose, _SIZE).items():
        if not re.search(only, name):
            continue
        with Service("--threads", 1, "--timeout", 600) as service:
            request = post(**fields, tasks=service.client.get("/info").json()["tasks"])
            (took, [reply]), peak = with_peak(service, partial(run_load, service.port, [request]))
            cells = f"{reply.status} | {took:.1f} | {peak:.0f} | {service.memory():.0f}"
        click.echo(f"| {name} | {cells} |")

    if seconds:
        kinds = (awkward_requests(prose, each).values() for each in (_SIZE, 100_000, 20_000))
        mixed = [post(**fields) for alike in zip(*kinds, strict=True) for fields in alike]
        with Service("--threads", workers, "--timeout", seconds) as service:
            load = partial(run_load, service.port, for_seconds(seconds, cycle(mixed)), 12)
            (_, replies), peak = with_peak(service, load)
        statuses = json.dumps(Counter(reply.status for reply in replies))
        click.echo(f"\nAll at once on {workers} workers: {peak:.0f} MiB at most, {statuses}")


if __name__ == "__main__":
    main()
