"""Messages that were received and are not yet answered, so that a crash loses none.

A turn that saves also notes here what it replaced. After a crash that is put back, and the message is
answered afresh: so its effect comes once, and its reply is not a stale one.
"""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from data.store.database import transaction

_RECEIPTS_KEPT_S = 48 * 3600  # Telegram sends an update again for up to a day


class Letter(NamedTuple):
    id: int  # the sender's
    checksum: int  # another server, or another bot, counts its ids afresh
    user: int
    body: str


class Waiting(NamedTuple):
    number: int  # in the order of arrival
    body: str


def keep(db: sqlite3.Connection, letters: Iterable[Letter], now: float) -> list[int | None]:
    """Each one's number; None for one that has come before."""
    numbers: list[int | None] = []
    with transaction(db):
        for letter in letters:
            receipt = (letter.id, letter.checksum, now)
            if db.execute("insert or ignore into receipts values (?, ?, ?)", receipt).rowcount:
                adding = "insert into inbox (user, body, received_at) values (?, ?, ?)"
                numbers.append(db.execute(adding, (letter.user, letter.body, now)).lastrowid)
            else:
                numbers.append(None)
    return numbers


def holds(db: sqlite3.Connection, number: int) -> bool:
    """A message goes when its sender is forgotten."""
    return db.execute("select 1 from inbox where number = ?", [number]).fetchone() is not None


def note_replaced(db: sqlite3.Connection, number: int, user: int, chat: int, card_made: str | None) -> None:
    """Call it in the transaction that saves the turn, before that changes anything."""
    db.execute(
        """update inbox set chat = :chat, card_made = :card,
            profile = (select body from profiles where user = :user),
            (session, saved_at) = (select body, saved_at from sessions where user = :user and chat = :chat)
        where number = :number""",
        {"number": number, "user": user, "chat": chat, "card": card_made},
    )


def forget(db: sqlite3.Connection, user: int, number: int | None, card: str | None) -> None:
    """All that a person sent before the message `number`, which keeps the card that it pressed."""
    db.execute("delete from inbox where user = ?1 and (?2 is null or number < ?2)", (user, number))
    db.execute(
        """update inbox set card_spent = (
            select json_array(id, user, chat, body, saved_at) from cards where id = ?) where number = ?""",
        (card, number),
    )


def _rewind(db: sqlite3.Connection, number: int) -> None:
    turn = "from inbox where number = ?"
    for statement in (
        f"delete from profiles where user = (select user {turn})",
        f"insert into profiles select user, profile {turn} and profile not null",
        f"delete from sessions where (user, chat) = (select user, chat {turn})",
        f"insert into sessions select user, chat, session, saved_at {turn} and session not null",
        # In a group it would pass for the latest list. In private it may have been sent, and does no harm.
        f"delete from cards where chat < 0 and id = (select card_made {turn})",
    ):
        db.execute(statement, [number])


def reopen(db: sqlite3.Connection, since: float) -> list[Waiting]:
    """Take back the turns that were saved and not answered, and give all that waits."""
    with transaction(db):
        db.execute("delete from inbox where received_at < ?", [since])
        # Only a turn that was saved has its chat noted.
        saved = db.execute("select number from inbox where chat not null order by number desc").fetchall()
        for (number,) in saved:
            _rewind(db, number)
        for (card,) in db.execute("select card_spent from inbox where card_spent not null").fetchall():
            db.execute("insert or ignore into cards values (?, ?, ?, ?, ?)", json.loads(card))
        db.execute("update inbox set (chat, profile, session, card_spent) = (null, null, null, null)")
        return [Waiting(*row) for row in db.execute("select number, body from inbox order by number")]


def erase(db: sqlite3.Connection, numbers: list[int]) -> None:
    db.execute("delete from inbox where number in (select value from json_each(?))", [json.dumps(numbers)])


def prune(db: sqlite3.Connection, now: float) -> None:
    db.execute("delete from receipts where received_at < ?", [now - _RECEIPTS_KEPT_S])
