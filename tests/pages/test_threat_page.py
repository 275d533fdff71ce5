import io
import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.dashboard import SCREEN, running_dashboard
from tests.support.feeds import feed_server, layer, wfigs_fire
from tests.support.maps import disc, feature, run_east, write_features
from tests.support.settling import click_map, ignore_stale, settle
from tests.support.threat import find, first_column, lead, type_wind
from tests.support.uploads import give_maps

MARKUP = "<b>x</b> [a](b)"


def hours_ago(hours):
    return (pd.Timestamp.now("UTC") - pd.Timedelta(hours=hours)).value // 10**6


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Live layers: a fire mapped 13 hours ago, a dead one, and one with no perimeter."""
    names = ("perimeters", "firis", "zones", "zone_status", "evacuations", "nws", "forecast")
    fires = [("fire-1", "Oak", disc(), 13), ("fire-3", "Ash", disc(0, 12), 100)]
    with feed_server() as server:
        server.serve_fires([wfigs_fire(1, 39, -121), wfigs_fire(2, 39, -120.7, IncidentSize=300)])
        server.routes |= {path: layer([]) for path in ("/firis", "/evacuations")}
        server.routes["/perimeters"] = layer(
            [
                feature(shape, attr_IrwinID=fire_id, attr_IncidentName=name, poly_DateCurrent=hours_ago(age))
                for fire_id, name, shape, age in fires
            ]
        )
        near = [feature(disc(km), zone_id=f"PLA-{km}", est_population=100) for km in (3, 8, 20)]
        server.routes["/zones"] = layer(near)
        server.routes["/zone_status"] = layer(
            [feature(disc(3), zone_id="PLA-3", zone_status="Evacuation Warning")]
        )
        settings = server.settings(**{name: f"/{name}" for name in names})
        with running_dashboard(tmp_path_factory.mktemp("threat"), **settings) as address:
            yield address


def answer(page):
    return page.locator(".threat-answer")


def upload(page, perimeters, zones):
    give_maps(page, "perimeters", perimeters)
    give_maps(page, "zones", zones)


def download(page, name):
    settle(page)
    with page.expect_download() as started:
        page.get_by_role("button", name=name).filter(has_text=name).first.click()
    return started.value.path().read_text(encoding="utf-8")


def test_the_live_page_answers_on_the_first_screen_and_is_plain_about_what_it_cannot_say(page, address):
    page.goto(f"{address}/Threat?fires=live&fire=fire-1")
    expect(answer(page)).to_contain_text(re.compile("Oak.*Next: PLA-3.*from its perimeter.*13 h old"))
    expect(page.get_by_role("button", name="12 h")).to_contain_text("expired")
    expect(page.locator(".threat-legend")).to_contain_text("warning")
    for part in (page.get_by_test_id("stDeckGlJsonChart"), page.get_by_text("A low chance")):
        expect(part).to_be_in_viewport(ratio=1)

    page.goto(f"{address}/Threat?fires=live&fire=fire-3")
    expect(answer(page)).to_contain_text("Ash was last mapped over 72 hours ago: no estimate.")


def test_a_town_finds_an_unmapped_fire_and_a_typed_wind_says_by_when_to_decide(page, address):
    page.goto(f"{address}/Threat?fires=live&fire=fire-1")
    find(page, "foresthill")
    page.get_by_role("button", name=re.compile("^Test 2, 300 ac: .* from Foresthill")).click()
    expect(answer(page)).to_contain_text("chances are from its report alone (300 ac")
    type_wind(page, 25, "E")
    expect(lead(page)).to_contain_text(
        re.compile(r"If Test 2 runs with the wind, decide now on PLA-20.* Next: .*, decide by \d\d:\d\d\.")
    )
    page.reload()
    expect(first_column(page).first).to_have_text("PLA-20")
    zone = pd.read_csv(io.StringIO(download(page, "CSV"))).iloc[0]
    hours = (pd.Timestamp(zone["arrival"]) - pd.Timestamp(zone["as_of"])) / pd.Timedelta(hours=1)
    # The zone's edge is 4.99 km off, 300 acres reach 0.62 km, and grass runs at a fifth of the wind.
    assert hours == pytest.approx((4.99 - 0.62) / (25 * 1.609 / 5), rel=0.03)
    assert zone["is_due"] and 0 < zone["prob_72h"] <= 1


def test_a_typed_wind_reaches_neither_another_fire_nor_the_handoff(page, address):
    typed = "fires=live&wind_kmh=8&wind_from=W"
    page.goto(f"{address}/Shift?{typed}&threat_fire=all")
    expect(page.locator(".handoff").last).to_contain_text("typed wind W 5 mph at every fire")
    page.goto(f"{address}/Shift?{typed}&threat_fire=fire-1")
    expect(page.locator(".handoff").last).to_contain_text("No wind is known")
    page.goto(f"{address}/Threat?{typed}&fire=fire-1")
    expect(page.locator(".scenario-note")).to_contain_text("typed wind W 5 mph")
    find(page, "foresthill")
    page.get_by_role("button", name=re.compile("^Test 2, 300 ac")).click()
    expect(answer(page)).to_contain_text("Test 2")
    expect(page.get_by_role("spinbutton", name="Sustained wind")).to_have_value("")
    expect(page.get_by_text("typed wind W")).to_have_count(0)


def test_kept_zones_reach_another_desk_and_its_handoff_until_they_are_removed(
    page, browser, address, tmp_path
):
    ours = write_features(
        tmp_path / "county.json", feature(disc(0, 2.5), zone_id="Ridge", clearance_minutes=45)
    )
    page.goto(f"{address}/Threat?fires=live&fire=fire-1")
    give_maps(page, "zones", ours)
    page.get_by_role("button", name="Perimeters and zones").click()
    page.get_by_role("button", name="Keep these zones for every desk").click()
    try:
        expect(page.get_by_text("Every desk uses county.json (1 zone), kept by Desk")).to_be_visible()
        with browser.new_context(viewport=SCREEN) as context:
            other = ignore_stale(context.new_page())
            other.goto(f"{address}/Threat?fires=live&fire=fire-1")
            table = pd.read_csv(io.StringIO(download(other, "CSV")), index_col="zone_id")
            assert table["clearance_minutes"][["Ridge", "PLA-3"]].tolist() == [45, 120]
            other.goto(f"{address}/Shift?fires=live")
            expect(other.locator(".handoff").last).to_contain_text("Ridge")
    finally:
        page.get_by_text("Every desk is to stop using the kept zones").click()
        page.get_by_role("button", name="Remove the kept zones").click()
        expect(page.get_by_text("Source: ")).not_to_contain_text("(kept)")


def test_an_upload_gives_the_commands_numbers_keeps_names_as_text_and_stays_in_its_session(
    page, browser, address, tmp_path, cli
):
    series = [feature(run_east(km), name=MARKUP, time=f"2024-07-10T1{km}:00") for km in (1, 2)]
    fire = write_features(tmp_path / "mine.geojson", *series)
    ring = disc(km=40).difference(disc(km=8.5))
    zones = write_features(tmp_path / "ours.geojson", feature(ring, zone_id="=1+1", population=500))
    page.goto(f"{address}/Threat?fires=live")
    upload(page, fire, zones)
    expect(answer(page)).to_contain_text(f"No zone is within 3 mi of {MARKUP}. Next: =1+1")

    columns = ["zone_id", "gap_km", "prob_12h", "prob_72h"]
    printed = pd.read_csv(io.StringIO(cli("threat", fire, "--zones", zones).out))[columns]
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(download(page, "CSV")))[columns], printed)
    assert json.loads(download(page, "GeoJSON"))["features"][0]["properties"]["zone_id"] == "=1+1"

    chart = page.get_by_test_id("stDeckGlJsonChart")
    chart.hover(position={"x": 30, "y": 200})
    expect(page.locator(".deck-tooltip")).to_contain_text("=1+1")
    click_map(page, chart, 30, 200)
    expect(page.locator(".st-key-threat-zone")).to_contain_text("Closing speed: 0.62 mph")
    expect(page.locator(".st-key-threat-zone .mark-text.role-mark text")).to_have_count(4)  # the horizons

    page.get_by_role("slider").press("Home")
    expect(answer(page)).to_contain_text("11:00 PDT. One perimeter, so its motion is unknown.")
    expect(page.locator(".st-key-threat-zone")).to_contain_text("Closing speed: unknown")

    brief = download(page, "Brief")
    with browser.new_context(viewport=SCREEN) as context:
        other = ignore_stale(context.new_page())
        other.set_content(brief)
        expect(other.locator("h1")).to_contain_text(MARKUP)
        assert len(re.findall(rb"/Type /Page\b", other.pdf(format="Letter"))) == 1
        other.goto(f"{address}/Threat?fires=live")
        expect(answer(other)).to_contain_text("Oak")


def test_the_table_sorts_by_its_numbers_and_not_by_their_words(page, address, tmp_path):
    series = [feature(run_east(km), name="Elm", time=f"2024-07-10T1{km}:00") for km in (1, 2)]
    people = {3: 900, 9: 12_000, 12: None, 20: 70}
    near = [feature(disc(km), zone_id=f"Z{km}", population=count) for km, count in people.items()]
    page.goto(f"{address}/Threat?fires=live")
    upload(
        page, write_features(tmp_path / "elm.json", *series), write_features(tmp_path / "near.json", *near)
    )
    table = page.get_by_test_id("stDataFrame")
    expect(table.locator("tbody td:first-child")).to_have_text(["Z3", "Z9", "Z12", "Z20"])
    click_map(page, table, table.bounding_box()["width"] - 200, 15)  # the heading People
    expect(table.locator("tbody td:first-child")).to_have_text(["Z12", "Z20", "Z3", "Z9"])


def test_hughes_plays_through_its_first_five_hours_unseen_by_the_model(page, address, shared):
    page.goto(f"{address}/Threat?fires=live&fire=20250122-HUGHES")
    upload(
        page,
        *(
            shared / "perimeters" / f"{name}.parquet"
            for name in ("perimeters_firis", "evac_zones_california")
        ),
    )
    expect(answer(page)).to_contain_text("HUGHES")
    page.get_by_role("button", name="Play").click()
    expect(answer(page)).to_contain_text("mapped 2025-01-22 12:18 PST")
    expect(answer(page)).to_contain_text("mapped 2025-01-22 17:00 PST")
    page.get_by_role("button", name="Pause").click()
    expect(answer(page)).not_to_contain_text("Seen in training")
    expect(page.get_by_text("Zones expected, on average")).to_be_visible()  # these have no population
    assert "Left out" not in download(page, "Brief")

    find(page, "decoro")
    expect(page.get_by_test_id("stDataFrame").locator("tbody tr")).to_have_count(1)
    click_map(page, page.get_by_test_id("stDataFrame"), 60, 50)
    expect(page.locator(".st-key-threat-zone")).to_contain_text("DECORO")

    settle(page)
    page.get_by_role("combobox", name="Fire", exact=True).click()
    page.keyboard.type("PALISADES")
    page.get_by_role("option", name="PALISADES · 2025").first.click()
    expect(answer(page)).to_contain_text("Seen in training: PALISADES")


def test_the_fires_and_area_chosen_here_hold_in_the_handoff(page, address):
    page.goto(f"{address}/Threat?fires=live&area=area:Great Basin")
    page.get_by_role("button", name="Fires").click()
    page.get_by_text("Exercise", exact=True).click()
    expect(answer(page)).to_contain_text("EXERCISE")
    expect(page.get_by_text("Great Basin coordination area has no fire")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Shift").click()
    expect(page.locator(".handoff").last).to_contain_text("No zone here")
    page.get_by_role("combobox", name="Area").fill("Northern California")
    page.get_by_role("option", name="Northern California").click()
    expect(page.locator(".handoff").last).to_contain_text("SIM-")
