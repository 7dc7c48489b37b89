"""Starts polytag and spaCy behind each interface, on one thread, with spaCy at its best."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any, Protocol

from benchmarks.service import POLYTAG, Service

SYSTEMS = ("polytag", "spacy")

_RIVAL = (sys.executable, "-m", "benchmarks.rival")
_BATCH_SIZES = (8, 16, 32, 64, 128, 256)


class Library(Protocol):
    def __call__(self, calls: Sequence[Sequence[str]], **options: Any) -> list[float]:
        """The seconds that each call took."""


@contextmanager
def library(system: str, env: Mapping[str, str]) -> Iterator[Library]:
    command = [sys.executable, "-m", "benchmarks.library", system]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, env=os.environ | dict(env), text=True
    ) as child:

        def run(calls: Sequence[Sequence[str]], **options: Any) -> list[float]:
            assert child.stdin
            assert child.stdout
            print(json.dumps([calls, options]), file=child.stdin, flush=True)
            seconds: list[float] = json.loads(child.stdout.readline())
            return seconds

        run([["Warm up."]])
        yield run


def server(system: str, env: Mapping[str, str]) -> Service:
    program = (*(POLYTAG if system == "polytag" else _RIVAL), "serve")
    return Service("--threads", 1, "--timeout", 600, program=program, env=env)


def time_command(system: str, env: Mapping[str, str], path: Path, options: Sequence[str]) -> float:
    """Seconds from starting the command to its end, with a document on each line of `path`."""
    ours = (*POLYTAG, "annotate", "--input", "lines", "--threads", "1", *options)
    command = [*(ours if system == "polytag" else (*_RIVAL, "annotate")), str(path)]
    start = perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | dict(env))
    return perf_counter() - start


def tune_spacy(sample: list[str], scratch: Path) -> dict[str, str]:
    """The environment in which spaCy is fastest: its batch size, and its BLIS kernel."""
    # The last would have both systems compile their source at every start.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    trials = []
    for env in _kernels(scratch):
        with library("spacy", env) as run:
            run([sample])
            for size in _BATCH_SIZES:
                trials.append(
                    (min(run([sample] * 2, batch_size=size)), env | {"RIVAL_BATCH_SIZE": str(size)})
                )
    return min(trials, key=lambda trial: trial[0])[1]


def _kernels(scratch: Path) -> Iterator[dict[str, str]]:
    """BLIS takes a slow kernel on CPUs newer than itself, unless told that they are Skylake."""
    yield {}
    cpu = Path("/proc/cpuinfo")
    if shutil.which("cc") and cpu.exists() and "avx512vl" in cpu.read_text():
        shim = scratch / "skylake.so"
        source = b"int bli_cpuid_query_id(void) { return 0; }"
        subprocess.run(["cc", "-shared", "-xc", "-o", shim, "-"], input=source, check=True)
        yield {"LD_PRELOAD": str(shim)}
