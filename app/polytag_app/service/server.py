"""Runs the application on uvicorn, and stops it without losing requests."""

import asyncio
import gc
import signal
import socket
from dataclasses import replace
from functools import partial
from math import ceil
from types import FrameType
from typing import Any

import uvicorn

from polytag_app.service.application import create_app
from polytag_app.service.engine import Engine
from polytag_app.service.http.listener import KEEP_ALIVE, Listener, bind
from polytag_app.service.http.protocol import Protocol
from polytag_app.service.logs import log
from polytag_app.service.resources import (
    bound_kept_memory,
    connections_that_fit,
    memory_limit,
    workers_that_fit,
)
from polytag_app.settings import Settings, usable_cores

# New objects between searches for garbage. Each search visits every open connection's, and a
# request leaves next to none.
_YOUNG_OBJECTS = 50_000


class Server(uvicorn.Server):
    def __init__(self, engine: Engine) -> None:
        settings = engine.settings
        config = uvicorn.Config(
            create_app(engine),
            http=Protocol,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE,
            timeout_lame_duck=settings.linger_seconds,
            timeout_graceful_shutdown=max(0, ceil(settings.drain_seconds) - settings.linger_seconds)
            + 1,
        )
        super().__init__(config)
        self.engine = engine

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        engine, state = self.engine, self.server_state
        sockets = bind(engine.settings.host, engine.settings.port)
        await engine.scheduler.pool.start()
        await super().startup(sockets=[])
        make_protocol = partial(
            Protocol,
            engine.metrics,
            engine.scheduler.is_full,
            config=self.config,
            server_state=state,
            app_state={},
        )
        connections: Any = state.connections
        listener: Any = Listener(sockets, make_protocol, connections, engine.settings)
        self.servers.append(listener)
        engine.metrics.connections.set_function(lambda: len(connections))
        host, port = sockets[0].getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        model = engine.bundle.manifest.name
        log("info", "serving", url=url, model=model, threads=engine.settings.threads)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this lets the process end with status 0."""
        if sig == signal.SIGINT:  # someone at a terminal, with no load balancer to wait for
            self.config.timeout_lame_duck = 0
            self.force_exit = self.should_exit
        self.should_exit = self.engine.is_draining = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log("info", "draining")
        asyncio.get_running_loop().call_later(self.engine.settings.drain_seconds, self.engine.stop)
        await super().shutdown(sockets)
        await self.engine.scheduler.pool.close()


def run_server(settings: Settings) -> None:
    bound_kept_memory()
    settings = replace(
        settings,
        threads=settings.threads or workers_that_fit(usable_cores(), memory_limit()),
        max_connections=connections_that_fit(settings.max_connections),
    )
    server = Server(engine := Engine(settings))
    engine.scheduler.pool.starter.fork_template()
    gc.set_threshold(_YOUNG_OBJECTS)
    log.open(settings.log_level, engine.metrics.dropped_lines.inc)
    try:
        server.run()
    finally:
        log.close()
