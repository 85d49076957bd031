import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.charging import arrays, sessions
from tests.conftest import SHARED, needs_shared
from tools import Charge, call
from tools.estimate import estimate
from tools.outlooks import FITTED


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
    assert 0 <= shorter.low_kwh <= shorter.likely_kwh <= shorter.high_kwh
    assert (shorter.likely_kwh if shorter.rough else shorter.high_kwh) <= shorter.kwh
    assert shorter.high_kwh <= car.get("battery_kwh", 1e9) * (1 - car.get("soc_now", 0) / 100) + 0.051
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


@pytest.mark.parametrize(("dc", "posts"), [(True, (50, 60, 120, 150)), (False, (7, 11))])
def test_a_rough_range_allows_for_the_posts_that_it_may_be(dc, posts):
    charge = Charge(minutes=20, battery_kwh=75, soc_now=15)
    rough = estimate(charge, None, dc)
    for kw in posts:
        known = estimate(charge, kw, dc)
        assert rough.low_kwh <= known.low_kwh and known.high_kwh <= rough.high_kwh
    assert rough.high_kwh > rough.kwh


@given(CARS, st.floats(0, 300), st.floats(0.5, 60))
def test_an_unrated_post_is_likely_to_do_just_what_a_60_kw_one_does(car, minutes, need):
    unrated, rated = (estimate(Charge(minutes=minutes, need_kwh=need, **car), kw, True) for kw in (None, 60))
    assert (unrated.likely_kwh, unrated.minutes_needed) == (rated.likely_kwh, rated.minutes_needed)


def test_a_car_that_takes_more_has_a_better_poor_session():
    unnamed, slow, quick = (
        estimate(Charge(minutes=20, battery_kwh=60, soc_now=20, car_max_kw=kw), 250, True)
        for kw in (None, 80, 250)
    )
    assert slow.low_kwh < unnamed.low_kwh < quick.low_kwh
    assert slow.high_kwh < quick.high_kwh


def test_only_a_small_battery_may_have_the_weakest_charger():
    unknown, small, large = (
        estimate(Charge(minutes=60, battery_kwh=kwh), 7, False) for kwh in (None, 18, 60)
    )
    assert unknown.low_kwh == small.low_kwh < 3.5 and large.low_kwh > 5


@pytest.mark.parametrize(
    ("facts", "post_kw", "fact"),
    [
        ({"minutes": 40}, 120, "soc_now"),
        ({"minutes": 40, "battery_kwh": 60}, 120, "soc_now"),
        ({"minutes": 60, "soc_now": 30}, 120, "battery_kwh"),
        ({"minutes": 40, "battery_kwh": 60, "soc_now": 30}, 120, None),
        ({"minutes": 60}, 22, "car_max_ac_kw"),
        ({"minutes": 60, "car_max_ac_kw": 7}, 7, None),
        ({"need_kwh": 30, "battery_kwh": 60}, 120, "soc_now"),
        ({"minutes": 0}, 120, None),
        ({"soc_target": 80}, 120, None),
    ],
)
def test_the_fact_that_narrows_the_range_most(facts, post_kw, fact):
    assert estimate(Charge(**facts), post_kw, None).narrowed_by == fact


@settings(max_examples=300)
@given(CARS, POSTS, st.floats(1, 200), st.floats(0.5, 60))
def test_a_verdict_agrees_with_the_minutes(car, post, minutes, need):
    result = estimate(Charge(minutes=round(minutes), need_kwh=need, **car), *post)
    if result.minutes_high is not None and result.minutes_high <= result.minutes:
        assert result.verdict == "enough"
    if result.verdict == "short":
        assert result.minutes_low is None or result.minutes_low > result.minutes


@settings(max_examples=100)
@given(st.floats(30, 200), st.floats(1, 150), st.floats(0, 95), st.floats(20, 120), st.floats(30, 350))
def test_the_fit_works_on_the_curve_that_is_shipped(post_kw, minutes, soc, battery, limit):
    metered = sessions.Session("", post_kw, minutes, 1, soc, battery, battery, limit)
    for level in sessions.LEVELS:
        (columns,) = arrays.by_post([metered], level)
        scenario = FITTED.fast[level.known]["middling"]
        (fitted,) = arrays.delivered(columns, level, scenario, "middling")
        assert fitted == pytest.approx(level.estimate(metered, FITTED).likely_kwh, abs=0.051)


@needs_shared
@pytest.mark.parametrize("level", sessions.LEVELS, ids=lambda level: level.name)
def test_the_range_holds_at_every_post(level):
    metered = sessions.load(SHARED / "data/charging")
    posts = {one.post for one in metered if level.suits(one)}
    assert posts
    for post in posts:
        held = sessions.share_held(
            sessions.scored([one for one in metered if one.post == post], level, FITTED)
        )
        assert 0.72 <= held <= (0.9 if level.rated else 0.95), post


@needs_shared
@pytest.mark.parametrize(
    ("post", "most_errors"),
    [
        (sessions.SWISS, (0.283, 0.219, 0.182, 0.099)),
        (sessions.MOUGINS_50, (0.218, 0.174, 0.112, 0.031)),
        (sessions.MOUGINS_150, (0.239, 0.215, 0.147, 0.111)),
        (sessions.BOULDER, (0.125,)),
    ],
)
def test_no_post_is_served_worse_than_by_the_swiss_fit(post, most_errors):
    metered = [one for one in sessions.load(SHARED / "data/charging") if one.post == post]
    for level, most in zip(sessions.RATED, most_errors, strict=False):
        assert sessions.median_error(sessions.scored(metered, level, FITTED)) <= most, level.name
