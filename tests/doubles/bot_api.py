"""A Bot API that refuses what Telegram refuses, and the people who use it."""

import asyncio
import itertools
import json
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from tests.doubles.server import Watched

TOKEN = "4242:AAsecret-token-of-the-test-bot"
ME = {"id": 4242, "is_bot": True, "first_name": "Nearby", "username": "nearby_test_bot"}
_JSON_FIELDS = set("reply_markup entities caption_entities results commands reply_parameters options".split())
ANONYMOUS = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}
MOST_DOWNLOADED = 20 * 1024 * 1024
_FOUND_BY_TELEGRAM = re.compile(
    r"(?<![\w/<>])/[A-Za-z0-9_]+|(?<!\w)[@#]\w{3,}|(?:\w+://)?[\w-]+\.[a-z]{2,}\b"
)
_MESSAGES = ("sendMessage", "editMessageText", "sendPhoto", "sendPoll")


class Refusal(Exception):
    def __init__(self, description, code=400, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def check_text(text, entities, limit=4096):
    if not text.strip():
        raise Refusal("Bad Request: message text is empty")
    if units(text) > limit:
        raise Refusal("Bad Request: message is too long")
    if any(e["length"] <= 0 or e["offset"] + e["length"] > units(text) for e in entities or ()):
        raise Refusal("Bad Request: can't parse entities")
    if any(e["type"] == "text_mention" and e["user"]["id"] <= 0 for e in entities or ()):
        raise Refusal("Bad Request: user not found")


def tappable(text, entities):
    """Telegram finds commands, mentions and links in any text that is not set as code."""
    code = [range(e["offset"], e["offset"] + e["length"]) for e in entities or () if e["type"] == "code"]
    found = _FOUND_BY_TELEGRAM.finditer(text)
    return [match[0] for match in found if not any(units(text[: match.start()]) in span for span in code)]


def check_markup(markup, chat=1):
    rows = (markup or {}).get("inline_keyboard", [])
    if any(len(row) > 8 for row in rows) or sum(map(len, rows)) > 100:
        raise Refusal("Bad Request: reply markup is too long")
    for button in itertools.chain(*rows):
        if not button["text"].strip() or len(button.keys() - {"text"}) != 1:
            raise Refusal("Bad Request: text buttons are unallowed in the inline keyboard")
        if not 1 <= len(button.get("callback_data", "x").encode()) <= 64:
            raise Refusal("Bad Request: BUTTON_DATA_INVALID")
        url = button.get("url", "https://x")
        if not url.startswith(("http://", "https://")) or not url.isascii() or " " in url:
            raise Refusal("Bad Request: BUTTON_URL_INVALID")
    keys = itertools.chain(*(markup or {}).get("keyboard", []))
    if chat < 0 and any(key.get("request_location") for key in keys):
        raise Refusal("Bad Request: location can be requested in private chats only")


def check_poll(question, options):
    if not 1 <= len(question) <= 300:
        raise Refusal("Bad Request: poll question length must not exceed 300")
    if not 2 <= len(options) <= 10:
        raise Refusal("Bad Request: poll must have at least 2 option")
    if not all(1 <= len(option["text"]) <= 100 for option in options):
        raise Refusal("Bad Request: poll options length must not exceed 100")


@dataclass
class Sent:
    method: str
    params: dict
    message: dict
    at: float

    @property
    def text(self):
        return self.params.get("text") or self.params.get("caption", "")

    @property
    def entities(self):
        return self.params.get("entities") or self.params.get("caption_entities") or []

    @property
    def tappable(self):
        return tappable(self.text, self.entities)

    @property
    def buttons(self):
        return list(itertools.chain(*(self.params.get("reply_markup") or {}).get("inline_keyboard", [])))

    def button(self, label):
        return next(button for button in self.buttons if label in button["text"])


class BotApi(Watched):
    def __init__(self):
        super().__init__()
        self.url = ""
        self.calls, self.refusals, self.downloads = [], [], []
        self.inboxes = defaultdict(asyncio.Queue)
        self.faults = defaultdict(list)  # by method: a Refusal to raise, or an Event to wait for
        self.refusing = {}  # by chat: the Refusal of everything that is sent there
        self.open = asyncio.Event()  # while it is clear, messages hang, and arrive if their sender lives
        self.open.set()
        self._hanging = 0
        self.delivered, self.deleted_topics = [], set()
        self.webhook_fault = {}
        self.local_folder = None  # as a server that is run with --local
        self.blocked, self.files, self.answers = set(), {}, defaultdict(asyncio.Future)
        self.ready = asyncio.Event()
        self._updates, self._messages = [], {}
        self._arrived, self._ids = asyncio.Event(), itertools.count(1)

    def next_id(self):
        return next(self._ids)

    def push(self, **update):
        self._updates.append({"update_id": self.next_id(), **update})
        self._arrived.set()

    @property
    def unconfirmed(self):
        """The updates that the bot has not yet said that it has."""
        return self._updates

    def upgrade(self, group, supergroup):
        description = "Bad Request: group chat was upgraded to a supergroup chat"
        self.refusing[group] = Refusal(description, migrate_to_chat_id=supergroup)

    async def _hang(self):
        self._hanging += 1
        try:
            await self.open.wait()
        finally:
            self._hanging -= 1

    async def drop_hanging(self):
        await self.until(lambda: not self._hanging)
        self.open.set()

    def called(self, method):
        return [params for name, params in self.calls if name == method]

    async def answer(self, request):
        if request.path.startswith(f"/file/bot{TOKEN}/"):
            self.downloads.append(request.path.rpartition("/")[2])
            return web.Response(body=self.files[self.downloads[-1]])
        prefix, _, method = request.path.rpartition("/")
        form = await request.post()
        params = {k: json.loads(v) if k in _JSON_FIELDS else v for k, v in form.items()}
        try:
            if prefix != f"/bot{TOKEN}":
                raise Refusal("Unauthorized", 401)
            self.calls.append((method, params))
            self.changed()
            if self.faults[method]:
                fault = self.faults[method].pop(0)
                if isinstance(fault, Refusal):
                    return web.json_response(fault.body, status=fault.body["error_code"])
                await fault.wait()
            if method in _MESSAGES:
                await self._hang()
            result = (
                await self._get_updates(params) if method == "getUpdates" else self._answer(method, params)
            )
            return web.json_response({"ok": True, "result": result})
        except Refusal as refusal:
            self.refusals.append(refusal.body["description"])
            return web.json_response(refusal.body, status=refusal.body["error_code"])

    async def _get_updates(self, params):
        self.ready.set()
        self._updates = [u for u in self._updates if u["update_id"] >= int(params.get("offset", 0))]
        self.changed()
        if not self._updates:
            self._arrived.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), float(params.get("timeout", 0)))
        return self._updates[: int(params.get("limit", 100))]

    def _answer(self, method, params):
        if method in _MESSAGES:
            return self._message(method, params)
        if method == "getMe":
            return ME
        if method == "getWebhookInfo":
            return {
                "url": "",
                "has_custom_certificate": False,
                "pending_update_count": 0,
            } | self.webhook_fault
        if method == "getFile":
            return {"file_id": params["file_id"], "file_unique_id": "u", "file_path": self._path(params)}
        if method in ("answerCallbackQuery", "answerInlineQuery"):
            answer = self.answers[params.get("callback_query_id") or params["inline_query_id"]]
            if answer.done() or len(params.get("text", "")) > 200:
                raise Refusal("Bad Request: query is too old or query ID is invalid")
            for result in params.get("results", ()):
                check_text(result["input_message_content"]["message_text"], None)
                check_markup(result.get("reply_markup"))
            answer.set_result(params)
        elif method == "setWebhook":
            self.ready.set()
        elif method not in ("deleteWebhook", "setMyCommands", "sendChatAction"):
            raise Refusal("Not Found", 404)
        return True

    def _path(self, params):
        name = params["file_id"]
        if self.local_folder:
            (self.local_folder / name).write_bytes(self.files[name])
            return str(self.local_folder / name)
        if len(self.files[name]) > MOST_DOWNLOADED:
            raise Refusal("Bad Request: file is too big")
        return name

    def _message(self, method, params):
        chat, markup = int(params["chat_id"]), params.get("reply_markup")
        if chat in self.blocked:
            raise Refusal("Forbidden: bot was blocked by the user", 403)
        if chat in self.refusing:
            raise self.refusing[chat]
        topic = int(params.get("message_thread_id", 0))
        if topic in self.deleted_topics:
            raise Refusal("Bad Request: message thread not found")
        if method == "sendPhoto":
            check_text(params["caption"], params.get("caption_entities"), 1024)
            params["photo"] = params["photo"].file.read()
        elif method == "sendPoll":
            check_poll(params["question"], params["options"])
        else:
            check_text(params["text"], params.get("entities"))
        check_markup(markup, chat)
        number = int(params.get("message_id") or self.next_id())
        message = {
            "message_id": number,
            "date": 1,
            "from": ME,
            "chat": chat_of(chat),
            "text": params.get("text"),
        }
        message |= {"reply_markup": markup} if markup and "inline_keyboard" in markup else {}
        message |= {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        if method == "editMessageText":
            if markup and "inline_keyboard" not in markup:
                raise Refusal("Bad Request: inline keyboard expected")
            if (chat, number) not in self._messages:
                raise Refusal("Bad Request: message to edit not found")
            if self._messages[chat, number] == message:
                raise Refusal("Bad Request: message is not modified")
        self._messages[chat, number] = message
        self.delivered.append(Sent(method, params, message, time.monotonic()))
        self.inboxes[chat].put_nowait(self.delivered[-1])
        return message


def chat_of(chat):
    return {"id": chat, "type": "private" if chat > 0 else "supergroup"}


class Person:
    def __init__(self, api, user, chat=None, language="zh-hans", *, topic=None, anonymous=False):
        self.api, self.chat, self.sent = api, chat or user, []
        self._marks = {"message_thread_id": topic, "is_topic_message": True} if topic else {}
        self._marks |= {"from": ANONYMOUS, "sender_chat": chat_of(self.chat)} if anonymous else {}
        self.user = {"id": user, "is_bot": False, "first_name": "Test", "language_code": language}

    def message(self, **content):
        return {
            "message_id": self.api.next_id(),
            "date": 1,
            "from": self.user,
            "chat": chat_of(self.chat),
            **self._marks,
        } | content

    def send(self, text=None, **content):
        self.sent.append(self.message(**({"text": text} if text else {}), **content))
        self.api.push(message=self.sent[-1])

    def edit(self, message, **changes):
        """With no changes, it is what Telegram sends when someone reacts to the message."""
        self.api.push(edited_message=message | {"edit_date": 2} | changes)

    async def hear(self, timeout=30):
        return await asyncio.wait_for(self.api.inboxes[self.chat].get(), timeout)

    def heard_nothing(self):
        return self.api.inboxes[self.chat].empty()

    async def say(self, text=None, **content):
        self.send(text, **content)
        return await self.hear()

    async def share(self, lat=30.2741, lng=120.1551, **content):
        return await self.say(location={"latitude": lat, "longitude": lng}, **content)

    async def upload(self, name, content, caption="/import", **document):
        file_id = f"file{self.api.next_id()}"
        self.api.files[file_id] = content
        described = {"file_id": file_id, "file_unique_id": "u", "file_name": name, "file_size": len(content)}
        return await self.say(document=described | document, caption=caption)

    def send_note(self, recording, sort="voice", seconds=3, **content):
        file_id = f"note{self.api.next_id()}"
        self.api.files[file_id] = recording
        described = {"file_id": file_id, "file_unique_id": "u", "duration": seconds, "length": 240}
        self.send(**{sort: described}, **content)

    async def speak(self, recording, **how):
        self.send_note(recording, **how)
        return await self.hear(60)

    async def tap(self, sent, data):
        """The answer to the callback query itself."""
        id_ = str(self.api.next_id())
        message = sent.message | {"chat": chat_of(self.chat)}
        query = {"id": id_, "from": self.user, "chat_instance": "1", "data": data, "message": message}
        self.api.push(callback_query=query)
        return await asyncio.wait_for(self.api.answers[id_], 30)

    async def press(self, sent, label):
        await self.tap(sent, sent.button(label)["callback_data"])
        return await self.hear()

    async def forget(self):
        return await self.press(await self.say("/forget"), "确认")

    async def inline(self, text):
        id_ = str(self.api.next_id())
        self.api.push(inline_query={"id": id_, "from": self.user, "query": text, "offset": ""})
        return await asyncio.wait_for(self.api.answers[id_], 30)
