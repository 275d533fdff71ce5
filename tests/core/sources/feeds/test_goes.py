import sqlite3
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from core.errors import FeedError
from core.sources.feeds import goes
from core.sources.feeds.feed import Reading, look, restored
from core.sources.feeds.goes_bucket import DAY, SIDES, list_files
from core.sources.feeds.goes_store import store_of
from tests.support.feeds import Reply, feed_server
from tests.support.goes import GoesBuckets, goes_file, scan_key

EAST, WEST = goes.SATELLITES
NOW = pd.Timestamp("2026-07-10T00:05Z")
FIRE = [(39.6, -121.5, 620)]


def ago(minutes):
    return NOW - pd.Timedelta(minutes=minutes)


@pytest.fixture
def buckets(home, monkeypatch):
    monkeypatch.setattr(goes, "CATCH_UP_SECONDS", 600)
    monkeypatch.setattr(goes, "_LISTS_LAST", timedelta(0))
    with feed_server() as server:
        buckets = GoesBuckets(server, page_size=7)
        buckets.use(monkeypatch)
        buckets.clock = lambda: NOW
        yield buckets


def turn(buckets, last=None, now=NOW):
    buckets.clock = lambda: now
    *_, reading = look(last or Reading(WEST), now.to_pydatetime())
    return reading


