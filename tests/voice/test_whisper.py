"""With a real model: `make test-voice`."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.doubles.bot_api import Person
from tests.doubles.listener import recording

NOTES = ROOT / "tests/fixtures/notes"


@pytest.fixture
def whisper(request):
    folder = request.config.getoption("--voice-model")
    if folder is None:
        pytest.skip("`make test-voice` runs it")
    return {"NEARBY_VOICE_MODEL": str(Path(folder).resolve())}


async def test_a_note_through_the_bot_api_gets_a_list(whisper, api, served, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    await served.start("--demo", **whisper, HOME=str(home), XDG_CACHE_HOME=str(home))
    person = Person(api, 7)
    await person.share()

    chargers = await person.speak((NOTES / "fast-chargers.ogg").read_bytes())
    heard, _, heading, *_ = chargers.text.splitlines()
    assert heard.startswith("🎙 I heard: ") and "fast chargers · within 3 km" in heading
    assert "1–5 of " in chargers.text and chargers.buttons

    hotpot = await person.speak((NOTES / "hotpot-zh.ogg").read_bytes())
    assert re.match("🎙 听到：.*火锅", hotpot.text)  # tiny gets little more than that right

    long_reply = await person.speak((NOTES / "long-zh.ogg").read_bytes(), seconds=20)
    first_line = long_reply.text.partition("\n")[0]
    assert len(first_line) > 60  # of some 80 characters

    for no_speech in (recording(3, loudness=0), recording(3)):
        assert (await person.speak(no_speech)).text == "没听清。请再说一遍，或者打字。"
    assert os.listdir(home) == []  # where a library would keep what it reports, or fetches
    assert "火锅" not in served.log


def test_a_recording_is_the_last_turn_in_a_terminal(whisper, nearby):
    typed, spoken = nearby.json(
        "ask", "--demo", "--json", "/help", "--voice", NOTES / "fast-chargers.ogg", **whisper
    )
    assert "heard" not in typed and spoken["text"].startswith(f"🎙 I heard: {spoken['heard']}\n")
    assert spoken["query"] == {
        "kind": "charger",
        "charger_type": "fast",
        "radius_m": 3000,
        "sort": "distance",
    }
    assert len(spoken["items"]) == 5


def test_the_doctor_loads_the_model(whisper, nearby, tmp_path):
    assert "ok   Voice notes" in nearby("doctor", **whisper).stdout
    damaged = shutil.copytree(whisper["NEARBY_VOICE_MODEL"], tmp_path / "damaged")
    os.truncate(damaged / "model.bin", 1_000_000)
    assert "does not run" in nearby("doctor", ok=False, NEARBY_VOICE_MODEL=str(damaged)).stdout
    asking = ("ask", "--demo", "--voice", NOTES / "hotpot-zh.ogg")
    assert "does not run" in nearby(*asking, ok=False, NEARBY_VOICE_MODEL=str(damaged)).stderr
