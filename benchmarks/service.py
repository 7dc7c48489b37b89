"""A real server in a process of its own, on loopback. The tests use it too."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal, Self

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from polytag_app.service.resources import memory_in_use

POLYTAG = (sys.executable, "-m", "polytag_app")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def memory(pid: int, measure: Literal["VmRSS", "VmHWM", "RssAnon"] = "VmRSS") -> float:
    """The MiB that a process has in use, ever had, or has apart from mapped files. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{measure}:")[1].split()[0]) / 1024


class Process:
    """A program that listens on `port`, started on entry and stopped on exit."""

    def __init__(
        self, command: Sequence[object], port: int, ready: str, env: Mapping[str, str] | None = None
    ) -> None:
        self.command = list(map(str, command))
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self._ready = ready
        self._env = os.environ | dict(env or {})

    def __enter__(self) -> Self:
        self._log = NamedTemporaryFile()
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.process = subprocess.Popen(
            self.command, stdout=self._log, stderr=self._log, env=self._env
        )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if self.client.get(self._ready).is_success:
                    return self
            time.sleep(0.01)
        log = self.log()
        self.__exit__()
        raise RuntimeError(f"{self.command[0]} did not start:\n{log}")

    def __exit__(self, *error: object) -> None:
        self.client.close()
        self.process.terminate()
        try:
            self.process.wait(15)
        finally:
            self.process.kill()
            self._log.close()

    def log(self) -> str:
        return Path(self._log.name).read_text(encoding="utf-8")


class Service(Process):
    def __init__(
        self,
        *options: object,
        program: Sequence[object] = (*POLYTAG, "serve"),
        port: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        port = port or free_port()
        command = [*program, "--port", port, "--linger-seconds", 0, *options]
        super().__init__(command, port, "/ready", env)

    def annotate(self, **fields: object) -> list[Any]:
        documents: list[Any] = (
            self.client.post("/annotate", json=fields).raise_for_status().json()["documents"]
        )
        return documents

    def processes(self) -> list[psutil.Process]:
        """The server, and then every process that it has started."""
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def memory(self) -> float:
        """The MiB that they have in use, with a page that they share counted once. Linux only."""
        return memory_in_use(process.pid for process in self.processes()) / 2**20

    def workers(self) -> list[psutil.Process]:
        """On Linux, where they are forked from the server's one child."""
        [template] = psutil.Process(self.process.pid).children()
        return template.children()

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )
