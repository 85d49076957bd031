"""What the dialogue makes of words that were heard."""

import pytest

from bot.dialogue.events import Event
from data.model import Status
from data.sphere import Point
from data.store import status
from tests.conftest import Talk


class Speech(Talk):
    async def speak(self, *wordings):
        return await self._send(spoken=wordings)


@pytest.fixture
async def talk(open_talk, model):
    talk = Speech((await open_talk(demo=True, voice_model=str(model.folder))).dialogue)
    await talk.at()
    return talk


async def typed_by_another(talk, *turns):
    other = Talk(talk.dialogue, talk.user + 1)
    await other("/forget")
    await other.at()
    for text in turns:
        await other(text)
    return other.last


@pytest.mark.parametrize(
    ("before", "heard", "correction", "meant"),
    [
        ([], "3公里内100千瓦以上的快充", "不对，是一百五", "3公里内150千瓦以上的快充"),
        ([], "走路4分钟以内的面馆", "十分钟", "走路10分钟以内的面馆"),
        ([], "dump links under 90 yuan", "dumplings", "dumplings under 90 yuan"),
        (["附近的川菜"], "人均40以内，远一点", "不是40，是140", "人均140以内，远一点"),
        (["附近的餐厅"], "不要火锅", "不是火锅，是烧烤", "不要烧烤"),
        (["附近的快充"], "第一家怎么走", "不对，是第二家", "第二家怎么走"),
        ([], "我开比亚迪汉，电量50%，找个快充", "海豹不是汉", "我开比亚迪海豹，电量50%，找个快充"),
    ],
)
async def test_a_correction_gives_what_the_right_words_would_have(talk, before, heard, correction, meant):
    for text in before:
        await talk(text)
    await talk.speak(heard)
    mended, expected = await talk(correction), await typed_by_another(talk, *before, meant)
    assert mended.lines[0].startswith("✏️") and mended.heard is None
    assert (mended.act, mended.query, mended.items) == (expected.act, expected.query, expected.items)


async def test_a_correction_may_be_spoken_repeated_and_follow_a_location(talk):
    await talk("/forget")
    assert (await talk.speak("100千瓦以上的快充")).asks_location
    await talk.at()
    reply = await talk.speak("不对，是120")
    assert reply.lines[:2] == ["🎙 听到：不对，是120", "✏️ 改为：120千瓦以上的快充"]
    assert (await talk("150")).query["min_power_kw"] == 150
    assert (await talk.speak("后面那个数是60")).query["min_power_kw"] == 60


async def test_an_unclear_correction_is_asked_about_and_can_be_tried_again(talk):
    heard = await talk.speak("充40分钟，60千瓦以上的快充")
    for unclear in ("不对", "不是", "不对，是五十"):
        reply = await talk(unclear)
        assert (reply.act, reply.query) == ("question", heard.query) and "哪里听错了" in reply.text
    assert (await talk("不是40，是50")).query == heard.query | {"charge_minutes": 50}


@pytest.mark.parametrize(
    "then", ["2", "第二家有没有麻将", "哦，烧烤也行", "便宜点", "附近的快充", "/car", "30.27,120.16"]
)
async def test_an_ordinary_follow_up_is_no_correction(talk, then):
    await talk.speak("3公里内的火锅")
    assert (await talk(then)).lines == (await typed_by_another(talk, "3公里内的火锅", then)).lines


async def test_a_note_can_be_corrected_only_while_it_is_the_last_thing_said(talk, store):
    async def goes_on():
        await talk("下一页")

    async def presses():
        await talk.press("下一页", listed)

    async def waits():
        store.clock.advance(11)

    for meanwhile in (goes_on, presses, waits):
        listed = await talk.speak("60千瓦以上的快充")
        assert "上一条语音的文字" in (await talk("/privacy")).text
        await meanwhile()
        assert "上一条语音的文字" not in (await talk("/privacy")).text
        assert "✏️" not in (await talk("不对，是一百五")).text


async def moved_from(talk, command):
    await talk(command)
    await talk.at(Point(30.28, 120.16))


