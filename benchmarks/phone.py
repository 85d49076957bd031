"""Draws a conversation with the demo in each language at a phone's width, and counts its lines.

python -m benchmarks.phone FOLDER    # needs Debian's fonts-noto-cjk, -noto-color-emoji and -dejavu-core
"""

import asyncio
import re
import sys
import tempfile
from datetime import datetime
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from bot.replies.layout import COLUMNS, height
from bot.replies.reply import Heading, Reply
from bot.settings import Settings
from bot.terminal import Terminal
from bot.wiring import open_dialogue
from data.demo import CENTRE

NOW = datetime.fromisoformat("2026-06-10T14:00+08:00")
CONVERSATIONS = {
    "zh-Hans": [
        "六百米内有厕所的快充，还要充四十分钟",
        "第二个几点开始便宜",
        "帮我选一个",
    ],
    "zh-Hant": ["四個人三百以內，明天中午營業的餐廳", "哪間評分最高", "有包廂嗎", "怎麼走"],
    "en": [
        "fast chargers with toilets within 600 m, charging for 40 minutes",
        "when is the second one cheapest?",
        "pick one for me",
    ],
}

_FONTS = Path("/usr/share/fonts")
_SIZE, _LINE, _PAD, _KEY = 24, 34, 14, 50
_TEXT_WIDTH = COLUMNS * _SIZE // 2
_BUBBLE = _TEXT_WIDTH + 2 * _PAD
_SCREEN = _BUBBLE + 60
_EMOJI_SIZE = 109  # the only one that the font has
_EMOJI = re.compile("([\U0001f000-\U0001faff⚡⚪⛔⚠☎☑])")
_SIGNS = "·•☐✗⋯"  # that the Chinese font lacks, or sets too wide
_RUNS = re.compile(f"{_EMOJI.pattern}|([{_SIGNS}])")
_PIECES = re.compile(r"[!-~]+|.")
_WALL, _OURS, _THEIRS, _KEYS, _INK = "#cfdcc8", "white", "#e3fbcf", "#8fa88c", "#1c1c1c"


@cache
def _font(*, bold: bool, for_signs: bool) -> ImageFont.FreeTypeFont:
    if for_signs:
        return ImageFont.truetype(next(_FONTS.rglob("DejaVuSans.ttf")), _SIZE)
    name = f"NotoSansCJK-{'Bold' if bold else 'Regular'}.ttc"
    return ImageFont.truetype(next(_FONTS.rglob(name)), _SIZE, index=2)


@cache
def _emoji(sign: str) -> Image.Image:
    font = ImageFont.truetype(next(_FONTS.rglob("NotoColorEmoji.ttf")), _EMOJI_SIZE)
    picture = Image.new("RGBA", (136, 128))
    ImageDraw.Draw(picture).text((0, 0), sign, font=font, embedded_color=True)
    return picture.resize((_SIZE + 2, _SIZE))


def _length(text: str, *, bold: bool = False) -> int:
    runs = filter(None, _RUNS.split(_EMOJI.sub("口", text)))
    return round(sum(_font(bold=bold, for_signs=run in _SIGNS).getlength(run) for run in runs))


def _wrapped(line: str, *, bold: bool = False) -> list[str]:
    rows = [""]
    for piece in _PIECES.findall(line):
        if _length(rows[-1] + piece.rstrip(), bold=bold) > _TEXT_WIDTH:
            rows.append("")
        rows[-1] += piece
    return rows


class _Screen:
    def __init__(self) -> None:
        self.picture = Image.new("RGB", (_SCREEN, 6000), _WALL)
        self.draw, self.top = ImageDraw.Draw(self.picture), _PAD

    def _write(self, left: int, top: int, text: str, colour: str = _INK, *, bold: bool = False) -> None:
        for part in filter(None, _RUNS.split(text)):
            if _EMOJI.fullmatch(part):
                self.picture.paste(_emoji(part), (left, top + 6), _emoji(part))
            else:
                font = _font(bold=bold, for_signs=part in _SIGNS)
                self.draw.text((left, top + _SIZE + 3), part, colour, font, anchor="ls")
            left += _length(part, bold=bold)

    def _bubble(self, left: int, wide: int, rows: list[tuple[str, bool]], colour: str) -> None:
        bottom = self.top + len(rows) * _LINE + _PAD
        self.draw.rounded_rectangle((left, self.top, left + wide, bottom), _PAD, colour)
        for number, (row, bold) in enumerate(rows):
            self._write(left + _PAD, self.top + _PAD // 2 + number * _LINE, row, bold=bold)
        self.top = bottom + 4

    def _keys(self, labels: list[str]) -> None:
        wide = (_BUBBLE + 4) // len(labels)
        for number, label in enumerate(labels):
            left = _PAD + number * wide
            self.draw.rounded_rectangle((left, self.top, left + wide - 4, self.top + _KEY - 4), 8, _KEYS)
            self._write(left + (wide - _length(label)) // 2, self.top + 4, label, "white")
        self.top += _KEY

    def add(self, said: str, reply: Reply) -> None:
        rows = _wrapped(said)
        wide = max(map(_length, rows)) + 2 * _PAD
        self._bubble(_SCREEN - _PAD - wide, wide, [(row, False) for row in rows], _THEIRS)
        self.top += _PAD // 2
        lines = [(part, isinstance(line, Heading)) for line in reply.lines for part in line.split("\n")]
        answer = [(row, bold) for line, bold in lines for row in _wrapped(line, bold=bold)]
        self._bubble(_PAD, _BUBBLE, answer, _OURS)
        for row in reply.buttons:
            self._keys([button.label for button in row])
        self.top += _PAD

    def drawn(self) -> Image.Image:
        return self.picture.crop((0, 0, _SCREEN, self.top))


def _side_by_side(turns: list[tuple[str, Reply]]) -> Image.Image:
    """The first turn on one screen, and the rest on a second."""
    screens = [_Screen(), _Screen()]
    for number, turn in enumerate(turns):
        screens[min(number, 1)].add(*turn)
    whole = Image.new("RGB", (2 * _SCREEN, max(screen.top for screen in screens)), _WALL)
    for number, screen in enumerate(screens):
        whole.paste(screen.drawn(), (number * _SCREEN, 0))
    return whole


async def main(folder: Path) -> None:
    print("| language | said | lines | buttons |\n|---|---|---|---|")
    for language, sentences in CONVERSATIONS.items():
        with tempfile.TemporaryDirectory() as scratch:
            settings = Settings(data_dir=Path(scratch))
            async with open_dialogue(settings, demo=True, clock=NOW.timestamp) as conversation:
                terminal = Terminal(conversation)
                await terminal.start_at(CENTRE)
                turns = [(said, await terminal.say(said)) for said in sentences]
        for said, reply in turns:
            print(f"| {language} | {said} | {height(reply.lines)} | {sum(map(len, reply.buttons))} |")
        _side_by_side(turns).quantize(128).save(folder / f"chat-{language}.png", optimize=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
