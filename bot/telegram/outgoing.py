"""Replies as Telegram messages. There is no markup to escape: text is sent plain, and bold as entities."""

from typing import Any

from telegram import Chat, Message, Update
from telegram.constants import ChatType, MessageLimit
from telegram.error import BadRequest

from bot.replies.catalogue import Words
from bot.replies.reply import Button, Heading, Reply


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


def _quoting(update: Update, chat: Chat) -> dict[str, Any]:
    """In a group the answer hangs on its question, so that members can tell whose it is."""
    asked = update.effective_message
    if chat.type == ChatType.PRIVATE or asked is None:
        return {}
    return {"reply_parameters": {"message_id": asked.id, "allow_sending_without_reply": True}}


async def _edited(message: Message, text: str, options: dict[str, Any]) -> bool:
    """False where the message is gone or too old to edit."""
    try:
        await message.edit_text(text, api_kwargs=options)
    except BadRequest as error:
        return "not modified" in error.message
    return True


async def _send_poll(
    chat: Chat, question: str, options: list[str], words: Words, quoting: dict[str, Any]
) -> None:
    try:
        await chat.send_poll(question, options, is_anonymous=False, api_kwargs=quoting)
    except BadRequest as error:
        if "not enough rights" not in error.message.lower():
            raise
        await chat.send_message(words("poll_not_allowed"), api_kwargs=quoting)


async def deliver(update: Update, reply: Reply, words: Words) -> None:
    """Send a reply, or put it in place of the message whose button was pressed."""
    chat, pressed = update.effective_chat, update.callback_query
    if chat is None or (reply.notice and pressed):
        return
    if reply.poll:
        await _send_poll(chat, reply.lines[-1], reply.poll, words, _quoting(update, chat))
        return
    if reply.picture:
        caption, entities = body(reply.lines, MessageLimit.CAPTION_LENGTH)
        photo_options = {"caption_entities": entities} | _quoting(update, chat)
        await chat.send_photo(reply.picture, caption, api_kwargs=photo_options)
        return
    text, entities = body(reply.lines)
    options: dict[str, Any] = {"entities": entities, "link_preview_options": {"is_disabled": True}}
    if reply.asks_location and chat.type == ChatType.PRIVATE:
        await chat.send_message(text, api_kwargs=options | _location_keyboard(reply, words))
        return
    options |= inline_keyboard(reply.buttons)
    replaced = pressed.message if pressed and reply.in_place else None
    if not (isinstance(replaced, Message) and await _edited(replaced, text, options)):
        await chat.send_message(text, api_kwargs=options | _quoting(update, chat))
