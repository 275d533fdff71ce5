"""One state for every fire, and what follows from it: its forecast, its place in the list, its towns."""

import numpy as np
import pandas as pd
import pytest

from core.heat.record import heat_of_pixels
from core.sources.maps.perimeter_series import conform_perimeters
from core.sources.schema import conform
from core.zones.forecaster import ThreatForecaster
from core.zones.situation import Situation
from core.zones.threat import CHANCE_COLUMNS
from tests.support.maps import START, disc, perimeters, zones

HOUR = pd.Timedelta(hours=1)
UNMAPPED = conform_perimeters(pd.DataFrame())
ABOVE_ALTADENA = {"latitude": 34.2, "longitude": -118.1}


def report(fire_id="new", east_km=0, **known):
    place = disc(east_km).centroid
    row = {"fire_id": fire_id, "latitude": place.y, "longitude": place.x, "discovered_at": START - 2 * HOUR}
    return row | {"escalation_without_heat": known.get("escalation", np.nan)} | known


def heat_at(east_km):
    place, times = disc(east_km).centroid, pd.date_range(end=START - HOUR / 12, periods=12, freq="5min")
    pixel = {"latitude": place.y, "longitude": place.x, "satellite": "G18", "tier": "good", "frp_mw": 900.0}
    return heat_of_pixels(pd.DataFrame({"time": times, "first_seen": times, "temp_k": 600.0, **pixel}))


def forecaster(*reports, mapped=UNMAPPED, near=None, heat=None):
    reports = conform(pd.DataFrame(reports))
    return ThreatForecaster(Situation(mapped, "test", START, reports=reports, zones=near, heat=heat), None)


def test_the_basis_is_the_perimeter_else_the_heat_else_the_report():
    reports = report("A", acres=900), report("hot", 60), report("cold", 120)
    fires = forecaster(*reports, mapped=perimeters(disc(), start=START - 3 * HOUR), heat=heat_at(60)).fires
    assert fires["basis"].to_dict() == {"A": "perimeter", "hot": "heat", "cold": "report"}
    assert fires["time"].to_dict() == {"A": START - 3 * HOUR, "hot": START, "cold": START}
    assert fires.loc["A", ["reported_acres", "escalation"]].tolist() == [900, 1]


@pytest.mark.parametrize("hours_old", [30, 100])
def test_an_old_perimeter_leaves_a_hot_fire_active_with_every_horizon(hours_old):
    old, near = perimeters(disc(), start=START - hours_old * HOUR), zones(z=disc(9))
    cold, hot = (forecaster(mapped=old, near=near, heat=heat) for heat in (None, heat_at(1)))
    assert cold.forecast("A", START, 5.0).export()["prob_24h"].isna().all()
    forecast = hot.forecast("A", START, 5.0)
    assert (forecast.start, forecast.fire["mapped_at"]) == (START, START - hours_old * HOUR)
    assert (forecast.export()[CHANCE_COLUMNS] > 0).all(axis=None)


def test_a_report_of_growth_revives_a_stale_perimeter():
    old = perimeters(disc(), start=START - 100 * HOUR)
    found = {"discovered_at": START - 120 * HOUR, "acres": 3000}
    still, grown = (
        forecaster(report("A", **found, **more), mapped=old) for more in ({}, {"grown_at": START})
    )
    assert (still.fires["inactive"].notna().item(), grown.fires["inactive"].notna().item()) == (True, False)


@pytest.mark.parametrize("closed", ["prescribed", "contained", "marked inactive"])
@pytest.mark.parametrize(
    ("known", "is_active"),
    [
        ({"acres": 900, "grown_at": START}, True),
        ({"acres": 5000}, True),
        ({"discovered_at": START - HOUR}, True),
        ({"acres": 900}, False),
        ({"acres": 5000, "as_of": START - 6 * HOUR}, False),
        ({"acres": 5000, "percent_contained": 100}, False),
        ({"acres": 5000, "incident_type": "prescribed"}, False),
    ],
)
def test_a_closed_map_does_not_silence_a_fire_that_has_escaped_since(closed, known, is_active):
    mapped = perimeters(disc(), start=START - 5 * HOUR).assign(closed=closed)  # of 776 acres
    later = report("A", **{"discovered_at": START - 9 * HOUR, "as_of": START} | known)
    assert forecaster(later, mapped=mapped).fires["inactive"].isna().item() == is_active


def test_a_new_fires_heat_does_not_revive_the_old_burn_beside_it():
    fires = forecaster(
        report("new", 2), mapped=perimeters(disc(), start=START - 100 * HOUR), heat=heat_at(2)
    ).fires
    assert fires["inactive"].notna().to_dict() == {"A": True, "new": False}
    assert fires.at["new", "basis"] == "heat"


@pytest.mark.slow
def test_a_thousand_tiny_calls_threaten_no_city_though_each_has_its_own_forecast():
    calls = [report(f"call {number}", number / 200, acres=0.1, escalation=0.002) for number in range(1000)]
    near = zones([1_000_000], city=disc(9))
    alone, crowded = (forecaster(report("real", 25, acres=500), *more, near=near) for more in ([], calls))
    for focus in (None, "real"):
        pd.testing.assert_frame_equal(*(each.forecast(focus, START, 5.0).totals for each in (alone, crowded)))
    assert crowded.forecast("call 999", START, 5.0).zones["status"].tolist() == ["within"]
    assert crowded.by_urgency(5.0)[0] == "real"


def test_a_small_fire_threatens_people_only_as_far_as_it_may_escalate():
    near = zones([1000, 50], town=disc(3), ranch=disc(203))
    found = forecaster(report("small", acres=5, escalation=0.2), report("large", 200, acres=500), near=near)
    assert found.exposure(5.0).to_dict("index") == {
        "small": {"people_threatened": pytest.approx(200), "threatens": "town"},
        "large": {"people_threatened": pytest.approx(50), "threatens": "ranch"},
    }


def test_the_fire_that_threatens_most_people_comes_first_mapped_or_not():
    near = zones([10, 40_000], ranch=disc(3), city=disc(203))
    dead = perimeters(disc(201), fire_id="dead", closed="contained")
    mapped = pd.concat([perimeters(disc(km=2)), dead], ignore_index=True)
    reports = report("call", 202, acres=0.1, escalation=0.01), report("new", 200, acres=20, escalation=0.3)
    assert forecaster(*reports, mapped=mapped, near=near).by_urgency(5.0) == ["new", "A", "call", "dead"]


@pytest.mark.parametrize("typed", ["Altadena", " altadena, CA", "ALTAD", "La Cañada"])
def test_a_towns_name_finds_the_fires_near_it(typed):
    call = report("call", latitude=34.19, longitude=-118.14, acres=0.1)
    found = forecaster(report("far"), call, report("canyon", acres=200, **ABOVE_ALTADENA)).near_town(typed)
    assert found.index.tolist() == ["canyon", "call"]
    assert (found["town_km"] < 12).all()


@pytest.mark.parametrize("typed", ["", "Altadena, TX", "Boise", "(.*"])
def test_no_such_town_near_any_fire_finds_none(typed):
    assert forecaster(report(**ABOVE_ALTADENA)).near_town(typed).empty
