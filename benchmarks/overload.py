"""Offers five times what the service can do, and watches what it does."""

import asyncio
from collections import Counter
from itertools import cycle, repeat
from pathlib import Path
from statistics import quantiles

import click
import uvloop

from benchmarks.load import Client, for_seconds, get, post, run_load
from benchmarks.service import Service
from benchmarks.texts import Texts, text_folder


@click.command()
@text_folder
@click.option("--seconds", default=20.0)
@click.option("--threads", default=1)
def main(folder: Path, seconds: float, threads: int) -> None:
    texts = Texts(folder)
    click.echo("| Request | Peak | Offered | Served | Statuses | /health, 99% / worst |")
    click.echo("|---" * 6 + "|")
    for size in (120, 500, 2000, 20_000):
        requests = [post(text=texts.document(size)) for _ in range(min(1000, 2_000_000 // size))]
        n_connections = min(64, 250_000 // size)  # as many as are never refused
        with Service("--threads", threads) as service:
            took, replies = run_load(
                service.port, for_seconds(seconds / 3, cycle(requests)), n_connections
            )
            peak = sum(reply.status == 200 for reply in replies) / took
            load, probe, n_served = uvloop.run(_overload(service.port, requests, 5 * peak, seconds))
        statuses = Counter(reply.status for reply in (*load.replies, *probe.replies))
        health = [1000 * reply.seconds for reply in probe.replies]
        click.echo(
            f"| {size:,} characters | {peak:.0f}/s | {len(load.replies) / seconds:.0f}/s"
            f" | {n_served / seconds / peak:.0%} of peak | {', '.join(map(str, sorted(statuses)))}"
            f" | {quantiles(health, n=100)[-1]:.0f} / {max(health):.0f} ms |"
        )


async def _overload(
    port: int, requests: list[bytes], rate: float, seconds: float
) -> tuple[Client, Client, int]:
    """Also returns how many requests were served while the load lasted."""
    load, probe = Client(port), Client(port)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(load.at_rate(for_seconds(seconds, cycle(requests)), rate))
        tasks.create_task(probe.at_rate(for_seconds(seconds, repeat(get("/health"))), 20))
        await asyncio.sleep(seconds)
        n_served = sum(reply.status == 200 for reply in load.replies)
    return load, probe, n_served


if __name__ == "__main__":
    main()
