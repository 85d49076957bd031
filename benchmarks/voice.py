"""Whether a voice note gives the same search as its text, beside the bare recogniser; and corrections.

python -m benchmarks.voice MODEL FOLDER…    each FOLDER has notes and a notes.jsonl; see `benchmarks.speaking`
python -m benchmarks.voice --corrections tuned|unseen
"""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from bot.conversation import Conversation
from bot.dialogue.events import Event
from bot.replies.reply import Reply
from bot.settings import Settings
from bot.wiring import open_dialogue
from data.demo import CENTRE
from data.speech.sound import RATE, samples_of

NOW = datetime.fromisoformat("2026-06-10T14:00+08:00").timestamp
HEADING = "| notes | by | right | Mandarin | English | worst voice | wrong, all read | s: median, most |"
PEOPLE = count(1)
Recognise = Callable[[Event, Path], Awaitable[Reply | None]]


class Trial(NamedTuple):
    language: str
    voice: str | None
    is_right: bool
    is_warned_of: bool  # by more than the line of what was heard
    seconds: float
    length_s: float


def lines_of(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def search_of(reply: Reply | None) -> object:
    return reply and (reply.act, json.dumps(reply.query, sort_keys=True).lower(), [i.id for i in reply.items])


async def newcomer(conversation: Conversation, line: dict) -> Callable[..., Event]:
    """In the middle of the demo city, with any turn before already typed."""
    user = next(PEOPLE)
    event = partial(Event, user, user, language_code=line["lang"])
    await conversation.handle(event(position=CENTRE, silent=True))
    if line.get("after"):
        await conversation.handle(event(text=line["after"]))
    return event


async def typed(conversation: Conversation, line: dict, text: str) -> Reply | None:
    return await conversation.handle((await newcomer(conversation, line))(text=text))


def ours(conversation: Conversation) -> Recognise:
    async def recognise(event: Event, note: Path) -> Reply | None:
        return await conversation.handle(
            await conversation.listen(event, partial(asyncio.to_thread, note.read_bytes))
        )

    return recognise


def bare(conversation: Conversation, model: str) -> Recognise:
    """faster-whisper as it comes, with its voice filter, every core, and the language given."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from faster_whisper import WhisperModel

    whisper = WhisperModel(model, "cpu", compute_type="int8", cpu_threads=os.cpu_count())

    async def recognise(event: Event, note: Path) -> Reply | None:
        segments, _ = whisper.transcribe(str(note), event.language_code, vad_filter=True)
        text = "".join(segment.text for segment in segments).strip()
        return await conversation.handle(replace(event, text=text)) if text else None

    return recognise


async def trial(conversation: Conversation, recognise: Recognise, folder: Path, line: dict) -> Trial | None:
    """None where not even the text is understood. Noise alone is right if it gives no search."""
    expected = await typed(conversation, line, line["text"]) if "text" in line else None
    if expected and expected.act == "not_understood":
        return None
    event, note = (await newcomer(conversation, line))(), folder / line["file"]
    started = time.perf_counter()
    reply = await recognise(event, note)
    seconds = time.perf_counter() - started
    is_refused = reply is None or reply.act == "not_understood"
    is_right = search_of(reply) == search_of(expected) if expected else is_refused
    length_s = len(samples_of(note.read_bytes())) / RATE
    return Trial(
        line["lang"], line.get("voice"), is_right, is_refused or bool(reply.unparsed), seconds, length_s
    )


def share(trials: list[Trial]) -> str:
    right = sum(one.is_right for one in trials)
    return f"{right} of {len(trials)} ({right / len(trials):.0%})"


def worst_voice(trials: list[Trial]) -> str:
    voices = sorted({one.voice for one in trials if one.voice})
    by_voice = [[one for one in trials if one.voice == voice] for voice in voices]
    worst = min(by_voice, key=lambda its: mean(one.is_right for one in its), default=None)
    return f"{worst[0].voice}: {share(worst)}" if worst else "–"


def row(folder: Path, name: str, trials: list[Trial]) -> str:
    by_language = [share([one for one in trials if one.language == language]) for language in ("zh", "en")]
    unwarned = sum(not (one.is_right or one.is_warned_of) for one in trials)
    times = [one.seconds for one in trials if 4 <= one.length_s <= 6]
    timing = f"{median(times):.1f}, {max(times):.1f} of {len(times)}" if times else "–"
    cells = [folder.name, name, share(trials), *by_language, worst_voice(trials), str(unwarned), timing]
    return f"| {' | '.join(cells)} |"


async def notes(model: str, folders: list[Path]) -> None:
    async with open_dialogue(
        Settings(voice_model=model), demo=True, remember=False, clock=NOW
    ) as conversation:
        contenders = {"Nearby": ours(conversation), "bare": bare(conversation, model)}
        assert await conversation.recogniser.runs()
        print(HEADING)
        print("|---" * 8 + "|")
        for folder in folders:
            trials = {name: [] for name in contenders}
            for line in lines_of(folder / "notes.jsonl"):
                for name, recognise in contenders.items():  # in turns, since a shared machine's speed drifts
                    trials[name].append(await trial(conversation, recognise, folder, line))
            for name, its_trials in trials.items():
                print(row(folder, name, list(filter(None, its_trials))), flush=True)


async def corrections(name: str) -> None:
    """The baseline is the same two turns typed, where the second is an ordinary follow-up."""
    lines = lines_of(Path(__file__).with_name("spoken") / f"corrections-{name}.jsonl")
    async with open_dialogue(Settings(), demo=True, remember=False, clock=NOW) as conversation:
        for way in ("as a correction", "as a follow-up"):
            right = asked = 0
            for line in lines:
                event = await newcomer(conversation, line)
                first = (
                    event(spoken=(line["heard"],)) if way == "as a correction" else event(text=line["heard"])
                )
                await conversation.handle(first)
                reply = await conversation.handle(event(text=line["correction"]))
                is_right = search_of(reply) == search_of(await typed(conversation, line, line["meant"]))
                right += is_right
                asked += not is_right and bool(reply.unparsed or reply.act == "question")
            print(f"{way}: {right} of {len(lines)} right; {asked} more asked back or left words unread")


if __name__ == "__main__":
    if sys.argv[1] == "--corrections":
        asyncio.run(corrections(sys.argv[2]))
    else:
        asyncio.run(notes(sys.argv[1], list(map(Path, sys.argv[2:]))))
