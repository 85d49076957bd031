"""The one validation: a record becomes a place, or is withheld, or is rejected with a reason."""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from hashlib import blake2s
from typing import Any, NamedTuple, TypeVar

from data.datum import MAINLAND_ZONES, to_wgs84, zone_at
from data.errors import FileError
from data.features import pack_features
from data.formats import osm
from data.formats.record import Record
from data.hours import read_hours
from data.importing import amenities, cells, screening
from data.importing.columns import COMBINED, Layout, check_mapping, datum_named, layout_of
from data.importing.equipment import plug_groups
from data.importing.report import ImportJob, ImportReport
from data.importing.tariffs import read_rates
from data.importing.vocabulary import UNKNOWN
from data.model import Kind, Place, PlugGroup, Status, pack_plugs
from data.rates import pack_rates
from data.sphere import Point
from data.text import fold, one_line, words

T = TypeVar("T")
DERIVED_ID = "~"
_CLOCK_SKEW_S = 300
_PLAIN_TEXTS = frozenset({"aliases", "address", "phone", "operator", "credit", "town", "website"})
_FEATURE_FIELDS = frozenset({"features", "facilities", "parking_fee"})
_LONGEST_TARIFF = 1000
_DIETS = ("vegetarian", "vegan", "halal")
_datum_named = lru_cache(maxsize=64)(datum_named)


@lru_cache(maxsize=4096)
def _category(text: str) -> str | None:
    """Without the levels that Amap puts above every restaurant."""
    return one_line(re.sub("餐饮服务;?|餐饮相关(?:场所)?;?", "", text), 200) or None


class Unplaced(NamedTuple):
    """A record that yields no place. A withheld one takes its earlier self out of the store."""

    id: str | None
    withheld: bool


