"""A count of all the places in a circle, which reads only those near its edge.

Triggers keep the table `tallies`: how many places are shown in each cell of each band.
"""

import json
import sqlite3
from math import ceil, floor, inf, nextafter
from typing import NamedTuple

from data.model import Kind
from data.sphere import Point, Strip, strips
from data.store import circle

_CELLS_PER_DEGREE = 512  # as in the migration; a power of two, so that a cell's edges are exact
_COUNTING = f"""with {circle.STRIPS} select
    (select total(shown) from json_each(:runs) cross join tallies on kind = :kind
        and band = json_extract(value, '$[0]')
        and cell between json_extract(value, '$[1]') and json_extract(value, '$[2]'))
    + (select count(*) from {circle.PLACES_IN_STRIPS}
        where kind = :kind and not hidden and {circle.IS_INSIDE})"""


class _Run(NamedTuple):
    """Cells that lie wholly inside the circle."""

    band: int
    first: int
    last: int


def _run_in(strip: Strip) -> _Run:
    west, east = max(strip.west, strip.sure_west), min(strip.east, strip.sure_east)
    return _Run(strip.band, ceil(west * _CELLS_PER_DEGREE), floor(east * _CELLS_PER_DEGREE) - 1)


def _beside(run: _Run, strip: Strip) -> list[Strip]:
    if run.first > run.last:
        return [strip]
    return [
        strip._replace(east=nextafter(run.first / _CELLS_PER_DEGREE, -inf)),
        strip._replace(west=(run.last + 1) / _CELLS_PER_DEGREE),
    ]


def count_around(db: sqlite3.Connection, kind: Kind, centre: Point, radius: float) -> int:
    reach = circle.reach_of(radius)
    covering = strips(centre, reach)
    runs = list(map(_run_in, covering))
    rims = [rim for run, strip in zip(runs, covering, strict=True) for rim in _beside(run, strip)]
    values = circle.centre_values(centre) | circle.edge_values(centre, reach)
    values |= {"kind": kind, "runs": json.dumps(runs), "strips": circle.packed(rims)}
    return int(db.execute(_COUNTING, values).fetchone()[0])
