"""Voice notes through the Bot API, with a stand-in for the model."""

import os
import signal

import pytest

from data.speech.messages import LARGEST_NOTE_BYTES
from data.speech.recogniser import MOST_IN_HAND
from tests.doubles import listener
from tests.doubles.bot_api import ME, Person, Refusal
from tests.doubles.listener import recording
from tests.doubles.process import engines_of
from tests.doubles.server import eventually

GROUP = -100


@pytest.fixture
def start(served, model):
    async def start(**settings):
        usual = {"NEARBY_VOICE_MODEL": str(model.folder)}
        await served.start("serve", "--demo", command=listener.COMMAND, **usual | settings)

    return start


@pytest.fixture
async def person(api, start):
    await start()
    person = Person(api, 7)
    await person.share()
    return person


def listeners(served):
    return engines_of(served.process.pid, listener.MODULE)


async def test_a_note_is_answered_corrected_and_leaves_no_audio(api, served, person, model, tmp_path):
    note = model.note("100千瓦以上的快充")
    reply = await person.speak(note)
    assert reply.text.startswith("🎙 听到：100千瓦以上的快充\n") and "≥100 kW" in reply.text and reply.buttons
    reply = await person.say("不对，是一百五")
    assert reply.text.startswith("✏️ 改为：150千瓦以上的快充\n") and "≥150 kW" in reply.text
    await served.stop()
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert [content for content in files if note[-100:] in content] == []
    assert "快充" not in served.log and api.refusals == []


async def test_typed_messages_do_not_wait_and_the_chat_shows_work(api, person, model):
    model.hold()
    person.send_note(model.note("附近的火锅"))
    person.send_note(model.note("便宜点"))
    await api.until(lambda: len(api.called("sendChatAction")) >= 2)  # again, before the first fades
    assert "快充" in (await person.say("附近的快充")).text
    assert "可以发语音" in (await Person(api, 8).say("/help")).text
    model.release()
    overtaken = (await person.hear()).text
    assert overtaken.startswith("🎙 听到：附近的火锅") and "在你后来打的字之后" in overtaken
    assert "火锅 · 1 公里内 · 按价格" in (await person.hear()).text


async def test_a_note_past_the_queue_is_turned_away_unfetched(api, start, model):
    await start()
    model.hold()
    note, crowd = model.note("/help"), [Person(api, 10 + n) for n in range(MOST_IN_HAND)]
    for one in crowd:
        one.send_note(note)
    await api.until(lambda: len(api.downloads) == MOST_IN_HAND)
    assert "排队的语音太多了" in (await Person(api, 9).speak(note)).text
    assert len(api.downloads) == MOST_IN_HAND
    model.release()
    assert {(await one.hear()).text.splitlines()[0] for one in crowd} == {"🎙 I heard: help"}


async def test_what_cannot_be_heard_gets_one_line_and_changes_nothing(api, person, model):
    await person.say("附近的火锅")
    whole = recording(8)
    assert "最长 30 秒" in (await person.speak(whole, seconds=31)).text and api.downloads == []
    refused = {
        "最长 30 秒": [recording(32), bytes(LARGEST_NOTE_BYTES + 1)],
        "损坏": [b"", b"OggS" + bytes(500), whole[:9000] + bytes(4000) + whole[13000:], whole[:35000]],
        "没听清": [model.note()],
    }
    for said, notes in refused.items():
        for note in notes:
            [line] = (await person.speak(note)).text.splitlines()
            assert said in line
    api.faults["getFile"].append(Refusal("Bad Request: wrong file_id"))
    assert "没能从 Telegram 取到" in (await person.speak(whole)).text
    assert "火锅 · 1 公里内 · 按价格" in (await person.say("便宜点")).text


async def test_other_recordings_are_heard_and_a_playlist_is_not_followed(api, person, model, tmp_path):
    model.note("附近的火锅")
    for sort, container, codec in (("audio", "wav", "pcm_s16le"), ("video_note", "mp4", "aac")):
        assert "附近的火锅" in (await person.speak(recording(0.1, container, codec), sort=sort)).text
    (tmp_path / "other.ogg").write_bytes(recording(0.1))
    assert "损坏" in (await person.speak(b"ffconcat version 1.0\nfile other.ogg\n")).text
    api.local_folder = tmp_path
    reply = await person.speak(recording(0.1), caption="要有包间")
    assert "附近的火锅" in reply.text and "「要有包间」" in reply.text


async def test_in_a_group_only_a_note_for_the_bot_is_fetched(api, start, model):
    await start()
    member, note = Person(api, 7, GROUP), model.note("附近的火锅")
    member.send_note(note)
    asked = await member.speak(note, caption=f"@{ME['username']}")
    assert asked.text.startswith("🎙 听到：附近的火锅") and len(api.downloads) == 1
    listed = await member.share(reply_to_message=asked.message)
    other = Person(api, 8, GROUP)
    refined = await other.speak(model.note("人均100以内"), reply_to_message=listed.message)
    assert "火锅" in refined.text and "≤100" in refined.text
    mended = await other.say("不是100，是150", reply_to_message=refined.message)
    assert "火锅" in mended.text and "≤150" in mended.text and "≤100" not in mended.text
    await other.speak(model.note("3公里内的快充"), reply_to_message=listed.message)
    assert "火锅 · 2 公里内" in (await other.say("2公里", reply_to_message=listed.message)).text
    assert (await member.speak(model.note("投票"), reply_to_message=listed.message)).text == "🎙 听到：投票"
    assert (await member.hear()).method == "sendPoll"


async def test_the_listener_goes_when_idle_and_comes_back_after_a_crash(api, served, start, model):
    await start(NEARBY_VOICE_IDLE_MINUTES="0.005")
    person, note = Person(api, 7), model.note("附近的火锅")
    assert listeners(served) == []
    model.hold()
    person.send_note(note)
    await eventually(lambda: model.guides)
    os.kill(*listeners(served), signal.SIGKILL)
    assert "出了故障" in (await person.hear()).text and "nearby doctor" in served.log
    model.release()
    assert "附近的火锅" in (await person.speak(note)).text
    await eventually(lambda: not listeners(served))
    assert "附近的火锅" in (await person.speak(note)).text


async def test_a_note_outlives_a_crash_but_not_its_senders_forgetting(api, served, start, person, model):
    model.hold()
    person.send_note(model.note("附近的火锅"))
    await eventually(lambda: model.guides)
    await served.kill()
    model.release()
    await start()
    assert "附近的火锅" in (await person.hear()).text

    model.hold()
    person.send_note(model.note("我开比亚迪海豹"))
    await api.until(lambda: len(api.downloads) == 3)
    await person.forget()
    model.release()
    assert "没听清" in (await person.speak(model.note())).text
    assert "我没有存你的任何数据" in (await person.say("/privacy")).text


async def test_without_its_model_the_bot_starts_and_asks_for_typing(api, served, start, model):
    await start(NEARBY_VOICE_MODEL="small")
    assert "我听不了语音" in (await Person(api, 7).speak(model.note("附近的火锅"))).text
    assert "nearby download-voice" in served.log and api.downloads == []
