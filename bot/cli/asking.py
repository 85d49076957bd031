"""Commands that ask: chat, ask, parse, call and mcp."""

import asyncio
import json
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from data.errors import NearbyError
from data.model import Clock
from data.sphere import Point

if TYPE_CHECKING:
    from bot.replies.reply import Reply
    from bot.terminal import Terminal

MAX_LINE = 65_536
_FIRST_YEAR, _LAST_YEAR = 1971, 2999


def _position(context: click.Context, parameter: click.Parameter, text: str | None) -> Point | None:
    if text is None:
        return None
    with suppress(ValueError):
        lat, lng = map(float, text.replace("，", ",").split(","))
        if abs(lat) <= 90 and abs(lng) <= 180:
            return Point(lat, lng)
    raise click.BadParameter("expected LAT,LNG in degrees, latitude (±90) first, as in 30.2741,120.1551")


def _moment(context: click.Context, parameter: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        if _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            return moment
    raise click.BadParameter(
        f"expected an ISO time from {_FIRST_YEAR} to {_LAST_YEAR}, as in 2026-06-10T12:10+08:00"
    )


def _clock(now: datetime | None, at: Point | None = None) -> Clock:
    """A time with no offset is local to `at`, or else to this machine."""
    if now is None:
        return time.time
    if now.tzinfo is None and at:
        from data.datum import zone_at

        now = now.replace(tzinfo=ZoneInfo(zone_at(*at)))
    return now.timestamp


at_option = click.option("--at", metavar="LAT,LNG", callback=_position, help="Where you are, in WGS-84.")
demo_option = click.option("--demo", is_flag=True, help="Use an invented Hangzhou instead of your data.")

now_option = click.option("--now", metavar="ISO-TIME", callback=_moment, help="Fix the clock at this time.")
language_option = click.option(
    "--language", metavar="TAG", help="The language of your Telegram, such as en or zh-TW. Default: zh."
)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def _lines() -> Iterator[str | None]:
    """Lines of stdin; None for one past the limit, which is never held whole."""
    while line := sys.stdin.readline(MAX_LINE + 1):
        too_long = len(line.rstrip("\n")) > MAX_LINE
        yield None if too_long else line.rstrip("\r\n").removeprefix("\ufeff")
        while too_long and line and not line.endswith("\n"):
            line = sys.stdin.readline(MAX_LINE)


@asynccontextmanager
async def _terminal(
    at: Point | None, now: datetime | None, language: str | None, *, demo: bool, remember: bool
) -> AsyncIterator["Terminal"]:
    from bot.settings import load_settings
    from bot.terminal import Terminal
    from bot.wiring import advice_if_empty, open_dialogue
    from data.demo import CENTRE, CENTRE_NAME

    start = at or (CENTRE if demo else None)
    clock = _clock(now, start)
    async with open_dialogue(load_settings(), demo=demo, remember=remember, clock=clock) as conversation:
        if now is None:  # a clock that is set ahead must not erase what is still to be kept
            await conversation.expire()
        if advice := await advice_if_empty(conversation.tools):
            click.echo(advice, err=True)
        terminal = Terminal(conversation, language)
        if start:
            await terminal.start_at(start, None if at else CENTRE_NAME)
        yield terminal


@click.command()
@at_option
@now_option
@language_option
@demo_option
def chat(at: Point | None, now: datetime | None, language: str | None, demo: bool) -> None:
    """Talk to the bot in this terminal. Type a button's number to press it; Ctrl-D ends."""
    from bot.terminal import prompt, render, save_picture

    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` line editing that knows wide characters)

    # The loop runs only between prompts, so that Ctrl-C at a prompt ends the program at once.
    with asyncio.Runner() as runner:
        session = _terminal(at, now, language, demo=demo, remember=not demo)
        terminal = runner.run(session.__aenter__())
        try:
            line: str | None = "/start"
            while line is not None:
                reply = runner.run(terminal.say(line))
                click.echo(render(reply))
                if reply.picture:
                    save_picture(reply.picture, Path(tempfile.mkdtemp(prefix="nearby-")) / "map.png")
                line = prompt()
        finally:
            runner.run(session.__aexit__(None, None, None))


@click.command()
@click.argument("turns", metavar="[TEXT]...", nargs=-1)
@click.option(
    "--voice",
    "recording",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A recording, as the last turn.",
)
@at_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object a turn.")
@click.option(
    "--map",
    "map_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the last list to a PNG file.",
)
@now_option
@language_option
@demo_option
def ask(
    turns: tuple[str, ...],
    recording: Path | None,
    at: Point | None,
    as_json: bool,
    map_file: Path | None,
    now: datetime | None,
    language: str | None,
    demo: bool,
) -> None:
    """One fresh conversation; each TEXT is a turn. Leaves no user data behind."""
    from bot.settings import load_settings
    from bot.terminal import render, save_picture
    from data.speech.models import required

    if not (turns or recording):
        raise click.UsageError("Give some TEXT, or --voice FILE.")
    if recording:
        required(load_settings().speech_model).check()

    def show(number: int, said: str, reply: "Reply") -> None:
        if as_json:
            print_json(reply.as_json())
        else:
            has_several = len(turns) + bool(recording) > 1
            click.echo("\n" * bool(number) + (f"> {said}\n" if has_several else "") + render(reply))

    async def converse() -> None:
        async with _terminal(at, now, language, demo=demo, remember=False) as terminal:
            for number, text in enumerate(turns):
                reply = await terminal.say(text.encode(errors="surrogateescape").decode(errors="replace"))
                show(number, text, reply)
            if recording:
                show(len(turns), recording.name, await terminal.play(recording))
            if map_file:
                picture = (await terminal.say("/map")).picture
                if picture is None:
                    raise NearbyError(
                        "There is no list to draw: the conversation needs a question and a position."
                    )
                save_picture(picture, map_file)

    asyncio.run(converse())


@click.command("parse")
@now_option
def parse_command(now: datetime | None) -> None:
    """Read a sentence a line from stdin; print its slots as JSON."""
    from bot.language.parser import MAX_LENGTH, parse

    refused = False
    for line in _lines():
        if line is None or len(line) > MAX_LENGTH:
            refused = True
            print_json({"error": f"a sentence may have up to {MAX_LENGTH} characters"})
        else:
            print_json(parse(line).as_json(now))
    sys.exit(int(refused))


def _arguments(line: str | None) -> dict[str, Any]:
    if line is None:
        raise NearbyError(f"a line may have up to {MAX_LINE} characters")
    try:
        arguments = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise NearbyError(
            f"the line is not JSON: {'nested too deeply' if isinstance(error, RecursionError) else error}"
        ) from None
    if not isinstance(arguments, dict):
        raise NearbyError("the line must be a JSON object of arguments")
    return arguments


@click.command("call")
@click.argument("tool")
@now_option
@demo_option
def call_command(tool: str, now: datetime | None, demo: bool) -> None:
    """Run TOOL on a JSON object a line from stdin.

    The tools are charger.find, restaurant.nearby, charge.estimate and place.locate.
    """
    from bot.settings import load_settings
    from bot.wiring import open_tools
    from tools.table import call, tool_named

    tool_named(tool)

    async def run() -> bool:
        failed = False
        async with open_tools(load_settings(), demo=demo, clock=_clock(now)) as tools:
            for line in (line for line in _lines() if line is None or line.strip()):
                try:
                    print_json(await call(tools, tool, _arguments(line)))
                except NearbyError as error:
                    failed = True
                    print_json({"error": str(error)})
        return failed

    sys.exit(int(asyncio.run(run())))


@click.command()
@click.option(
    "--underscores",
    is_flag=True,
    help="List the tools as charger_find and so on, for clients that refuse a dot.",
)
@demo_option
def mcp(underscores: bool, demo: bool) -> None:
    """Serve the tools to other agents over MCP, on stdio."""
    from bot.settings import load_settings
    from bot.wiring import open_tools

    try:
        from bot.mcp_server import serve_mcp
    except ModuleNotFoundError as error:
        raise NearbyError("MCP needs the `mcp` extra: install the project as '.[all]'.") from error

    async def run() -> None:
        async with open_tools(load_settings(), demo=demo) as tools:
            await serve_mcp(tools, underscores=underscores)

    asyncio.run(run())
