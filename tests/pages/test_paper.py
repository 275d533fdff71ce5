"""Each printed or downloaded thing, against the screen that it came from."""

import io
import json
import re
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.shift.book import Desk, real_book
from core.sources.fires import read_fires
from core.watch.feeds import FEEDS
from tests.support.board import BoardPage
from tests.support.dashboard import SCREEN, running_dashboard
from tests.support.downloads import download
from tests.support.feeds import INCIDENTS, Reply, feed_server, layer, wfigs_fire
from tests.support.maps import disc, feature
from tests.support.settling import settle
from tests.support.shift import fire
from tests.support.threat import type_wind
from tests.support.wids import simulated_table, upload_tables

NOW = pd.Timestamp.now("UTC")
FIRES = [
    wfigs_fire(1, 39, -121, IncidentName="Oak", IncidentSize=700),
    wfigs_fire(2, 40, -122, IncidentName="Peña", IncidentSize=60),
    wfigs_fire(3, 40.5, -122, IncidentName="Elm", IncidentSize=20),
    wfigs_fire(4, 41, -122, IncidentName="Fir", IncidentSize=2),
    wfigs_fire(5, 37, -119.5, NOW - pd.Timedelta(days=5), IncidentName="Old", IncidentSize=240),
    wfigs_fire(6, 39.5, -105.5, IncidentName="Far", IncidentSize=30, POOState="US-CO", GACC="RMCC"),
]
VIEW = "fires=live&area=state:CA&desk=Day"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """Oak was mapped 13 hours ago, with 12 zones near it. All feeds but fires, WFIGS and zones fail."""
    home = tmp_path_factory.mktemp("paper")
    paths = {feed.name: f"/{feed.name}" for feed in FEEDS} | {"incidents": INCIDENTS}
    mapped_at = (NOW - pd.Timedelta(hours=13)).value // 10**6
    with feed_server() as server, pytest.MonkeyPatch.context() as patch:
        server.serve_fires(FIRES)
        oak = feature(disc(), attr_IrwinID="fire-1", attr_IncidentName="Oak", poly_DateCurrent=mapped_at)
        server.routes["/perimeters"] = layer([oak])
        zones = [feature(disc(3, north / 4, 0.1), zone_id=f"PLA-{north}") for north in range(12)]
        server.routes["/zones"] = layer([*zones, feature(disc(7.5), zone_id="PLA-EAST", est_population=90)])
        settings = server.settings(**paths)
        patch.setenv("SECOND_ENGINE_HOME", str(home))
        book, desk = real_book(), Desk("Day", "state:CA")
        book.send(desk, fire("fire-4", name="Fir", latitude=41, longitude=-122), "Homes", is_override=True)
        old = fire("fire-5", name="Old", latitude=37, longitude=-119.5, acres=240)
        book.send(desk, old)
        book.correct_size(desk, old, 2400)
        far = fire("fire-6", name="Far", latitude=39.5, longitude=-105.5)
        book.send(Desk("Denver", "state:CO"), far, "Wind", is_override=True)
        with running_dashboard(home, **settings, SECOND_ENGINE_REFRESH_SECONDS="2") as address:
            yield SimpleNamespace(address=address, server=server, settings=settings, book=book)


def words(locator):
    return " ".join(locator.inner_text().replace("\u2060", "").split())


def cells(table):
    return [row.locator("td").all_text_contents() for row in table.locator("tbody tr").all()]


def grid(page, nth=0):
    """The rows that a data frame shows, by heading."""
    frame = page.get_by_test_id("stDataFrame").nth(nth)
    expect(frame.locator("tbody tr").first).to_be_attached()
    return pd.DataFrame(cells(frame), columns=frame.locator("thead th").all_text_contents())


def expect_zones(page, labels):
    """That the Threat table begins with these, as far as its first screen goes."""
    for row, label in enumerate(labels[:8]):
        expect(
            page.get_by_test_id("stDataFrame").locator("tbody tr").nth(row).locator("td").first
        ).to_have_text(label)


def opened(page, saved):
    paper = page.context.new_page()
    paper.set_content(saved.text)
    return paper


def shows(text, chance):
    """Whether `12%` or `<0.1%` on a screen is this chance, rounded."""
    number = float(text.strip("<>%")) / 100
    if text[0] in "<>":
        return (chance < number) == (text[0] == "<")
    return abs(chance - number) <= (0.00051 if "." in text else 0.0051)


