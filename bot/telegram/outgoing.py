"""Replies as Telegram messages."""

from contextlib import suppress
from typing import Any

from telegram import Chat, Message, Update
from telegram.constants import ChatType, MessageLimit
from telegram.error import BadRequest, ChatMigrated, TelegramError

from bot.replies.catalogue import Words, words_for
from bot.replies.reply import Button, Reply
from bot.telegram.incoming import event_of, is_live_move, topic_of
from bot.telegram.text import body
from data.errors import StoreError

NO_PREVIEW = {"link_preview_options": {"is_disabled": True}}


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


def quoting(message: int | None) -> dict[str, Any]:
    return (
        {"reply_parameters": {"message_id": message, "allow_sending_without_reply": True}} if message else {}
    )


def _placing(update: Update, chat: Chat) -> dict[str, Any]:
    """In a group the answer hangs on its question, so that members can tell whose it is."""
    asked, topic = update.effective_message, topic_of(update)
    in_topic = {"message_thread_id": topic} if topic else {}
    return in_topic | quoting(asked.id if asked and chat.type != ChatType.PRIVATE else None)


async def _send_text(chat: Chat, text: str, options: dict[str, Any]) -> None:
    """`send_message` would turn Telegram's echo of the message into objects, which nobody reads."""
    await chat.get_bot().do_api_request("sendMessage", {"chat_id": chat.id, "text": text} | options)


async def _edited(message: Message, text: str, options: dict[str, Any]) -> bool:
    """False where the message is gone or too old to edit."""
    try:
        await message.edit_text(text, api_kwargs=options)
    except BadRequest as error:
        return "not modified" in error.message
    except ChatMigrated:
        return False
    return True


async def _send_poll(
    chat: Chat, question: str, options: list[str], words: Words, placing: dict[str, Any]
) -> None:
    try:
        await chat.send_poll(question, options, is_anonymous=False, api_kwargs=placing)
    except BadRequest as error:
        if "not enough rights" not in error.message.lower():
            raise
        await chat.send_message(words("poll_not_allowed"), api_kwargs=placing)


async def deliver(update: Update, reply: Reply, words: Words) -> None:
    """Send a reply, or put it in place of the message whose button was pressed."""
    chat, pressed = update.effective_chat, update.callback_query
    if chat is None or (reply.notice and pressed):
        return
    if reply.poll:
        if reply.heard:  # a poll has no room for it
            heard, entities = body(reply.lines[:1])
            await _send_text(chat, heard, {"entities": entities} | NO_PREVIEW | _placing(update, chat))
        await _send_poll(chat, reply.lines[-1], reply.poll, words, _placing(update, chat))
        return
    if reply.picture:
        caption, entities = body(reply.lines, MessageLimit.CAPTION_LENGTH)
        photo_options = {"caption_entities": entities} | _placing(update, chat)
        await chat.send_photo(reply.picture, caption, api_kwargs=photo_options)
        return
    text, entities = body(reply.lines, links=[item.website for item in reply.items if item.website])
    options: dict[str, Any] = {"entities": entities} | NO_PREVIEW
    if reply.asks_location and chat.type == ChatType.PRIVATE:
        await _send_text(chat, text, options | _location_keyboard(reply, words) | _placing(update, chat))
        return
    options |= inline_keyboard(reply.buttons)
    replaced = pressed.message if pressed and reply.in_place else None
    if not (isinstance(replaced, Message) and await _edited(replaced, text, options)):
        await _send_text(chat, text, options | _placing(update, chat))


async def tell(update: Update, text: str) -> None:
    """One line of our own, where the update came from."""
    if chat := update.effective_chat:
        await chat.send_message(text, api_kwargs=_placing(update, chat))


async def apologise(update: Update, error: BaseException) -> None:
    """Say that what was asked for was not done, and why."""
    words = words_for(event_of(update).language_code)
    text = words(f"store_{error.fault}" if isinstance(error, StoreError) else "failed")
    with suppress(TelegramError):
        if update.callback_query:
            await update.callback_query.answer(text, show_alert=True)
        elif not is_live_move(update):
            await tell(update, text)
