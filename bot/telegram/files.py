"""Fetching a file that someone has sent."""

import asyncio
import io
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from telegram import Document

from bot.settings import TELEGRAM_HOST, Settings
from bot.telegram.connection import Transport
from bot.telegram.incoming import Recording
from data.speech.messages import LARGEST_NOTE_BYTES
from data.speech.recogniser import recording_at

_MOST_FROM_TELEGRAM = 20 * 1024 * 1024
_FETCHING_S = 600  # a local Bot API server answers getFile only when it has the whole file


def is_too_large(document: Document, settings: Settings) -> bool:
    """A server of the operator's own has no limit when run with --local, and else refuses by itself."""
    is_telegrams = urlsplit(settings.telegram_api_url).hostname == TELEGRAM_HOST
    return is_telegrams and (document.file_size or 0) > _MOST_FROM_TELEGRAM


async def fetch(document: Document, transport: Transport, target: Path) -> None:
    place = (await document.get_file(read_timeout=_FETCHING_S)).file_path or ""
    if Path(place).is_absolute():  # a local server names a file on this machine
        await asyncio.to_thread(shutil.copyfile, place, target)
    else:
        with target.open("wb") as file:
            await transport.download(place, file)


async def fetch_into_memory(recording: Recording, transport: Transport) -> bytes:
    place = (await recording.get_file()).file_path or ""
    if Path(place).is_absolute():
        return await asyncio.to_thread(recording_at, Path(place))
    with io.BytesIO() as memory:
        await transport.download(place, memory, enough_bytes=LARGEST_NOTE_BYTES + 1)
        return memory.getvalue()
