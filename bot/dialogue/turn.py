"""One turn's working state: who is asking, what is remembered, and the buttons being made."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bot.dialogue.changes import Note
from bot.dialogue.events import Button, Event, Reply
from bot.dialogue.state import Car, Card, Profile, Query, Session
from bot.replies.catalogue import Words, words_for
from bot.replies.reading import note_line
from data.store.database import Database
from tools.cars import PLUGS_TAKEN
from tools.context import Tools
from tools.schemas import Charge, ChargerArgs, RestaurantArgs

PAGE_SIZE = 5
SOC_KEPT_S = 3600
FOOD_WITHIN_M = 400


@dataclass(frozen=True)
class Options:
    demo: bool = False
    can_alert: bool = False
    keep_hours: float = 24


@dataclass
class Turn:
    event: Event
    tools: Tools
    users: Database
    options: Options
    now: float
    profile: Profile
    session: Session
    notes: list[Note] = field(default_factory=list)
    card: Card = field(default_factory=Card)
    card_id: str = field(default_factory=lambda: secrets.token_urlsafe(9))
    leave_no_trace: bool = False

    @property
    def words(self) -> Words:
        return words_for(self.profile.language or self.event.language_code)

    def note(self, key: str, **values: Any) -> None:
        self.notes.append(Note(key, values))

    def button(self, label: str, verb: str, argument: Any = None) -> Button:
        self.card.actions.append((verb, argument))
        return Button(label, f"{self.card_id}:{len(self.card.actions) - 1}")

    def setter(self, label: str, **slots: Any) -> Button:
        return self.button(label, "set", slots)

    def reply(self, lines: Iterable[str], buttons: Iterable[list[Button]] = (), **more: Any) -> Reply:
        """The notes on how the question was taken come first, whatever the answer."""
        words = self.words
        top = [words("demo")] if self.options.demo else []
        top += dict.fromkeys(note_line(words, note.key, note.values) for note in self.notes)
        query = self.card.query or self.session.query
        return Reply(
            [*top, *lines],
            [row for row in buttons if row],
            language=words.language,
            query=query.slots() if query else {},
            **more,
        )

    def say(self, key: str, *buttons: Button, **values: Any) -> Reply:
        return self.reply([self.words(key, **values)], [list(buttons)])

    def remember(self, query: Query) -> None:
        """Buttons keep the centre of their list; a typed follow-up starts from where the person is now."""
        self.card.query = query.storable()
        self.session.query = self.card.query if query.near else query.changed(centre=None)

    def charge(self, query: Query) -> Charge:
        car, soc = self.profile.car or Car(), self.session.soc
        return Charge(
            minutes=query.charge_minutes,
            need_kwh=query.need_kwh,
            need_km=query.need_km,
            battery_kwh=query.battery_kwh or car.battery_kwh,
            soc_now=soc[0] if soc else None,
            soc_target=query.soc_target,
            car_max_kw=car.dc_kw,
            car_max_ac_kw=car.ac_kw,
        )

    def car_plug(self, query: Query) -> str | None:
        """The remembered plug, where it narrows this search."""
        narrows = self.profile.car and query.kind == "charger" and not (query.plug or query.any_plug)
        return self.profile.car.plug if self.profile.car and narrows else None

    def arguments(self, query: Query) -> ChargerArgs | RestaurantArgs:
        shared: dict[str, Any] = {
            "lat": query.centre and query.centre.lat,
            "lng": query.centre and query.centre.lng,
            "radius": query.centre and query.radius,
            "keyword": query.wants,
            "exclude": query.exclude,
            "open_now": bool(query.open_now),
            "price_max": query.price_max,
            "sort": query.sort if query.centre else "distance",
            "unknown": query.unknown,
            "limit": PAGE_SIZE,
            "offset": query.offset,
        }
        if query.kind == "restaurant":
            return RestaurantArgs(**shared, min_rating=query.min_rating, price_min=query.price_min)
        asked = (query.charge_minutes, query.need_kwh, query.need_km, query.soc_target)
        return ChargerArgs(
            **shared,
            type=query.charger_type,
            free_only=bool(query.free_only),
            min_power_kw=query.min_power_kw,
            plug=query.plug,
            fits=PLUGS_TAKEN.get(self.car_plug(query) or "", []),
            food_within=FOOD_WITHIN_M if query.near_food else None,
            charge=self.charge(query) if asked != (None,) * 4 or query.sort == "soonest" else None,
        )


def rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]
