from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import charging
from tests.conftest import SHARED, needs_shared
from tools import Charge, call
from tools.estimate import estimate


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"minutes": 40, "type": "快充"}, {"kwh": 40, "rough": True, "power_kw": 60, "enough": None}),
        ({"minutes": 60, "type": "slow"}, {"kwh": 7, "rough": True}),
        ({"minutes": 40, "power_kw": 120}, {"kwh": 80, "rough": False, "knowledge": "post"}),
        ({"minutes": 40, "power_kw": 22, "car_max_kw": 7}, {"kwh": 4.7, "power_kw": 7}),
        (
            {"minutes": 60, "power_kw": 120, "battery_kwh": 60, "soc_now": 20},
            {"kwh": 48, "missing": "soc_target"},
        ),
        (
            {"minutes": 40, "power_kw": 120, "battery_kwh": 60, "soc_now": 20, "soc_target": 80},
            {"need_kwh": 36, "enough": True},
        ),
        ({"minutes": 20, "power_kw": 350, "need_kwh": 70}, {"enough": False, "verdict": "short"}),
        ({"power_kw": 60, "need_km": 250, "battery_kwh": 60, "soc_now": 50}, {"need_kwh": 10, "kwh": None}),
        ({"power_kw": 60, "need_kwh": 40, "battery_kwh": 60, "soc_now": 50}, {"minutes_needed": None}),
        ({"power_kw": 60, "soc_target": 80}, {"missing": "battery_kwh"}),
    ],
)
async def test_cases(store, arguments, expected):
    result = await call(store.tools, "charge.estimate", arguments)
    assert {name: result[name] for name in expected} == expected


def test_the_last_fifth_is_slower():
    first, last = (
        estimate(Charge(battery_kwh=60, soc_now=s, soc_target=s + 20), 120, True) for s in (20, 80)
    )
    assert last.minutes_needed > 2 * first.minutes_needed


def test_the_range_narrows_as_more_is_known():
    def width(post, **facts):
        result = estimate(Charge(minutes=30, **facts), post, True)
        return result.high_kwh - result.low_kwh

    assert width(None) > width(60) > width(60, battery_kwh=70, soc_now=10)
    assert width(150) > width(150, battery_kwh=70, soc_now=30)


CARS = st.fixed_dictionaries(
    {},
    optional={
        "battery_kwh": st.floats(5, 200),
        "soc_now": st.floats(0, 100),
        "car_max_kw": st.floats(2, 400),
    },
)
POSTS = st.tuples(st.none() | st.floats(1, 600), st.none() | st.booleans())


@settings(max_examples=400)
@given(CARS, POSTS, st.floats(0, 1400), st.floats(0, 1400))
def test_bounds_and_order(car, post, minutes, more):
    shorter, longer = (estimate(Charge(minutes=m, **car), *post) for m in (minutes, minutes + more))
    assert 0 <= shorter.low_kwh <= shorter.likely_kwh <= shorter.high_kwh <= shorter.kwh
    assert shorter.kwh <= min(post[0] or 60, car.get("car_max_kw", 600)) * minutes / 60 + 0.051
    assert (
        shorter.kwh <= car.get("battery_kwh", 1e9) * (1 - car.get("soc_now", 0) / 100) + 0.051
        or "battery_kwh" not in car
    )
    assert all(
        getattr(longer, f) >= getattr(shorter, f) for f in ("kwh", "low_kwh", "likely_kwh", "high_kwh")
    )
    assert shorter.rough == (post[0] is None)


@settings(max_examples=400)
@given(CARS, POSTS, st.floats(0.5, 60))
def test_forward_and_backward_agree(car, post, need):
    minutes = estimate(Charge(need_kwh=need, **car), *post).minutes_needed
    if minutes is None:
        assert estimate(Charge(minutes=2880, **car), *post).likely_kwh <= need + 0.051
    elif minutes <= 2880:
        assert estimate(Charge(minutes=minutes, need_kwh=need, **car), *post).enough
        assert estimate(Charge(minutes=minutes - 1, **car), *post).likely_kwh <= need + 0.051


@needs_shared
def test_the_shipped_fit_suits_the_metered_sessions():
    cases = charging.cases(charging.load(SHARED / "data/charging/sessions.csv"), charging.FACTS["both"])
    results = [(estimate(charge, charging.POST_KW, True), kwh) for charge, kwh in cases]
    assert median(abs(result.likely_kwh / kwh - 1) for result, kwh in results) <= 0.15
    assert (
        0.75
        <= sum(result.low_kwh <= kwh <= result.high_kwh for result, kwh in results) / len(results)
        <= 0.88
    )
