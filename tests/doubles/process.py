"""The installed command, run as an operator runs it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.doubles.bot_api import TOKEN

NEARBY = str(Path(sys.executable).parent / "nearby")
ADMIN = 1


def environment(folder, **settings):
    """None of the developer's own settings or proxies reach the command."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(("NEARBY_", "TELEGRAM_")) or name.upper().endswith("_PROXY"))
    }
    return inherited | {"NEARBY_DATA_DIR": str(folder)} | settings


def engines_of(parent, module="data.maps.engine"):
    children = (
        pid
        for task in Path(f"/proc/{parent}/task").iterdir()
        for pid in (task / "children").read_text().split()
    )
    return [int(pid) for pid in children if module.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()]


class Command:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, stdin="", ok=True, **settings):
        done = subprocess.run(
            [NEARBY, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=environment(self.folder, **settings),
            cwd=self.folder.parent,
            timeout=120,
        )
        assert "Traceback" not in done.stderr and "internal error" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    def json(self, *arguments, **more):
        return [json.loads(line) for line in self(*arguments, **more).stdout.splitlines()]

    def call(self, tool, **arguments):
        return self.json("call", tool, stdin=json.dumps(arguments))[0]


class Served:
    """`nearby serve` against a Bot API double."""

    def __init__(self, api, folder):
        self.api, self.folder, self.process = api, folder, None
        self._log = folder.parent / "serve.log"

    async def start(self, *arguments, command=(NEARBY, "serve"), **settings):
        usual = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.api.url}
        usual |= {"NEARBY_ADMIN_IDS": str(ADMIN), "NEARBY_SEND_RATE": "0"}
        self.api.ready.clear()
        with self._log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *command,
                *arguments,
                env=environment(self.folder, **usual | settings),
                cwd=self.folder.parent,
                stdout=log,
                stderr=log,
            )
        waits = [asyncio.create_task(waiting) for waiting in (self.api.ready.wait(), self.process.wait())]
        await asyncio.wait(waits, timeout=60, return_when=asyncio.FIRST_COMPLETED)
        for waiting in waits:
            waiting.cancel()
        assert self.api.ready.is_set(), self.log

    async def stop(self, how=signal.SIGTERM):
        if self.process and self.process.returncode is None:
            self.process.send_signal(how)
            await asyncio.wait_for(self.process.wait(), 60)
        return self.process and self.process.returncode

    async def kill(self):
        """The messages that hung at Telegram are lost with their sender."""
        await self.stop(signal.SIGKILL)
        await self.api.drop_hanging()

    @property
    def log(self):
        return self._log.read_text("utf-8")
