"""Telegram's updates as the dialogue's events."""

import re
from dataclasses import replace

from telegram import Audio, Message, Update, VideoNote, Voice
from telegram.constants import ChatType

from bot.dialogue.events import Event
from data.sphere import Point

Recording = Voice | Audio | VideoNote
_BARE_COMMAND = re.compile(r"/\w+(?:\s|$)")  # addressed to no bot by name


def _mention(message: Message) -> re.Pattern[str]:
    return re.compile(rf"@{re.escape(message.get_bot().username)}(?![A-Za-z0-9_])", re.IGNORECASE)


def _replies_to_us(message: Message) -> bool:
    author = message.reply_to_message.from_user if message.reply_to_message else None
    return author is not None and author.id == message.get_bot().id


def _button_replied_to(message: Message) -> str | None:
    """Any button of a reply tells its card."""
    keyboard = message.reply_to_message.reply_markup if message.reply_to_message else None
    if keyboard is None or not _replies_to_us(message):
        return None
    buttons = (button.callback_data for row in keyboard.inline_keyboard for button in row)
    return next((data for data in buttons if isinstance(data, str)), None)


def is_live_move(update: Update) -> bool:
    """A location that is not being shared live is only "edited" by a reaction to it."""
    location = update.edited_message.location if update.edited_message else None
    return bool(location and location.live_period)


def recording_in(update: Update) -> Recording | None:
    message = update.message
    return (message.voice or message.audio or message.video_note) if message else None


def sender_of(update: Update) -> int:
    """Whoever writes in a chat's name comes from one stand-in user, the same for every chat."""
    message = update.message or update.edited_message
    if message and message.sender_chat:
        return message.sender_chat.id
    assert update.effective_user
    return update.effective_user.id


def topic_of(update: Update) -> int | None:
    message = update.effective_message
    return message.message_thread_id if message and message.is_topic_message else None


def is_for_us(update: Update) -> bool:
    """In a group, only a command, a mention or a reply to the bot is."""
    message = update.message or update.edited_message
    if message is None:
        return bool(update.callback_query or update.inline_query)
    if message.is_automatic_forward or not (message.from_user or message.sender_chat):
        return False
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        return True
    if message.via_bot and message.via_bot.id == message.get_bot().id:
        return False  # a place that someone sent by inline mode
    text = message.text or message.caption or ""
    if message.chat.type == ChatType.PRIVATE or _mention(message).search(text):
        return True
    return bool(_BARE_COMMAND.match(text)) or _replies_to_us(message)


def without_mention(message: Message, text: str) -> str:
    return _mention(message).sub("", text).strip()


def event_of(update: Update) -> Event:
    """Who and where; with what was said, pressed or shared, if it is any of those."""
    user, chat, message = update.effective_user, update.effective_chat, update.effective_message
    sender = sender_of(update)
    event = Event(
        sender,
        chat.id if chat else sender,
        private=chat is None or chat.type == ChatType.PRIVATE,
        language_code=user.language_code if user else None,
        message=message.id if message else None,
        edited=update.edited_message is not None,
        topic=topic_of(update),
        user_name=user.first_name if user and user.id == sender else None,
    )
    if update.callback_query:
        return replace(event, button=update.callback_query.data or "")
    if message is None:
        return event
    location = message.venue.location if message.venue else message.location
    if location:
        return replace(
            event,
            position=Point(location.latitude, location.longitude),
            place_name=message.venue.title if message.venue else None,
            is_pin=not location.live_period,
            silent=is_live_move(update),
        )
    if message.text:  # a mention and nothing else asks what the bot is for
        text = without_mention(message, message.text) or "/help"
        if message.forward_origin and text.startswith("/"):  # someone else's "/forget yes" confirms nothing
            text = text.split()[0]
        return replace(event, text=text, replies_to=_button_replied_to(message))
    return event


def note_event_of(update: Update) -> Event:
    message = update.message
    assert message
    caption = without_mention(message, message.caption or "")
    return replace(event_of(update), text=caption or None, replies_to=_button_replied_to(message))
