"""What is held about people. Bodies are JSON that the dialogue owns."""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

from data.store import inbox
from data.store.database import empty_log, transaction

_CARDS_PER_USER = 200
_TABLES = ("profiles", "sessions", "cards", "watches")


class Held(NamedTuple):
    profile: str | None
    session: str | None
    card: str | None


class GroupCard(NamedTuple):
    user: int
    body: str


class NewCard(NamedTuple):
    id: str
    body: str
    saved_at: float


def load(db: sqlite3.Connection, user: int, chat: int, card: str | None, since: float) -> Held:
    """A person's profile, their session in a chat, and one card if it is theirs and from that chat."""
    return Held(
        *db.execute(
            """select (select body from profiles where user = :user),
            (select body from sessions where user = :user and chat = :chat and saved_at >= :since),
            (select body from cards where id = :card and user = :user and chat = :chat
                and saved_at >= :since)""",
            {"user": user, "chat": chat, "card": card, "since": since},
        ).fetchone()
    )


def group_list(db: sqlite3.Connection, chat: int, card: str | None, since: float) -> GroupCard | None:
    """The card of a group's list, whoever asked for it: the one named, or else the latest."""
    which = "chat < 0" if card is None else "id = :card"  # the first lets the partial index serve
    row = db.execute(
        f"""select user, body from cards where {which} and chat = :chat and saved_at >= :since
        and json_extract(body, '$.shown') not null order by rowid desc limit 1""",
        {"chat": chat, "card": card, "since": since},
    ).fetchone()
    return GroupCard(*row) if row else None


def save(
    db: sqlite3.Connection,
    user: int,
    chat: int,
    now: float,
    profile: str | None,
    session: str,
    card: NewCard | None,
    inbox_number: int | None = None,
) -> None:
    with transaction(db):
        if inbox_number is not None:
            inbox.note_replaced(db, inbox_number, user, chat, card.id if card else None)
        if profile is not None:
            db.execute("insert or replace into profiles values (?, ?)", (user, profile))
        db.execute("insert or replace into sessions values (?, ?, ?, ?)", (user, chat, session, now))
        if card:
            db.execute(
                "insert into cards values (?, ?, ?, ?, ?)", (card.id, user, chat, card.body, card.saved_at)
            )


def count_cards(db: sqlite3.Connection, user: int) -> int:
    return int(db.execute("select count(*) from cards where user = ?", [user]).fetchone()[0])


def move_chat(db: sqlite3.Connection, old: int, new: int) -> None:
    """A group has become a supergroup, whose messages are numbered afresh."""
    with transaction(db):
        db.execute("update watches set message = null where chat = ?", [old])
        for table in ("sessions", "cards", "watches"):
            db.execute(f"update or ignore {table} set chat = ? where chat = ?", (new, old))
            db.execute(f"delete from {table} where chat = ?", [old])


def expire(db: sqlite3.Connection, before: float, spoken_before: float = 0) -> None:
    with transaction(db):
        db.execute("delete from sessions where saved_at < ?", [before])
        # A session that is still in use must not keep an old position alive.
        db.execute(
            """update sessions set body = json_remove(body, '$.position', '$.query')
            where json_extract(body, '$.position.at') < ?""",
            [before],
        )
        db.execute(
            """update sessions set body = json_remove(body, '$.query')
            where json_extract(body, '$.query.centre.at') < ?""",
            [before],
        )
        db.execute(
            """update sessions set body = json_remove(body, '$.awaiting')
            where json_extract(body, '$.awaiting.among[0].at') < ?""",
            [before],
        )
        db.execute(
            """update sessions set body = json_remove(body, '$.spoken')
            where json_extract(body, '$.spoken.at') < ?""",
            [spoken_before],
        )
        db.execute(
            """delete from cards where saved_at < ? or rowid in (select rowid from (
                select rowid, row_number() over (partition by user order by rowid desc) as newest from cards
            ) where newest > ?)""",
            (before, _CARDS_PER_USER),
        )
    empty_log(db)


def forget(db: sqlite3.Connection, user: int, inbox_number: int | None, card_pressed: str | None) -> bool:
    """Erase a person from the tables, and then from the file. False where the second step must wait."""
    with transaction(db):
        inbox.forget(db, user, inbox_number, card_pressed)
        for table in _TABLES:
            db.execute(f"delete from {table} where user = ?", [user])
        # In a group, others may have gone on with a list that is centred on this person.
        db.execute(
            "delete from cards where chat < 0 and json_extract(body, '$.query.centre.owner') = ?", [user]
        )
        for table, session in (("sessions", "body"), ("inbox", "session")):
            db.execute(
                f"""update {table} set {session} = json_remove({session}, '$.query')
                where chat < 0 and json_extract({session}, '$.query.centre.owner') = ?""",
                [user],
            )
    with suppress(sqlite3.OperationalError):  # another program reads the file, or the disk is full
        db.execute("vacuum")
        return empty_log(db)
    return False
