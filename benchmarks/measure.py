"""Timing that the benchmarks share."""

import os
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from tests.doubles.process import environment


class Run(NamedTuple):
    seconds: float
    peak_mb: float


def run(command: list[object], data_dir: Path) -> Run:
    started = time.perf_counter()
    child = subprocess.Popen(
        list(map(str, command)),
        env=environment(data_dir),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024)


async def milliseconds(work: Callable[..., Awaitable[object]], inputs: Iterable[object]) -> list[float]:
    """Sorted."""
    times = []
    for given in inputs:
        started = time.perf_counter()
        await work(given)
        times.append((time.perf_counter() - started) * 1000)
    return sorted(times)


def p99(times: list[float]) -> float:
    return times[round(0.99 * (len(times) - 1))]
