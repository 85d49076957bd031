"""The lines above a reply that say how the question was taken."""

from typing import Any, assert_never

from bot.dialogue import notes
from bot.dialogue.notes import Note, Remark
from bot.dialogue.reach import RESERVE
from bot.query.slots import SLOTS
from bot.replies.catalogue import Words
from bot.replies.estimates import car_line
from bot.replies.layout import cut_to
from bot.replies.reading import value_label
from tools.by_road import MOST_ROUTED

_MOST_STRETCHES = 6


def _quoted(words: Words, text: str) -> str:
    return words("quoted", text=words.clip(text, 24))


def _stretches(words: Words, stretches: list[str]) -> str:
    listed = words("comma").join(_quoted(words, stretch) for stretch in stretches[:_MOST_STRETCHES])
    return listed + "…" if len(stretches) > _MOST_STRETCHES else listed


def _slot_with_value(words: Words, slot: str, value: Any) -> str:
    label = value_label(words, slot, value)
    return label if slot == "features" else f"{words(f'slot_{slot}')} {label}".strip()


def _unmatched(words: Words, note: notes.Unmatched) -> str:
    facts = {"word": _quoted(words, note.word), "radius": words.distance(note.radius_m)}
    if note.part is None:
        return words("unmatched", **facts)
    return words("unmatched_but_part", part=_quoted(words, note.part), **facts)


def _left_alone(words: Words, note: notes.SearchLeftAlone) -> str:
    labels = [_slot_with_value(words, slot, value) for slot, value in note.slots.items()]
    if note.has_time:
        labels.append(words("a_time"))
    if note.has_step:
        labels.append(words("a_step"))
    return words("search_left_alone", list=words("comma").join(labels))


def _geocoded(words: Words, note: notes.Geocoded) -> str:
    """A geocoder may know the name only in another city."""
    town = note.town and words("geocoded_in", name=_quoted(words, note.name), town=words.clip(note.town, 60))
    away = note.meter and words("geocoded_away", distance=words.distance(note.meter))
    return "\n".join(filter(None, (words.join([town, away]), words("geocoded", credit=note.credit))))


def note_line(words: Words, note: Note) -> str:
    match note:
        case Remark():
            return words(note, most=MOST_ROUTED)
        case notes.Unparsed(stretches):
            return words("unparsed", list=_stretches(words, stretches))
        case notes.Heard(text):
            return words("heard", text=text)
        case notes.Corrected(text):
            return words("corrected", text=text)
        case notes.Respelt(typed, taken):
            return words("respelt", typed=_quoted(words, typed), taken=_quoted(words, taken))
        case notes.Unmatched():
            return _unmatched(words, note)
        case notes.NotApplied(slots):
            labels = [_slot_with_value(words, slot, value) for slot, value in slots.items()]
            return words("not_applied", list=words("comma").join(labels))
        case notes.SearchLeftAlone():
            return _left_alone(words, note)
        case notes.NotSupported(what):
            return words(f"cannot_{what}")
        case notes.OutOfRange(slot, value):
            low, high = SLOTS[slot].range or (0, 0)
            return words(
                "out_of_range", slot=words(f"slot_{slot}"), value=words.figure(value), low=low, high=high
            )
        case notes.NotForKind(slot):
            return words("not_for_kind", slot=words(f"slot_{slot}"))
        case notes.NoSuchOrder(order):
            return words("no_such_order", order=words(f"sort_{order}"))
        case notes.Clamped(asked, used):
            return words("clamped", asked=words.distance(asked), used=words.distance(used))
        case notes.OldPosition(seconds):
            return words("old_position", age=words.age(seconds))
        case notes.DatumCorrected(metres):
            return words("datum_corrected", distance=words.distance(metres))
        case notes.Geocoded():
            return _geocoded(words, note)
        case notes.CarRemembered(car):
            return words("car_remembered", car=car_line(words, car))
        case notes.UnknownCar(name):
            return words("unknown_car", car=words.clip(name, 40))
        case notes.WithinRange(usable_m, by_road):
            key = "within_range_by_road" if by_road else "within_range"
            return words(key, distance=words.distance(usable_m), reserve=round(RESERVE * 100))
        case notes.Rejected(items):
            return words("rejected", list=words("comma").join(cut_to(words.name(item), 20) for item in items))
        case notes.ByAddresses(name, count):
            return words("by_addresses", name=words.clip(name, 30), count=count)
        case notes.AssumedNeed(kwh):
            return words("assumed_need", kwh=words.figure(kwh))
        case notes.AssumedStay(minutes):
            return words("eat_assumed", minutes=words.figure(minutes))
        case notes.EstimatedStay(minutes, rough):
            return words(
                "eat_by_estimate_rough" if rough else "eat_by_estimate", minutes=words.figure(minutes)
            )
        case notes.MealPlan(minutes, eating):
            return words("eat_plan", minutes=minutes, eating=eating)
        case _:
            assert_never(note)
