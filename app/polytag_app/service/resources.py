"""The memory and the file descriptors that the service may use, and what it does use."""

import ctypes
import os
import platform
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# What the default limits let the service hold under its worst load: see `benchmarks.memory`.
_MEMORY_WITH_ONE_WORKER = 640 * 2**20
_MEMORY_FOR_WORKER = 192 * 2**20
_OWN_DESCRIPTORS = 128  # for workers' sockets, static files and the like
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def memory_limit(root: Path = Path("/")) -> int | None:
    """The bytes that this container may use, or else that the machine has. None on Windows."""
    limits = [int(text) for text in _cgroup_limits(root) if text.isdigit()]
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits, default=None)


def workers_that_fit(n_cores: int, memory: int | None) -> int:
    if memory is None:
        return n_cores
    return max(1, min(n_cores, 1 + (memory - _MEMORY_WITH_ONE_WORKER) // _MEMORY_FOR_WORKER))


def memory_in_use(pids: Iterable[int]) -> int:
    """The processes' bytes, with a page that they share counted once (PSS). Linux only."""
    total = 0
    for pid in pids:
        with suppress(OSError, IndexError):  # it has just ended
            report = Path(f"/proc/{pid}/smaps_rollup").read_text()
            total += 1024 * int(report.split("Pss:")[1].split()[0])
    return total


def connections_that_fit(wanted: int) -> int:
    """Raise the limit on open files as far as is needed and allowed."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted + _OWN_DESCRIPTORS
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return wanted
    with suppress(ValueError, OSError):
        allowed = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        soft = allowed
    return max(soft - _OWN_DESCRIPTORS, soft // 2)


def bound_kept_memory() -> None:
    """Left alone, glibc keeps the most memory that a process ever used.

    It may keep a little, since fresh pages for each reply would cost more than writing it.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 2**23)


def return_freed_memory() -> None:
    """After large work, give back the free pages that lie between those still in use."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def _cgroup_limits(root: Path) -> Iterator[str]:
    """The memory limit of this process's control group and of each above it, in either version."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers in ("", "memory"):
                name = "memory.limit_in_bytes" if controllers else "memory.max"
                own = Path(group.lstrip("/"))
                for folder in own, *own.parents:
                    with suppress(OSError):
                        path = root / "sys/fs/cgroup" / controllers / folder / name
                        yield path.read_text().strip()
