"""One turn's working copy of what is remembered. Handlers change it; it is saved when the turn is over."""

from dataclasses import dataclass, field
from typing import Any

from bot.dialogue.events import Event
from bot.dialogue.notes import Note
from bot.dialogue.state import Car, Profile, Query, Session
from bot.language.script import Language, language_of_tag
from bot.query.slots import SLOTS, Wishes
from data.store.database import Database
from tools.context import Tools
from tools.schemas import Charge

SOC_KEPT_S = 3600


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
    query: Query  # that the act bears on: the pressed button's own, or else the session's
    notes: list[Note] = field(default_factory=list)
    unparsed: list[str] = field(default_factory=list)
    card_query: Query | None = None  # that this reply's buttons are to bear on
    position_name: str | None = None  # by which the person has just said where they are
    leave_no_trace: bool = False

    @property
    def language(self) -> Language:
        return self.profile.language or language_of_tag(self.event.language_code)

    @property
    def car(self) -> Car:
        return self.profile.car or Car()

    def remember(self, query: Query) -> None:
        """Buttons keep the centre of their list; a typed follow-up starts from where the person is now."""
        self.card_query = query.storable()
        has_own_centre = query.near or query.eat_within
        self.session.query = self.card_query if has_own_centre else query.changed(centre=None)

    def charge(self, query: Query) -> Charge:
        """What the query asks of a charge, with what is known of the car."""
        asked = {slot.charge: getattr(query, name) for name, slot in SLOTS.items() if slot.charge}
        car, soc = self.car, self.session.soc
        return Charge(
            **asked,
            battery_kwh=car.battery_kwh,
            soc_now=soc.percent if soc else None,
            car_max_kw=car.dc_kw,
            car_max_ac_kw=car.ac_kw,
        )

    def car_plug(self, query: Query) -> str | None:
        """The remembered plug, where it narrows this search."""
        if query.kind != "charger" or query.plug or query.any_plug:
            return None
        return self.car.plug

    def slots_in_force(self) -> dict[str, Any]:
        """The whole question as programs see it, each fact from its owner."""
        query = self.card_query or self.session.query
        if query is None:
            return {}
        slots = {name: getattr(query, name) for name in Wishes.model_fields}
        slots |= {"near": self.position_name or query.near, "eat_within": query.eat_within}
        if query.kind:
            slots["radius_m"] = query.radius
        if query.kind == "charger":
            charge = self.charge(query)
            slots |= {"battery_kwh": charge.battery_kwh, "soc_now": charge.soc_now}
        return {name: value for name, value in slots.items() if value is not None}
