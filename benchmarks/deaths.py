"""Kills a worker again and again, while the service is under load. Linux only."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from random import choice

import click
import psutil

from benchmarks.load import Reply, for_seconds, post, run_load
from benchmarks.service import Service
from benchmarks.texts import Texts, text_folder


def kill_under_load(
    service: Service, requests: list[bytes], seconds: float, interval: float = 1
) -> list[Reply]:
    with ThreadPoolExecutor(1) as pool:
        load = pool.submit(run_load, service.port, for_seconds(seconds, cycle(requests)), 8)
        while not wait([load], interval).done:
            with suppress(psutil.NoSuchProcess, IndexError):
                choice(service.workers()).kill()
    return load.result()[1]


@click.command()
@text_folder
@click.option("--seconds", default=30)
def main(folder: Path, seconds: int) -> None:
    texts = Texts(folder)
    sizes = [120] * 200 + [5000] * 20 + [100_000]
    with Service("--threads", 2) as service:
        replies = kill_under_load(service, [post(text=texts.document(n)) for n in sizes], seconds)
        n_deaths = service.metric("polytag_worker_deaths_total")
    statuses = dict(Counter(reply.status for reply in replies))
    click.echo(f"Replies by status over {n_deaths:.0f} deaths: {statuses}")


if __name__ == "__main__":
    main()
