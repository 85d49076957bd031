"""The queue for the process that listens, which runs only while notes come."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from data.child import Child, Stopped
from data.speech.messages import LARGEST_NOTE_BYTES, Guide, NotHeard, Request, Transcript, Unheard
from data.speech.models import SpeechModel

WORKER = "data.speech.worker"
MOST_IN_HAND = 16  # of short notes, the last then waits for about half a minute
STUCK_S = 120

Fetch = Callable[[], Awaitable[bytes]]


def recording_at(path: Path) -> bytes:
    """Of a file past the limit, only enough to show that it is."""
    with path.open("rb") as file:
        return file.read(LARGEST_NOTE_BYTES + 1)


class Recogniser:
    def __init__(self, model: SpeechModel, idle_s: float) -> None:
        self.model, self._idle_s = model, idle_s
        self._child = Child(WORKER, str(model.folder.absolute()))
        self._in_hand = 0
        self._rest: asyncio.TimerHandle | None = None

    async def _transcript(self, recording: bytes, guide: Guide) -> Transcript:
        if len(recording) > LARGEST_NOTE_BYTES:
            raise NotHeard(Unheard.TOO_LONG)
        request = Request(guide=guide, size=len(recording)).model_dump_json().encode()
        try:
            answer = await self._child.ask(request + b"\n" + recording, STUCK_S)
        except Stopped:
            raise NotHeard(Unheard.FAILED) from None
        if isinstance(answer, str):
            raise NotHeard(Unheard(answer))
        return Transcript.model_validate(answer)

    async def hear(self, fetch: Fetch, guide: Guide) -> Transcript:
        """The recording is fetched only once it has a place in the queue. Raises `NotHeard`."""
        if self._in_hand >= MOST_IN_HAND:
            raise NotHeard(Unheard.BUSY)
        self._in_hand += 1
        self._stay_awake()
        try:
            return await self._transcript(await fetch(), guide)
        finally:
            self._in_hand -= 1
            if not self._in_hand:
                self._rest = asyncio.get_running_loop().call_later(self._idle_s, self._child.rest)

    async def runs(self) -> bool:
        """Whether the model loads, as it does before any recording is looked at."""
        try:
            await self._transcript(b"", Guide(prompts={}, usual="en"))
        except NotHeard as refusal:
            return refusal.why is not Unheard.FAILED
        return True

    def _stay_awake(self) -> None:
        if self._rest:
            self._rest.cancel()

    def close(self) -> None:
        self._stay_awake()
        self._child.close()