def test_the_boards_file_has_its_ranks_chances_marks_and_sources(page, live, tmp_path):
    board = BoardPage(page, f"{live.address}/?{VIEW}")
    expect(page.get_by_text("Forecast:")).to_be_visible()
    table = (saved := download(page, "Download")).table
    rows = board.section("ranked").locator(".row")
    ranked = table.dropna(subset="rank")
    assert rows.locator(".name").all_inner_texts() == ranked["name"].tolist() == ["Fir", "Old", "Peña", "Elm"]
    assert [int(badge) for badge in rows.locator(".badge").all_inner_texts()] == ranked["rank"].tolist()
    for row, listed in zip(rows.all(), ranked.fillna({"marks": ""}).itertuples(), strict=True):
        assert "; ".join(row.locator(".mark").all_inner_texts()) == listed.marks
        assert listed.status != "scored" or shows(words(row.locator(".figure b")), listed.probability)
    assert re.match(r"Fires: WFIGS.*, fetched .* P[DS]T \(\d+ min old\)\. Weather: ", table["sources"][0])
    assert (
        "Heat: NOAA GOES" in words(page.get_by_text("Source: ")) and "Heat: NOAA GOES" in table["sources"][0]
    )
    assert re.search("Forecast: .*?[.]", words(page.get_by_text("Forecast:")))[0] in table["warnings"][0]

    (path := tmp_path / saved.name).write_text(saved.text, encoding="utf-8-sig")
    again = read_fires(path)
    assert again[["name", "acres"]].to_numpy().tolist() == table[["name", "acres"]].to_numpy().tolist()


def test_the_handoff_has_the_boards_sizes_and_names_each_area_and_its_clock(page, live):
    board = BoardPage(page, f"{live.address}/?{VIEW}")
    chance = words(board.row("Fir").locator(".figure b"))
    expect(board.row("Old")).to_contain_text("2,400 ac")
    marks = "; ".join(board.row("Old").locator(".mark").all_inner_texts())
    page.goto(f"{live.address}/Shift?{VIEW}")
    fires, zones = page.locator(".handoff").first, page.locator(".handoff").last
    expect(zones).to_contain_text("PLA-0")
    expect(zones).to_contain_text(re.compile("FIRIS.* could not be had"))
    ours, theirs, _, overrides = (cells(table) for table in fires.locator("table").all())
    assert chance in ours[0][1]
    assert ours[1][1].startswith("2,400 ac") and ours[1][2].startswith(marks)
    assert theirs[0][:2] == ["FarSent from CO, whole state", "30 acOutside CA, whole state"]
    assert [row[0] for row in overrides] == ["FirCA, whole state", "FarCO, whole state"]
    expect(fires).to_contain_text(re.compile(r"All times are P[DS]T\. Fires: WFIGS.*min old"))
    expect(zones).to_contain_text(re.compile("Not in these chances: .* Fir \\(2 ac\\)"))
    assert {row[-1] for row in cells(zones)} == {"Not known"}

    def agrees():
        paper = opened(page, download(page, "Save"))
        return [words(part) for part in paper.locator(".handoff").all()] == [words(fires), words(zones)]

    assert agrees() or agrees()  # the minute may turn between the two


def test_a_handoff_with_no_list_says_so_and_lets_no_fire_leave_the_feed(page, live):
    page.goto(f"{live.address}/Shift?fires=file&area=state:CA")
    sheet = page.locator(".handoff").first
    expect(sheet.locator(".notice").first).to_contain_text("Load a file")
    expect(sheet.get_by_role("row", name=re.compile("^Old")).first).to_contain_text(
        re.compile("2,400 ac.*Not in this list")
    )
    expect(sheet).not_to_contain_text("Left the feed")


def test_the_logs_file_has_its_entries_and_none_made_since(page, live):
    page.goto(f"{live.address}/Shift?{VIEW}&view=Log")
    shown = grid(page)
    held = []
    page.route("**/download/*", lambda route: held.append(route))
    with page.expect_download() as started:
        page.get_by_role("button", name="Export as CSV").click()
        live.book.set_slots(Desk("Reno", "state:NV"), 5)
        expect(page.get_by_test_id("stDataFrame").locator("tbody tr")).to_have_count(len(shown) + 1)
        held[0].continue_()
    table = pd.read_csv(started.value.path(), dtype="str")[::-1]
    assert table[["id", "operator", "name"]].to_numpy().tolist() == (
        shown[["Entry", "Operator", "Fire"]].to_numpy().tolist()
    )
    assert set(table["sources"]) == {f"Log: the real log, through entry {len(shown)}."}
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Search")).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_be_hidden()  # it would carry no warning


