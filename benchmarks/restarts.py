"""Two replicas behind nginx, restarted in turn under load."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import click

from benchmarks.load import for_seconds, post, run_load
from benchmarks.service import Process, Service, free_port

_CONFIGURATION = Path(__file__).parents[1] / "deploy" / "nginx.conf"


def restart_under_load(n_restarts: int) -> Counter[int]:
    """How many replies had each status."""
    replicas = [Service("--threads", 1, "--linger-seconds", 2).__enter__() for _ in range(2)]
    ports, done = [replica.port for replica in replicas], Event()
    request = post(text="The committee approved the plan after it had heard both sides. " * 20)
    try:
        with TemporaryDirectory() as scratch, start_nginx(Path(scratch), ports) as nginx:
            requests = takewhile(lambda _: not done.is_set(), for_seconds(600, repeat(request)))
            with ThreadPoolExecutor(1) as pool:
                load = pool.submit(run_load, nginx.port, requests, 16)
                try:
                    for number in range(n_restarts):
                        replicas[number % 2].__exit__()
                        replicas[number % 2].__enter__()
                finally:
                    done.set()
    finally:
        for replica in replicas:
            replica.__exit__()
    return Counter(reply.status for reply in load.result()[1])


def start_nginx(scratch: Path, ports: list[int]) -> Process:
    """The shipped configuration, before replicas on these two ports."""
    port, site = free_port(), _CONFIGURATION.read_text()
    for shipped, ours in zip((8000, 8001, 8002), (port, *ports), strict=True):
        site = site.replace(f":{shipped}", f":{ours}")
    paths = "".join(f"{kind}_temp_path {scratch}/{kind};" for kind in ("client_body", "proxy"))
    (scratch / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {scratch}/pid; events {{}}"
        f" http {{ access_log off; {paths}\n{site} }}"
    )
    return Process(["nginx", "-e", "stderr", "-c", scratch / "nginx.conf"], port, "/ready")


@click.command()
@click.option("--restarts", default=10)
def main(restarts: int) -> None:
    click.echo(f"Replies by status over {restarts} restarts: {dict(restart_under_load(restarts))}")


if __name__ == "__main__":
    main()
