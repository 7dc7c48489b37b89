"""Runs the application on uvicorn, and stops it without losing requests."""

import asyncio
import ctypes
import gc
import platform
import signal
import socket
from math import ceil
from types import FrameType

import uvicorn

from polytag_app.service.application import create_app
from polytag_app.service.engine import Engine
from polytag_app.service.logs import configure_logs, logger
from polytag_app.settings import Settings

_M_MMAP_THRESHOLD = -3
_KEEP_ALIVE = 75  # seconds: longer than proxies keep an idle connection, so they close it first


class Server(uvicorn.Server):
    def __init__(self, engine: Engine) -> None:
        settings = engine.settings
        config = uvicorn.Config(
            create_app(engine),
            host=settings.host,
            port=settings.port,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_lame_duck=settings.linger_seconds,
            timeout_graceful_shutdown=max(0, ceil(settings.drain_seconds) - settings.linger_seconds)
            + 1,
        )
        super().__init__(config)
        self.engine = engine

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        host, port = self.servers[0].sockets[0].getsockname()[:2]
        fields = {
            "url": f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}",
            "model": self.engine.bundle.manifest.name,
            "threads": self.engine.settings.threads,
        }
        logger.info("serving", extra={"fields": fields})

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this lets the process end with status 0."""
        if sig == signal.SIGINT:  # someone at a terminal, with no load balancer to wait for
            self.config.timeout_lame_duck = 0
            self.force_exit = self.should_exit
        self.should_exit = self.engine.is_draining = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        logger.info("draining")
        asyncio.get_running_loop().call_later(self.engine.settings.drain_seconds, self.engine.stop)
        await super().shutdown(sockets)
        self.engine.scheduler.join()


def _return_freed_memory() -> None:
    """Left alone, glibc keeps for each thread the most memory that it ever used."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**17)


def run_server(settings: Settings) -> None:
    _return_freed_memory()
    configure_logs(settings.log_level)
    server = Server(Engine(settings))
    gc.freeze()  # the model's tables never need to be searched for garbage
    server.run()
