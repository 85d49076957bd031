"""The conversation in a terminal, where buttons are numbered."""

import asyncio
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from bot.conversation import Conversation
from bot.dialogue.events import Event
from bot.replies.reply import Button, Heading, Reply
from data.errors import NearbyError
from data.speech.messages import Unheard
from data.speech.models import DOES_NOT_RUN
from data.speech.recogniser import recording_at
from data.sphere import Point

_LOCAL_USER = 0
_QUIT = ("/quit", "/exit", "quit", "exit", "退出")


class Terminal:
    def __init__(self, conversation: Conversation, language_code: str | None = None) -> None:
        self._conversation = conversation
        self._event = Event(_LOCAL_USER, _LOCAL_USER, language_code=language_code)
        self._buttons: list[Button] = []

    async def start_at(self, position: Point | None, name: str | None = None) -> None:
        await self._conversation.handle(replace(self._event, position=position, place_name=name, silent=True))

    async def say(self, text: str) -> Reply:
        """A button's number or its whole label presses it."""
        names = {name: button for n, button in enumerate(self._buttons, 1) for name in (str(n), button.label)}
        pressed = names.get(text.strip())
        event = replace(self._event, button=pressed.data) if pressed else replace(self._event, text=text)
        return await self._reply_to(event)

    async def play(self, recording: Path) -> Reply:
        fetch = partial(asyncio.to_thread, recording_at, recording)
        event = await self._conversation.listen(self._event, fetch)
        if event.unheard is Unheard.FAILED:
            raise NearbyError(DOES_NOT_RUN)
        return await self._reply_to(event)

    async def _reply_to(self, event: Event) -> Reply:
        reply = await self._conversation.handle(event)
        assert reply
        self._buttons = [button for row in reply.buttons for button in row if button.data] or self._buttons
        return reply


def render(reply: Reply) -> str:
    lines = [click.style(line, bold=True) if isinstance(line, Heading) else line for line in reply.lines]
    keyboard, number = [], 0
    for row in reply.buttons:
        keyboard += [f"{button.label}: {button.url}" for button in row if button.url]
        pressable = [button for button in row if button.data]
        if pressable:
            keyboard.append(
                "  ".join(f"[{n}] {button.label}" for n, button in enumerate(pressable, number + 1))
            )
            number += len(pressable)
    return "\n".join([*lines, *([""] if keyboard else []), *keyboard])


def save_picture(picture: bytes, path: Path) -> None:
    path.write_bytes(picture)
    click.echo(f"The map is in {path}", err=True)


def prompt() -> str | None:
    """The next line that is not empty, or None at the end."""
    while True:
        try:
            line = input("\n> " if sys.stdin.isatty() else "").strip()
        except EOFError:
            return None
        if line:
            return None if line.lower() in _QUIT else line