def ages(reading):
    return sorted((NOW - time) // pd.Timedelta(minutes=1) for time in reading.value.scans)


@pytest.mark.parametrize(
    ("day", "east", "west"),
    [("2022-06-01", 16, 17), ("2023-01-04", 16, 18), ("2025-04-06T23:59", 16, 18), ("2025-04-07", 19, 18)],
)
def test_each_date_has_its_own_buckets(monkeypatch, day, east, west):
    monkeypatch.delenv("SECOND_ENGINE_GOES_URL")
    addresses = [side.url_on(pd.Timestamp(day, tz="UTC")) for side in SIDES]
    assert addresses == [f"https://noaa-goes{number}.s3.amazonaws.com" for number in (east, west)]


def test_one_side_can_be_moved_or_switched_off(buckets, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_GOES_EAST_URL", "off")
    assert (EAST.is_off, WEST.url) == (True, buckets.server.url("/goes18"))


def test_a_listing_is_paged_and_odd_names_are_passed_over(buckets):
    for minutes in range(9, 109, 5):
        buckets.add("G18", ago(minutes))
    key = scan_key("G18", ago(12))
    for odd in (key + ".tmp", key.replace("_G18_", "_G17_"), key[:24] + "index & notes.html", key[:24]):
        buckets.put("G18", odd, b"", ago(9))
    files = list_files(WEST.side, ago(60), DAY)
    assert [file.time for file in files] == [ago(minutes) for minutes in range(104, 4, -5)]
    assert files[-1].first_seen == ago(5.5)


def test_listings_as_s3_writes_them_are_read(buckets, shared):
    empty, entry = (
        (shared / "feeds/goes" / f"{name}_noaa-goes16.xml").read_text()
        for name in ("empty_reply", "one_entry")
    )
    entry = entry.replace("ABI-L1b-RadC-M3C01_G16_s2017", "ABI-L2-FDCC-M3_G18_s2023").replace(
        "_c2025063", "_c2023351"
    )
    buckets.server.routes["/goes18/"] = Reply(empty.encode())
    assert list_files(WEST.side, NOW, DAY) == []
    buckets.server.routes["/goes18/"] = Reply(empty.replace("</ListB", entry + "</ListB").encode())
    assert [file.time for file in list_files(WEST.side, NOW, DAY)] == [pd.Timestamp("2023-12-17T00:02Z")]


def test_the_newest_come_first_then_one_an_hour_then_the_rest(buckets, monkeypatch):
    monkeypatch.setattr(goes, "EARLIER_IN_A_TURN", 2)
    for minutes in (4, 9, 49, 174, 199, 204, 244, 71 * 60 + 4, 73 * 60 + 4):
        buckets.add("G18", ago(minutes), FIRE)
    readings = list(look(Reading(WEST), NOW.to_pydatetime()))
    assert ages(readings[0]) == [4, 9]
    assert (ages(readings[-1]), readings[-1].value.lacking) == ([4, 9, 49, 174, 244, 71 * 60 + 4], 2)
    second = turn(buckets, readings[-1])
    assert (len(ages(second)), second.value.lacking, second.fetched_at) == (8, 0, ago(4))
    assert turn(buckets, second).revision == second.revision
    assert len(buckets.downloads()) == 8


def test_a_turn_out_of_time_still_brings_the_current_scans(buckets, monkeypatch):
    monkeypatch.setattr(goes, "CATCH_UP_SECONDS", 0)
    for minutes in range(4, 120, 5):
        buckets.add("G18", ago(minutes))
    assert ages(turn(buckets)) == [4, 9, 14, 19, 24, 29, 34]


def test_a_late_file_fills_its_gap_and_is_not_known_before_it_came(buckets):
    buckets.add("G18", ago(4))
    buckets.add("G18", ago(149), FIRE, published=ago(-2))
    first = turn(buckets)
    second = turn(buckets, first, ago(-3))
    assert (ages(first), ages(second)) == ([4], [4, 149])
    assert second.value.scans[ago(149)].file.first_seen == ago(-2)


@pytest.mark.parametrize("fault", [Reply(goes_file("G18", FIRE)[:5000]), Reply(status=404), Reply(b"")])
def test_a_bad_file_holds_up_no_other_and_is_tried_again(buckets, fault):
    buckets.add("G18", ago(9))
    buckets.server.fail(buckets.add("G18", ago(4), FIRE), fault)
    first = turn(buckets)
    assert (ages(first), first.failure, len(buckets.downloads())) == ([9], None, 2)
    assert ages(turn(buckets, first, ago(-1))) == [4, 9]


def test_a_file_that_always_breaks_off_holds_up_no_other(buckets):
    for minutes in (9, 14, 19, 24, 29, 64):
        buckets.add("G18", ago(minutes))
    buckets.put("G18", scan_key("G18", ago(4)), Reply(goes_file("G18"), cut=0.5), ago(1))
    assert ages(turn(buckets)) == [9, 14, 19, 24, 29, 64]


def test_a_scan_issued_again_mends_a_broken_one(buckets):
    buckets.put("G18", scan_key("G18", ago(9), "M4"), b"broken", ago(5))
    buckets.add("G18", ago(9), FIRE, published=ago(2))
    assert ages(turn(buckets)) == [9]


@pytest.mark.parametrize(
    "fault", [Reply(status=503), Reply(b"<html>Sign in</html>"), Reply(b"<ListBucketResult><Con")]
)
def test_an_outage_keeps_what_was_held_and_is_caught_up(buckets, fault):
    for minutes in range(-116, 5, 30):
        buckets.add("G18", ago(minutes))
    first = turn(buckets)
    buckets.server.fail("/goes18/", fault)
    down = turn(buckets, first, ago(-60))
    assert (ages(down), down.fetched_at) == ([4], ago(4)) and "127.0.0.1" in down.failure
    back = turn(buckets, down, ago(-120))
    assert (ages(back), back.failure) == ([-116, -86, -56, -26, 4], None)


def test_an_empty_bucket_is_a_failure(buckets):
    assert "no readable scan" in turn(buckets).failure
    with pytest.raises(FeedError, match="no scan"):
        WEST.probe()


def test_another_process_takes_the_scans_from_the_disk(buckets):
    buckets.clock = lambda: pd.Timestamp.now("UTC")
    buckets.add("G18", buckets.clock() - pd.Timedelta(minutes=6), FIRE, clouds=[(35, -120)])
    (one,) = turn(buckets, now=buckets.clock()).value.scans.values()
    (other,) = restored(WEST).value.scans.values()
    assert (one.file, one.pixels.tobytes(), one.sky.packed) == (
        other.file,
        other.pixels.tobytes(),
        other.sky.packed,
    )
    turn(buckets, now=pd.Timestamp.now("UTC"))
    assert len(buckets.downloads()) == 1


def test_old_skies_clear_no_ground_and_old_scans_leave_memory_and_then_the_disk(buckets):
    def after(days, last):
        buckets.add("G18", ago(4 - days * 1440), FIRE)
        return turn(buckets, last, ago(-days * 1440))

    def clears(scan):
        return scan.sky.is_clear(np.array([35.0]), np.array([-120.0]))[0]

    def stored():
        return store_of(WEST.side).load([ago(4)])

    first = after(0, None)
    second = after(2, first)
    assert clears(first.value.scans[ago(4)]) and not clears(second.value.scans[ago(4)])
    reading = after(4, second)
    assert ago(4) not in reading.value.scans and clears(stored()[0])
    reading = after(31, reading)
    assert len(stored()[0].pixels) == 1 and not clears(stored()[0])
    after(401, reading)
    assert stored() == []


def test_a_damaged_cache_fills_again_and_a_disk_that_refuses_costs_no_scan(buckets, home):
    buckets.add("G18", ago(4), FIRE)
    turn(buckets)
    path = store_of(WEST.side).path
    path.write_bytes(b"damaged" * 999)
    assert (ages(mended := turn(buckets)), mended.value.store_fault) == ([4], "")
    assert sqlite3.connect(path).execute("SELECT count(*) FROM scans").fetchone() == (1,)
    path.unlink()
    path.mkdir()
    assert ages(refused := turn(buckets)) == [4] and "cannot be kept" in refused.value.store_fault
    path.rmdir()
    assert turn(buckets, refused).value.store_fault == ""


def test_the_standby_satellites_bucket_can_be_given_in_place_of_the_usual_one(buckets, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_GOES_WEST_URL", buckets.server.url("/goes17"))
    buckets.add("G17", ago(9), FIRE)
    (scan,) = turn(buckets).value.scans.values()
    assert (scan.file.satellite, scan.pixels["frp_mw"].tolist()) == ("G17", [620])