@pytest.mark.parametrize("yes", ["确认", "Yes, please", None])
@pytest.mark.parametrize(
    ("setting_up", "words", "shown_by"),
    [
        (lambda talk: talk("/car 比亚迪海豹"), "我开Model Y，找个快充", "/car"),
        (lambda talk: talk("/car 比亚迪海豹"), "我的车电池是50度", "/car"),
        (lambda talk: moved_from(talk, "/home"), "把这里设为家", "/privacy"),
        (lambda talk: moved_from(talk, "/work"), "把这里设为公司", "/privacy"),
        (lambda talk: talk("/units km"), "用英里", "附近的火锅"),
        (lambda talk: talk("附近的火锅"), "重来", "便宜点"),
    ],
)
async def test_spoken_words_erase_nothing_without_a_yes(talk, setting_up, words, shown_by, yes):
    async def state():
        return [line for line in (await talk(shown_by)).lines if "条搜索" not in line]

    await talk("你好")  # which settles the language, one of the things that are held
    await setting_up(talk)
    before = await state()
    asked = await talk.speak(words)
    assert (asked.act, talk.labels) == ("question", ["确认", "取消"])
    assert "什么都没改" in (await talk.speak("不用了")).text
    assert (await talk.press("确认", asked)).notice
    assert await state() == before
    await talk.speak(words)
    done = await (talk.speak(yes) if yes else talk.press("确认"))
    assert done.act in ("done", "list") and not done.notice
    assert await state() != before


async def test_alerts_are_cancelled_only_after_a_yes(open_talk, store):
    store.load_examples()
    store.run(status.report, [(("chargers", "c2"), Status(0))], store.clock())
    talk = Speech((await open_talk()).dialogue)
    await talk.at()
    await talk("5公里内的慢充")
    await talk.speak("第一个有空位叫我")
    assert (await talk.speak("取消提醒")).act == "question"
    assert "城站充电场" in (await talk("/watches")).text
    await talk.speak("取消提醒")
    await talk.speak("对")
    assert "城站充电场" not in (await talk("/watches")).text
    await talk.speak("第一个有空位叫我")
    await talk("不对，是第二个")
    assert "城站充电场" not in (await talk("/watches")).text


async def test_a_correction_takes_back_a_saved_place_and_a_move(talk):
    await talk.speak("把这里设为家")
    await talk("不是家，是公司")
    await talk.speak("我在烟波桥，附近的火锅")
    await talk("不是烟波桥，是无名氏")
    held = (await talk("/privacy")).text
    assert "家:" not in held and "公司: 30.2741" in held and "位置 30.2741, 120.1551" in held


async def test_the_question_stands_until_it_is_answered_or_left(talk):
    await moved_from(talk, "/home")
    await talk.speak("把这里设为家")
    for unclear in (talk.speak("却人"), talk("谢谢")):
        assert "这会改掉" in (await unclear).text
    await talk.at(Point(30.29, 120.17))
    await talk("确认")
    assert "家: 30.2741" in (await talk("/privacy")).text


async def test_a_home_is_not_replaced_unasked_by_a_location_that_is_still_to_come(talk, store):
    await talk("/home")
    store.clock.advance(25 * 60)
    assert "这会改掉" in (await talk.speak("把这里设为家")).text


async def test_the_words_of_a_note_leave_the_file(talk, store):
    def is_stored():
        with talk.dialogue.users.connection() as db:
            return "把这里" in "".join(db.iterdump())

    await talk("/home")
    await talk.speak("把这里设为家")
    assert is_stored()
    store.clock.advance(11)
    await talk.dialogue.expire()
    assert not is_stored()


async def test_what_loses_nothing_needs_no_yes(talk):
    for words in ("把这里设为家", "我开比亚迪海豹", "我开比亚迪海豹，电量20%，找个快充", "取消提醒"):
        assert (await talk.speak(words)).act in ("done", "list")


async def test_nothing_spoken_is_a_command_or_confirms_forgetting(talk):
    await talk("/home")
    assert (await talk.speak("/forget yes")).heard == "forget yes"
    assert "Home:" in (await talk("/privacy")).text


async def test_the_recognisers_script_is_not_the_persons(talk):
    assert (await talk.speak("附近有沒有麵館")).heard == "附近有没有面馆"
    await talk("附近有什麼吃的")
    reply = await talk.speak("附近有没有火锅")
    assert (reply.heard, reply.language) == ("附近有沒有火鍋", "zh-Hant")


async def test_the_names_on_the_page_guide_the_recogniser_and_mend_its_words(talk, model):
    page = [item.name for item in (await talk("附近的充电站")).items]

    async def fetch():
        return model.note("井里街那个还有几个空位")

    reply = await talk.dialogue.handle(await talk.dialogue.listen(Event(talk.user, talk.user), fetch))
    [guide] = model.guides
    assert page[0] in guide["prompts"]["zh"] and guide["prompts"]["en"].isascii()
    assert (reply.heard, reply.act) == ("锦鲤街那个还有几个空位", "answer")