class Reader:
    def __init__(self, job: ImportJob, report: ImportReport) -> None:
        self.job, self.report = job, report
        self.mapping = check_mapping(job.mapping)
        self.layout = lru_cache(maxsize=512)(self._layout)
        self.assumed_wgs84 = 0
        self._hint = screening.kind_hinted(job.source)
        self._order: str | None = None
        self._row = 0

    def _layout(self, header: tuple[str, ...]) -> Layout:
        layout = layout_of(header, self.mapping)
        if layout.positioned:
            tagged = {header[index]: column for column, index in layout.feature_columns}
            features = {column.answers_for: name for name, column in tagged.items() if column.answers_for}
            named = {f"plug {n}": plug for n, plug in enumerate(layout.plug_columns, 1)}
            plugs = {
                k: " + ".join(header[i] for i in plug if isinstance(i, int)) for k, plug in named.items()
            }
            mapped = {
                f: c
                for f, c in layout.best.items()
                if fold(c).strip() == fold(self.mapping.get(f, "")).strip()
            }
            self.report.columns = layout.best | plugs | features | self.report.columns | mapped
        return layout

    def header_score(self, header: tuple[str, ...]) -> int:
        layout = layout_of(header, self.mapping)
        return len(layout.best) if layout.positioned else 0

    def read(self, record: Record) -> Place | Unplaced:
        if record.fault:
            self.report.reject(record.row, record.fault)
            return Unplaced(None, False)
        self._row = record.row
        layout = self.layout(record.header)
        fields = layout.read(record.cells)
        tags = layout.read_tags(record.cells) if layout.tags else {}
        id_ = one_line(fields["id"], 200) if "id" in fields else None
        kind = self._kind(layout, fields, tags)
        if kind is None:
            return self._withhold("other_kind", None)
        try:
            written = self._position(layout, fields)
        except ValueError as error:
            if reason := screening.reason_withheld(kind, fields, tags, False):
                return self._withhold(reason, id_)
            self.report.reject(record.row, str(error))
            return Unplaced(id_, False)
        name = one_line(fields["name"], 200) if "name" in fields else None
        if id_ is None:
            # From the position as written, so that correcting the datum moves a place and does not double it.
            who = name or f"{fields.get('operator', '')} {fields.get('address', '')}"
            seed = f"{kind} {words(who)} {written.lat:.5f} {written.lng:.5f}"
            id_ = DERIVED_ID + blake2s(seed.encode(), digest_size=8).hexdigest()
        groups = self._groups(layout, fields, record.cells) if kind == "charger" else ()
        has_car_plug = bool(groups) and any(group.plug or group.dc for group in groups)
        if reason := screening.reason_withheld(kind, fields, tags, has_car_plug):
            return self._withhold(reason, id_)
        datum = (
            self.job.datum or layout.datum or ("datum" in fields and _datum_named(fields["datum"])) or None
        )
        point = to_wgs84(written, datum) if datum else written
        zone = zone_at(*point)
        self.assumed_wgs84 += datum is None and zone in MAINLAND_ZONES
        if zone.startswith("Etc/"):
            self.report.at_sea += 1
        particulars = (
            self._charger(layout, fields, groups, zone)
            if kind == "charger"
            else self._venue(kind, layout, fields, tags, zone)
        )
        if kind != "landmark":
            particulars |= self._amenities(layout, fields, record.cells, groups)
        if "amenity" in tags:
            fields.setdefault("credit", osm.CREDIT)
        return Place(kind, id_, point.lat, point.lng, zone, name, **particulars, **self._texts(fields))

    def _withhold(self, reason: str, id_: str | None) -> Unplaced:
        self.report.skipped[reason] = self.report.skipped.get(reason, 0) + 1
        return Unplaced(id_, True)

    def _kind(self, layout: Layout, fields: dict[str, str], tags: dict[str, str]) -> Kind | None:
        asked, stated = self.job.kind, screening.kind_stated(fields, tags)
        if stated is None and ("amenity" in tags or (layout.tags and "amenity" in layout.header)):
            stated = "landmark" if screening.is_landmark(fields, tags) else None
            if stated is None and (tags.get("amenity") or not asked):
                return None
        if stated:
            return stated if asked in (None, stated) else None
        kind = asked or screening.kind_from_columns(
            layout, fields.get("type", ""), fields.get("category", "")
        )
        kind = kind or self._hint or screening.kind_hinted(fields.get("name", ""))
        if kind is None and screening.is_landmark(fields, tags):
            return "landmark"
        if kind is None and layout.positioned:
            raise FileError(
                "The columns do not tell what these places are; give --kind charger, restaurant or landmark."
            )
        return kind or "landmark"  # with no position it is rejected next, whatever it is

    def _combined(self, name: str, text: str, column: str) -> tuple[float, float]:
        first, second = cells.pair(text)
        if 180 >= max(abs(first), abs(second)) > 90:  # only a longitude can be that large
            self._order = "lnglat" if abs(first) > 90 else "latlng"
        order = self._order or ("lnglat" if text.upper().startswith("POINT") else name)
        if order == "position":
            raise FileError(
                f"Row {self._row}: {text!r} could be latitude first or longitude first; "
                f"say which with --map latlng={column} or --map lnglat={column}."
            )
        return (second, first) if order == "lnglat" else (first, second)

    def _position(self, layout: Layout, fields: dict[str, str]) -> Point:
        names = ["lat", "lng"] if "lat" in layout.best else [name for name in COMBINED if name in fields]
        try:
            if len(names) == 2:
                lat, lng = cells.degrees(fields["lat"]), cells.degrees(fields["lng"])
            else:
                lat, lng = self._combined(names[0], fields[names[0]], layout.best[names[0]])
        except LookupError:
            raise ValueError("no position: latitude or longitude is empty") from None
        except ValueError as error:
            written = ", ".join(f"{name} {one_line(fields.get(name, ''), 40)!r}" for name in names)
            raise ValueError(f"the position ({written}) {error}") from None
        if 90 < abs(lat) <= 180 and abs(lng) <= 90:
            raise ValueError(f"latitude {lat} and longitude {lng} look swapped")
        if not (abs(lat) <= 90 and abs(lng) <= 180):
            raise ValueError(
                f"impossible position {lat}, {lng}: latitude is within ±90 and longitude within ±180"
            )
        if lat == 0 == lng:
            raise ValueError("the position 0,0 stands for a missing one")
        return Point(lat, lng)

    def _cell(self, name: str, text: str | None, read: Callable[[str], T]) -> T | None:
        """A bad cell costs the place that one fact, and is reported."""
        try:
            return None if text is None or text in UNKNOWN else read(text[:2000])
        except ValueError as error:
            self.report.add_problem(self._row, f"{name} {one_line(text or '', 40)!r} {error}; left unknown")
            return None

    def _texts(self, fields: dict[str, str]) -> dict[str, Any]:
        texts = {name: one_line(fields[name], 300) for name in _PLAIN_TEXTS.intersection(fields)}
        if "street" in fields and "address" not in texts:
            texts["address"] = one_line(f"{fields['street']} {fields.get('house_number', '')}", 300)
        if "hours" in fields:
            written = one_line(fields["hours"], 600)
            texts["hours"] = (hours := read_hours(written)) or written
            if hours is None:
                self.report.unreadable_hours += 1
        return texts

    def _amenities(
        self, layout: Layout, fields: dict[str, str], row: Sequence[str], groups: tuple[PlugGroup, ...]
    ) -> dict[str, Any]:
        """Of two statements, the more direct stands."""
        known = amenities.tesla_only(fields["operator"], groups) if groups and "operator" in fields else {}
        if not (known or layout.feature_columns) and _FEATURE_FIELDS.isdisjoint(fields):
            return {}
        fee = None
        if "parking_fee" in fields:
            fee, is_free = amenities.parking(one_line(fields["parking_fee"], 300))
            known |= is_free
        known |= amenities.listed_features(fields.get("facilities", "")[:2000]).features
        known |= amenities.tagged_features((column, row[index]) for column, index in layout.feature_columns)
        listed = amenities.listed_features(fields.get("features", "")[:2000])
        if listed.unknown:
            names = one_line("; ".join(listed.unknown), 60)
            self.report.add_problem(self._row, f"features {names!r} is not a known feature; left out")
        return {"parking_fee": fee, "features": pack_features(known | listed.features)}

    def _currency(self, layout: Layout, fields: dict[str, str], name: str, zone: str) -> str | None:
        stated = fields.get("currency")
        sign = cells.currency(stated or fields[name]) or stated or cells.currency(layout.best[name])
        return "CNY" if zone in MAINLAND_ZONES and sign in (None, "¥", "元") else sign and one_line(sign, 12)

    def _venue(
        self, kind: Kind, layout: Layout, fields: dict[str, str], tags: dict[str, str], zone: str
    ) -> dict[str, Any]:
        category = fields.get("category") or fields.get("type")
        if kind == "landmark":
            sort = category or next((tags[tag] for tag in screening.LANDMARK_TAGS if tag in tags), None)
            return {"category": sort and one_line(sort, 200)}
        if tags:
            extra = [diet for diet in _DIETS if tags.get(f"diet:{diet}") in ("yes", "only")]
            extra += [tags["amenity"]] if tags.get("amenity", "restaurant") != "restaurant" else []
            category = ";".join(dict.fromkeys([*(category.split(";") if category else ()), *extra]))
        if "amenity" in tags and layout.best.get("rating") == "stars":
            fields.pop("rating", None)  # OpenStreetMap's are a guide's, and no score out of five
        price = self._cell("price", fields.get("price"), cells.meal_price)
        return {
            "category": _category(category) if category else None,
            "rating": self._cell("rating", fields.get("rating"), cells.rating),
            "price": price,
            "currency": None if price is None else self._currency(layout, fields, "price", zone),
        }

    def _groups(self, layout: Layout, fields: dict[str, str], row: Sequence[str]) -> tuple[PlugGroup, ...]:
        def powers(name: str, text: str | None, watts: bool = False) -> tuple[float, ...]:
            return self._cell(name, text, partial(cells.kilowatts, watts=watts)) or ()

        site_powers = powers("power", fields.get("power"), layout.watts)
        listed: list[tuple[str, tuple[float, ...], int | None]] = []
        for columns in layout.plug_columns:
            plug, power, number = (row[i].strip() if isinstance(i, int) else i or "" for i in columns)
            is_tag = isinstance(columns.plug, str)
            if {power, number if is_tag else plug} <= UNKNOWN or fold(number) in ("no", "0"):
                continue
            count = int(number) if number.isdecimal() and len(number) < 5 else None if is_tag else 1
            listed.append((plug, powers("power", power), count))
        if len(listed) > 1 and not any(kw for _, kw, _ in listed) and site_powers:
            return plug_groups(" / ".join(plug for plug, _, _ in listed), "", site_powers)
        if listed:
            fallback = site_powers if len(listed) == 1 else ()
            read_one = [
                (plug, partial(plug_groups, powers=kw or fallback, number=n)) for plug, kw, n in listed
            ]
            return tuple(g for plug, read in read_one for g in self._cell("plugs", plug, read) or read(""))
        fast, slow = (
            (
                self._cell(f"{side}_stalls", fields.get(f"{side}_stalls"), cells.count),
                powers(f"{side}_power", fields.get(f"{side}_power")),
            )
            for side in ("fast", "slow")
        )
        read = partial(
            plug_groups, current=fields.get("type", "")[:200], powers=site_powers, fast=fast, slow=slow
        )
        return self._cell("plugs", fields.get("plugs"), read) or read("")

    def _status(self, fields: dict[str, str], stalls: int | None, zone: str) -> Status | None:
        free = self._cell("free", fields.get("free"), cells.count)
        if free is not None and stalls is not None and free > stalls:
            self.report.add_problem(self._row, f"free {free} is above stalls {stalls}; left unknown")
            free = None
        broken = screening.state_of(fields.get("status", "")) == "broken"
        if free is None and not broken:
            return None
        at = self._cell("status_at", fields.get("status_at"), partial(cells.moment, zone=zone))
        if at is not None and at > self.job.now + _CLOCK_SKEW_S:
            self.report.add_problem(
                self._row, f"status_at {fields['status_at']!r} is in the future; free left unknown"
            )
            return None
        if at is None and "status_at" in fields:
            return None  # dating it now would pass an old count off as fresh
        free_fast = self._cell("free_fast", fields.get("free_fast"), cells.count)
        return Status(0, None, True, at) if broken else Status(free, free_fast, False, at)

    def _charger(
        self, layout: Layout, fields: dict[str, str], groups: tuple[PlugGroup, ...], zone: str
    ) -> dict[str, Any]:
        stalls = self._cell("stalls", fields.get("stalls"), cells.count)
        sides = [fields.get(name, "0") for name in ("fast_stalls", "slow_stalls")]
        if "stalls" not in fields and all(side.isdecimal() and len(side) < 5 for side in sides):
            stalls = sum(map(int, sides)) or (
                groups[0].number if len(groups) == 1 and layout.plug_columns else None
            )
        status = self._status(fields, stalls, zone)
        facts: dict[str, Any] = {
            "stalls": stalls,
            "plugs": pack_plugs(groups),
            "listed": status and json.dumps(status),
        }
        return facts | self._charging_price(layout, fields, zone)

    def _charging_price(self, layout: Layout, fields: dict[str, str], zone: str) -> dict[str, Any]:
        texts = {name: text[:_LONGEST_TARIFF] for name, text in fields.items() if name in ("price", "tariff")}
        if not texts:
            return {"price": 0.0} if fold(fields.get("fee", "")) == "no" else {}
        fee = fields["service_fee"][:_LONGEST_TARIFF] if "service_fee" in fields else None
        name = "price" if "price" in texts else "tariff"
        itemised = read_rates(texts["tariff"], fee) if len(texts) > 1 else None
        # Beside a tariff, a price may be only its sum, or the price at some hour.
        if itemised and (len(itemised) > 1 or itemised[0].price == cells.price_per_kwh(texts["price"])):
            name = "tariff"
        bands, wording = read_rates(texts[name], fee), " + ".join(filter(None, (texts[name], fee)))
        if bands is None:
            return {"tariff": one_line(wording, 300)}
        is_flat = len(bands) == 1
        return {
            "price": bands[0].price if is_flat else None,
            "tariff": None if is_flat else one_line(wording.replace("\n", "; "), 3 * _LONGEST_TARIFF),
            "rates": pack_rates(bands) if fee or not is_flat else None,
            "currency": self._currency(layout, fields, name, zone),
        }
