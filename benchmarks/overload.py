"""Offers the service far more than it can do, and asks for /health on new connections meanwhile."""

import http.client
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import cycle
from pathlib import Path
from time import perf_counter

import click
import uvloop

from benchmarks.load import LOST, Client, for_seconds, post
from benchmarks.service import Service
from benchmarks.texts import Texts, text_folder
from benchmarks.wrk import Outcome, run_wrk


@click.command()
@text_folder
@click.option("--seconds", default=10)
@click.option("--threads", default=2)
@click.option("--size", default=0, help="Characters in a request.  [default: one sentence]")
def main(folder: Path, seconds: int, threads: int, size: int) -> None:
    source = Texts(folder)
    texts = [source.document(size) for _ in range(200)] if size else source.sentences(5000)
    with Service("--threads", threads) as service:
        clients = partial(run_wrk, service.port, texts)
        n_clients = min(64, 250_000 // (size or 1)) * threads  # as many as are never refused
        clients(n_clients, 2)
        peak = clients(n_clients, seconds // 2).rate
        loads = {
            "1,000 keep-alive clients": partial(clients, 1000, seconds),
            "5,000 keep-alive clients": partial(clients, 5000, seconds),
            "Five times the peak, on schedule": partial(
                _on_schedule, service.port, texts, 5 * peak, seconds
            ),
        }
        click.echo(f"Peak: {peak:,.0f} requests a second\n")
        click.echo("| Load | Offered | Served, of peak | No reply | Slowest /health |")
        click.echo("|---" * 5 + "|")
        for name, load in loads.items():
            outcome, slowest = _with_probes(service.port, load)
            click.echo(
                f"| {name} | {sum(outcome[1:]) / outcome.seconds:,.0f}/s"
                f" | {outcome.rate / peak:.0%} | {outcome.n_lost:.0f} | {slowest:.2f} s |"
            )


def _with_probes(port: int, load: Callable[[], Outcome]) -> tuple[Outcome, float]:
    slowest = 0.0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(load)
        while not wait([running], 0.1).done:
            start, probe = perf_counter(), http.client.HTTPConnection("127.0.0.1", port, 60)
            probe.request("GET", "/health")
            if (status := probe.getresponse().status) != 200:
                raise click.ClickException(f"/health answered {status}.")
            slowest = max(slowest, perf_counter() - start)
            probe.close()
    return running.result(), slowest


def _on_schedule(port: int, texts: list[str], rate: float, seconds: int) -> Outcome:
    """wrk waits for each reply before it sends again, so this load comes from our own client."""
    client, requests, start = Client(port), [post(text=text) for text in texts], perf_counter()
    uvloop.run(client.at_rate(for_seconds(seconds, cycle(requests)), rate))
    statuses = [reply.status for reply in client.replies]
    n_served, n_lost = statuses.count(200), statuses.count(LOST)
    return Outcome(perf_counter() - start, n_served, len(statuses) - n_served - n_lost, n_lost)


if __name__ == "__main__":
    main()
