import re

from playwright.sync_api import expect

from core.shift.book import Desk, real_book
from tests.support.dashboard import name_browser, running_dashboard
from tests.support.downloads import download
from tests.support.feeds import feed_server, layer, point, wfigs_fire
from tests.support.settling import expect_absent, settle
from tests.support.units import roster
from tests.support.uploads import give_files, pick

OTHER = Desk("Night desk", "state:OR")
FILE = """Call sign,Type,Base,Lat,Long,Status
E-31,Type 3,Sisters,44.29,121.55,AV
<b>=DZ</b>,DZ,,44.1,121.1,OOS
"""


def type_in_grid(page, row, words):
    """Into the first column of the editor, which is drawn on a canvas."""
    grid = page.get_by_test_id("stDataFrame")
    settle(page)
    cell = {"x": 80, "y": 52 + 35 * row}
    grid.hover(position=cell)
    grid.dblclick(position=cell, delay=150)
    page.locator("textarea").fill(words)
    page.keyboard.press("Enter")
    expect(grid).to_contain_text(words)
    settle(page)


def test_a_roster_is_loaded_added_to_from_the_stations_and_handed_off(page, home, tmp_path):
    (tmp_path / "units.csv").write_text(FILE)
    book = real_book()
    with feed_server() as server:
        server.serve_fires([wfigs_fire(1, 44.5, -121.0, POOState="US-OR", IncidentName="Baldy")])
        server.routes["/stations"] = layer([point(1, 44.05, -121.31, name="Juniper Station", city="Bend")])
        with running_dashboard(home, **server.settings(stations="/stations")) as address:
            name_browser(page.context, "Day desk")
            page.goto(f"{address}/Shift?view=Units&area=state:OR")
            page.get_by_role("button", name="Load a file").click()
            give_files(page, "roster", tmp_path / "units.csv")
            pick(page, re.compile("Are these longitudes west"), "These are west")
            page.get_by_role("button", name="Save this roster").click()
            expect(page.get_by_role("heading", name="1 of 1 engine free")).to_be_visible()

            page.get_by_role("button", name="Edit the roster").click()
            page.get_by_text("Add from fire stations nearby").click()
            page.get_by_role("combobox", name="1 station in or near").click()
            page.get_by_role("option", name="Juniper Station, Bend").click()
            page.keyboard.press("Escape")
            page.get_by_role("button", name="Add a row for each").click()
            expect(page.get_by_test_id("stDataFrame")).to_contain_text("Juniper Station")
            page.get_by_role("button", name="Save the roster").click()
            expect(page.get_by_text("a unit with no name, in row 3, at Juniper Station")).to_be_visible()
            type_in_grid(page, 2, "E-32")
            type_in_grid(page, 1, "<b>=DZ</b> 2")  # renamed, and still out of service
            fire = {"fire_id": "fire-1", "name": "Baldy", "latitude": 44.5, "longitude": -121.0}
            book.send(OTHER, fire, unit="E-31", eta_minutes=50)
            expect(page.get_by_role("heading", name="0 of 1 engine free")).to_be_visible()
            page.get_by_role("button", name="Save the roster").click()
            expect(page.get_by_role("heading", name="1 of 2 engines free")).to_be_visible()
            saved = download(page, "Download").table
            assert saved["status"].tolist() == ["en_route", "out_of_service", "available"]

            page.get_by_text("Handoff", exact=True).click()
            rows = page.locator(".handoff tr")
            expect(rows.filter(has_text="En route")).to_contain_text(
                "On the way to BaldyEstimate: near 44.29"
            )
            expect(rows.filter(has_text="<b>=DZ</b>")).to_contain_text("Out of service")
            expect(rows.filter(has_text="E-32")).to_contain_text("At Juniper Station")


def test_a_file_that_renames_a_unit_says_so_and_does_not_free_it(page, home, tmp_path):
    (tmp_path / "units.csv").write_text("unit,latitude,longitude\nE-131,39.6,-121.5\n")
    real_book().save_roster(OTHER, roster(E31=(0, {"status": "out_of_service"})))
    with running_dashboard(home) as address:
        page.goto(f"{address}/Shift?view=Units&fires=live")
        page.get_by_role("button", name="Load a file").click()
        give_files(page, "roster", tmp_path / "units.csv")
        expect(page.get_by_text("with no change of status: E31 to E-131")).to_be_visible()
        page.get_by_role("button", name="Save this roster").click()
        expect_absent(page.get_by_text("Not saved yet"))
    assert real_book().state().units[["unit", "status"]].to_numpy().tolist() == [["E-131", "out_of_service"]]
