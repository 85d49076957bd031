"""Replies as Telegram messages. There is no markup to escape: text is sent plain, and bold as entities."""

from typing import Any

from telegram import Message, Update
from telegram.constants import ChatType, MessageLimit
from telegram.error import BadRequest

from bot.dialogue.events import Button, Heading, Reply
from bot.replies.catalogue import Words


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def body(lines: list[str], limit: int = MessageLimit.MAX_TEXT_LENGTH) -> tuple[str, list[dict[str, Any]]]:
    """The text, cut to the limit if it must be, and its bold spans."""
    entities, offset = [], 0
    for line in lines:
        size = _units(line)
        if isinstance(line, Heading) and size and offset + size < limit:
            entities.append({"type": "bold", "offset": offset, "length": size})
        offset += size + 1
    text = "\n".join(lines)
    if offset - 1 > limit:
        text = text.encode("utf-16-le")[: 2 * (limit - 1)].decode("utf-16-le", "ignore") + "…"
    return text, entities


# Keyboards are plain JSON: the library's objects cost more to build than the search behind them.
def inline_keyboard(rows: list[list[Button]]) -> dict[str, Any]:
    def key(button: Button) -> dict[str, str]:
        fields = {"callback_data": button.data, "url": button.url, "switch_inline_query": button.share}
        return {"text": button.label} | {name: value for name, value in fields.items() if value}

    return {"reply_markup": {"inline_keyboard": [list(map(key, row)) for row in rows]}} if rows else {}


def _location_keyboard(reply: Reply, words: Words) -> dict[str, Any]:
    """Its other keys are examples, which a tap sends as text."""
    examples = [[{"text": button.label} for button in row] for row in reply.buttons]
    keys = [[{"text": words("button_location"), "request_location": True}], *examples]
    return {"reply_markup": {"keyboard": keys, "resize_keyboard": True, "one_time_keyboard": True}}


async def deliver(update: Update, reply: Reply, words: Words) -> None:
    chat, pressed = update.effective_chat, update.callback_query
    if chat is None or (reply.notice and pressed):
        return
    private = chat.type == ChatType.PRIVATE
    asks = reply.asks_location and private
    markup = _location_keyboard(reply, words) if asks else inline_keyboard(reply.buttons)
    # In a group the answer hangs on its question, so that members can tell whose it is.
    asked = update.effective_message
    quoting = (
        {}
        if private or asked is None
        else {"reply_parameters": {"message_id": asked.id, "allow_sending_without_reply": True}}
    )
    if reply.picture:
        caption, entities = body(reply.lines, MessageLimit.CAPTION_LENGTH)
        await chat.send_photo(reply.picture, caption, api_kwargs={"caption_entities": entities} | quoting)
        return
    text, entities = body(reply.lines)
    style: dict[str, Any] = {"entities": entities, "link_preview_options": {"is_disabled": True}}
    if reply.in_place and pressed and isinstance(pressed.message, Message) and not asks:
        try:
            await pressed.message.edit_text(text, api_kwargs=markup | style)
            return
        except BadRequest as error:
            if "not modified" in error.message:
                return
            # The message is gone or too old to edit, so the answer comes as a new one.
    await chat.send_message(text, api_kwargs=markup | style | quoting)