def test_the_brief_csv_and_geojson_have_the_threat_pages_order_horizon_and_warnings(
    page, live, cli, monkeypatch
):
    page.goto(f"{live.address}/Threat?{VIEW}&fire=fire-1")
    headline, alert = page.locator(".threat-answer .lead"), page.get_by_test_id("stAlertContentWarning")
    expect(headline).to_contain_text("Oak")
    expect(alert).to_contain_text(re.compile("FIRIS.*CAL FIRE.*Cal OES"))
    expect(page.get_by_role("button", name="12 h")).to_contain_text("expired")
    page.get_by_role("button", name="72 h").click()
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("Chance, 72 h")
    type_wind(page, 5, "W")
    warned = words(alert)

    brief = opened(page, download(page, "Brief"))
    listed = brief.locator(".zone").all_inner_texts()
    assert words(brief.locator(".answer")) == words(headline)
    assert " ".join(brief.locator(".warning").all_inner_texts()) == warned
    expect_zones(page, listed)
    assert words(page.locator(".scenario-note")).split(" hour.")[0] in words(brief.locator(".scenario"))
    assert {f"PLA-{north}" for north in range(12)} < set(listed)
    assert {row[2] for row in cells(brief.locator(".zones"))} == {"Not known"}
    expect(brief.locator(".status")).to_have_text("Official status: Not known.")
    expect(brief.locator("th.chosen")).to_have_text("72 h")
    expect(brief.locator("body")).to_contain_text(re.compile(r"Perimeters: WFIGS.*\(\d+ min old\)"))

    table = download(page, "CSV").table
    assert table["zone_name"].fillna(table["zone_id"]).tolist()[:8] == listed[:8]
    times = pd.to_datetime(table["arrival"][:8]).dt.tz_convert("America/Los_Angeles").dt.strftime("%H:%M")
    for row, time, zone in zip(cells(brief.locator(".zones")), times, table[:8].itertuples(), strict=True):
        assert row[3:5] == ["now" if zone.is_due else row[3], "now" if zone.gap_km == 0 else time]
    assert table["warnings"][0].startswith(f"{warned} The 12-hour forecast has expired.")
    east = table.set_index("zone_id").loc["PLA-EAST"]
    assert shows(re.search(r"PLA-EAST (\S+%)", cells(brief.locator(".block"))[4][2])[1], east["prob_72h"])
    assert pd.isna(east["prob_12h"]) and east["expired_hours"] == 12

    features = json.loads(download(page, "GeoJSON").text)["features"]
    columns = ["zone_id", "prob_12h", "prob_24h", "prob_72h", "expired_hours"]
    properties = pd.DataFrame([each["properties"] for each in features])
    assert set(properties["kind"]) == {"zone", "fire", "ring", "scenario"}
    assert properties["warnings"].nunique() == 1
    mapped = pd.DataFrame([each["properties"] for each in features if each["properties"]["kind"] == "zone"])
    pd.testing.assert_frame_equal(mapped[[*columns, "warnings"]], table[[*columns, "warnings"]], atol=1e-9)

    for name, value in live.settings.items():
        monkeypatch.setenv(name, value)
    printed = pd.read_csv(io.StringIO(cli("threat").out)).set_index("zone_id").loc[table["zone_id"]]
    pd.testing.assert_frame_equal(printed.reset_index()[columns], table[columns])


def test_the_hughes_brief_opens_with_the_zones_that_top_the_table(page, live, shared):
    page.goto(f"{live.address}/Threat?fires=live&fire=20250122-HUGHES")
    page.get_by_role("button", name="Perimeters and zones").click()
    for number, name in enumerate(("perimeters_firis.parquet", "evac_zones_california.parquet")):
        box = page.locator("[data-testid=stPopoverBody] input[type=file]").nth(number)
        box.set_input_files(shared / "perimeters" / name)
        expect(page.get_by_text(re.compile("Source: "))).to_contain_text(name)
    page.keyboard.press("Escape")
    answer = page.locator(".threat-answer")
    page.get_by_role("slider").press("Home")
    expect(answer).to_contain_text("One perimeter")
    while "14:46" not in (said := words(answer)):
        page.get_by_role("slider").press("ArrowRight")
        expect(answer).not_to_contain_text(re.search(r"mapped \S+ \S+", said)[0])
    brief = opened(page, download(page, "Brief"))
    listed = brief.locator(".zone").all_inner_texts()
    expect_zones(page, listed)
    assert {"CAS-LIVEOAK", "SCL-WESTHILLS"} < set(listed)
    assert len(re.findall(rb"/Type /Page\b", brief.pdf(format="Letter"))) == 1


