"""What a sentence or a button asks to change."""

from dataclasses import dataclass, field
from typing import Any

CHARGER_SLOTS = frozenset(
    """charger_type free_only min_power_kw plug charge_minutes need_kwh need_km battery_kwh soc_now
    soc_target car_max_kw car near_food""".split()
)
RESTAURANT_SLOTS = frozenset({"min_rating", "price_min"})


@dataclass
class Patch:
    slots: dict[str, Any] = field(default_factory=dict)
    unparsed: list[str] = field(default_factory=list)
    clear: list[str] = field(default_factory=list)  # slots that are said not to matter
    step: str | None = None  # farther, nearer, cheaper, faster
    intent: str | None = None
    pick: int | None = None
    context: str | None = None  # company, low_battery
    note: str | None = None
    fresh: bool = False  # a whole new question, not a follow-up
    is_here: bool = False  # `near` is where the person is
    own_car: bool = False
    bare_name: str | None = None  # the message is one name, and nothing says of what
    english: bool = False

    def as_json(self) -> dict[str, Any]:
        return self.slots | {"unparsed": self.unparsed}
