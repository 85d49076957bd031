"""A module of ours in a process of its own, which answers each request with a line of JSON."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TextIO


class Stopped(Exception):
    """The child could not start, or crashed, or was stuck."""


class Child:
    """It is started by the first request, and again by the first after a crash or a rest."""

    def __init__(self, module: str, *arguments: str) -> None:
        # -P keeps a `data` folder in the working directory from shadowing this package.
        self._command = [sys.executable, "-P", "-m", module, *arguments]
        self._one_at_a_time = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self._stop()
        self._process = self._process or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's complaints quote what it was given
            start_new_session=True,  # Ctrl-C is for the parent, which finishes what is in hand
        )
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _exchange(self, request: bytes, stuck_s: float) -> Any:
        process = self._started()
        assert process.stdin and process.stdout
        watchdog = threading.Timer(stuck_s, process.kill)
        watchdog.start()
        try:
            process.stdin.write(request)
            process.stdin.flush()
            return json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self._stop()
            raise
        finally:
            watchdog.cancel()

    async def ask(self, request: bytes, stuck_s: float) -> Any:
        try:
            return await asyncio.wrap_future(self._one_at_a_time.submit(self._exchange, request, stuck_s))
        except (OSError, ValueError):
            raise Stopped from None

    def rest(self) -> None:
        """End the process, once it has answered what it was asked."""
        self._one_at_a_time.submit(self._stop)

    def close(self) -> None:
        self._one_at_a_time.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            process.kill()  # so that a request in hand ends at once
        self._one_at_a_time.shutdown()
        self._stop()


def line_to_parent() -> TextIO:
    """For the child. What a library prints cannot get into it, and a crash leaves no memory on the disk."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return answers