@pytest.mark.parametrize("name", ["Budget", "Cost", "Reliability"])
def test_each_of_the_analysts_tables_names_its_record_and_filters(page, live, name):
    page.goto(f"{live.address}/{name}?area=area:Great Basin&budget=Whole+period")
    basis = words(page.get_by_text("Source: backtest")).removeprefix("Source: ")
    settle(page)
    buttons = page.get_by_role("button", name=re.compile("^Download"))
    expect(buttons).to_have_count({"Budget": 1, "Cost": 2, "Reliability": 7}[name])
    labels = buttons.all_inner_texts()
    saved = [download(page, label, labels[:at].count(label)) for at, label in enumerate(labels)]
    tables = {each.name: each.table for each in saved}
    for table in tables.values():
        assert table["sources"][0].replace("Counted: ", "").startswith(f"Track record: {basis}")
        assert "Filters: Area Great Basin." in table["sources"][0]
    if name == "Budget":
        said = re.match(r"([\d,]+) engines .*: ([\d,]+) of", words(page.locator(".sentence")))
        slots, caught = (int(number.replace(",", "")) for number in said.groups())
        assert round(saved[0].table.set_index(["ranking", "slots"])["caught"]["Model", slots]) == caught
    elif name == "Cost":
        share = page.get_by_role("spinbutton", name="an engine prevents").input_value()
        assert (
            f"Assumed: an engine prevents {share}%"
            in tables["net_benefit-us-Area-Great-Basin-prevents-100.csv"]["sources"][0]
        )
    else:
        (group,) = tables["reliability_by_area-us-Area-Great-Basin.csv"].itertuples()
        (row,) = cells(page.get_by_test_id("stTable").last)
        assert row[:4] == [group.area, group.verdict, f"{group.fires:,.0f}", f"{group.escalations:,.0f}"]


def test_the_studys_report_and_figures_say_what_the_page_says(page, live):
    page.goto(f"{live.address}/Evidence")
    verdict, source = words(page.locator(".verdict")), words(page.get_by_text("Source: a study"))
    report = opened(page, download(page, "Download the report"))
    assert words(report.locator(".verdict")) == verdict
    assert source in words(report.locator("body"))
    figures = json.loads(download(page, "Download the figures").text)
    assert (figures["findings"][0], figures["sources"]) == (verdict, f"{source}.")


def test_the_wids_files_have_the_pages_chances_and_one_has_its_warning(page, live, tmp_path):
    simulated_table().to_csv(tmp_path / "train.csv", index=False)
    test = simulated_table(30, seed=1).drop(columns=["event", "time_to_hit_hours"])
    test.to_csv(tmp_path / "test.csv", index=False)
    upload_tables(page, live.address)(tmp_path / "train.csv", tmp_path / "test.csv")
    submission = download(page, "Download submission.csv").table
    noted = download(page, "Download with sources and warnings").table
    pd.testing.assert_frame_equal(noted.drop(columns=["shown_at", "sources", "warnings"]), submission)
    assert words(page.get_by_text("Beyond 3 mi")) in noted["warnings"][0]
    page.get_by_text("Beyond 3 mi").scroll_into_view_if_needed()
    chances = submission.set_index(submission["event_id"].astype("str"))["prob_24h"]
    shown = grid(page, -1)  # a sortable cell holds its number
    assert shown["By 24 h"].astype(float).tolist() == pytest.approx(chances[shown["Fire"]].tolist(), abs=1e-4)


def test_an_old_list_is_saved_as_old_under_the_time_that_it_came(browser, live):
    live.server.routes[INCIDENTS] = Reply(status=400)
    try:
        with browser.new_context(viewport=SCREEN) as context:
            board = BoardPage(context.new_page(), f"{live.address}/?{VIEW}")
            expect(board.headline).to_contain_text("OLD LIST")
            saved, note = download(board.page, "Download"), words(board.notes.locator(".urgent").first)
    finally:
        live.server.serve_fires(FIRES)
    first = saved.table.iloc[0]
    assert saved.name == f"OLD-LIST-board-{pd.Timestamp(first['list_fetched_at']):%Y%m%dT%H%MZ}.csv"
    assert first["list_fetched_at"] <= first["shown_at"]
    assert first["warnings"].startswith(f"OLD LIST. {note}")
