from benchmarks.waiting import simulate
from data.model import Status
from data.store import status
from tests.conftest import CHARGERS
from tools.wait import wait_range


def test_the_range_holds_about_as_often_as_it_claims(tmp_path):
    quoted, held = simulate(tmp_path, stalls=4, load=0.8, days=28, seed=1)
    assert quoted > 500 and 0.73 <= held <= 0.88


def test_too_few_spells_give_no_range():
    spells = [60 * minutes for minutes in range(1, 10)]
    assert wait_range(spells, 0) == (9, (1, 9))
    assert wait_range(spells, 90) == (8, None)


def test_only_spells_seen_from_start_to_end_are_kept_and_old_ones_go(store):
    store.load(CHARGERS)
    key = ("test", "c2")  # first seen full
    for minutes, free in ((5, 1), (5, 0), (4, 0), (3, 2), (1, 0), (60, 1)):
        store.clock.advance(minutes)
        store.run(status.report, [(key, Status(free))], store.clock())
    assert store.run(status.full_spells, key) == (None, [7 * 60])
    store.run(status.prune, store.clock() + status.HISTORY_S)
    assert store.run(status.full_spells, key) == (None, [])
