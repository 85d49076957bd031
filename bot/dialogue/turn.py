"""One turn's working copy of what is remembered. Handlers change it; it is saved when the turn is over."""

from dataclasses import dataclass, field
from typing import Any

from bot.dialogue.events import Event
from bot.dialogue.notes import Note
from bot.dialogue.state import Car, Loss, Profile, Query, Session, Units
from bot.language.script import Language, language_of_tag
from bot.query.slots import SLOTS, Wishes
from data.features import TESLA_ONLY
from data.regions import region_at, uses_miles
from data.store.database import Database
from tools.cars import TESLA, car_models
from tools.context import Tools
from tools.schemas import Charge

CHARGE_KEPT_S = 3600  # as a percentage or as a range
SPOKEN_KEPT_S = 600


class NeedsConsent(Exception):
    def __init__(self, loss: Loss) -> None:
        super().__init__(loss)
        self.loss = loss


@dataclass(frozen=True)
class Options:
    demo: bool = False
    can_alert: bool = False
    keep_hours: float = 24
    asks_before_forgetting: bool = False  # where one stray tap can send the command
    can_hear: bool = False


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
    leave_no_trace: bool = False
    units_asked: Units | None = None  # for this reply alone: "how far is it in km?"
    anothers_car_left: bool = False  # in a group, the list that is gone on with was for its author's car
    may_be_misheard: bool = False

    def about_to_lose(self, loss: Loss) -> None:
        """Call it before erasing or overwriting. For words from a voice note, it ends the work."""
        if self.may_be_misheard:
            raise NeedsConsent(loss)

    @property
    def language(self) -> Language:
        return self.profile.language or language_of_tag(self.event.language_code)

    @property
    def car(self) -> Car:
        """What was said of a car in private is not used in a group."""
        return (self.profile.car if self.event.private else self.session.car) or Car()

    @car.setter
    def car(self, car: Car | None) -> None:
        if self.event.private:
            self.profile.car = car
        else:
            self.session.car = car

    @property
    def miles(self) -> bool:
        if units := self.units_asked or self.profile.units:
            return units == "miles"
        spot = self.session.position or (self.card_query or self.query).centre
        return spot is not None and uses_miles(spot.point)

    def remember(self, query: Query) -> None:
        """Buttons keep the centre of their list; a typed follow-up starts from where the person is now."""
        self.card_query = query.storable()
        has_own_centre = query.near or query.eat_within or (query.centre and query.centre.owner)
        self.session.query = self.card_query if has_own_centre else self.card_query.changed(centre=None)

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
        """The car's plug, where it narrows this search: as stated, or as its model has it in the region."""
        if query.kind != "charger" or query.plug or query.any_plug:
            return None
        model = car_models().get(self.car.model or "")
        if self.car.plug or model is None or query.centre is None or self.drives_a_tesla:
            return self.car.plug
        usual = region_at(query.centre.point).car_plug
        return usual if usual == "gbt" else model.plug or usual

    @property
    def drives_a_tesla(self) -> bool:
        return (self.car.model or "").startswith(TESLA)

    def avoids_tesla_sites(self, query: Query) -> bool:
        """Only for a car that is known to be of another make."""
        if query.kind != "charger" or query.any_plug or TESLA_ONLY in (query.features or ()):
            return False
        return not self.drives_a_tesla and (
            self.car.model in car_models() or self.car.plug not in (None, "nacs")
        )

    def slots_in_force(self) -> dict[str, Any]:
        """The whole question as programs see it, each fact from its owner."""
        query = self.card_query or self.session.query
        range_km = {"range_km": self.session.range.km} if self.session.range else {}
        if query is None:
            return range_km
        slots = {name: getattr(query, name) for name in Wishes.model_fields}
        here = self.session.position.said_as if self.session.position else None
        slots |= {"near": query.near or here, "eat_within": query.eat_within}
        if query.kind and query.has_radius:
            slots["radius_m"] = query.radius
        if query.kind == "charger":
            charge = self.charge(query)
            slots |= {"battery_kwh": charge.battery_kwh, "soc_now": charge.soc_now}
        return {name: value for name, value in (slots | range_km).items() if value is not None}
