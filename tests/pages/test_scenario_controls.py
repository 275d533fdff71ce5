import pytest
from playwright.sync_api import expect

from tests.support.dashboard import running_dashboard
from tests.support.settling import settle

SCRIPT = """
import pandas as pd
import streamlit as st

from core.weather.report import Weather
from tests.support.wind import FIRE, NOW
from ui.maps.basemap import chart_deck
from ui.threat.scenario_controls import show_scenario_controls
from ui.threat.scenario_map import scenario_layers
from ui.shell.choices import is_metric
from ui.threat.scenario_words import scenario_html

plan = show_scenario_controls()
scenario = plan.scenario(FIRE, NOW, Weather(NOW), pd.Series({"latitude": FIRE.y, "longitude": FIRE.x}))
st.html(scenario_html(scenario, [], is_metric()))
bounds = (-120.3, 37.8, -119.7, 38.2)
st.pydeck_chart(chart_deck(scenario_layers(scenario, bounds, lambda time: f"{time:%H:%M}"), bounds))
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("scenario")
    (home / "controls.py").write_text(SCRIPT)
    with running_dashboard(home, script=str(home / "controls.py")) as address:
        yield address


def enter(page, label, value):
    settle(page)
    page.get_by_label(label).fill(value)
    page.get_by_label(label).press("Enter")


def pick(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def test_the_link_holds_every_choice_in_either_units_and_an_empty_box_is_the_forecast(page, address):
    note = page.locator(".scenario-note")
    page.goto(address)
    expect(note).to_contain_text("No wind is known")
    enter(page, "Sustained wind, mph", "50")
    pick(page, "Wind from", "NE")
    pick(page, "Fuel", "Brush or timber")
    expect(note).to_contain_text("typed wind NE 50 mph, in brush or timber, runs 5 mi")
    page.get_by_role("button", name="120 min to clear").click()
    enter(page, "Minutes to clear a zone", "45")
    expect(page.get_by_role("button", name="45 min to clear")).to_be_visible()
    page.get_by_text("20 ft: RAWS").click()
    expect(note).to_contain_text("runs 5.8 mi")

    page.goto(page.url + "&units=metric")
    expect(note).to_contain_text("runs 9.3 km")
    expect(page.get_by_label("Sustained wind, km/h")).to_have_value("80")
    expect(page.get_by_role("button", name="45 min to clear")).to_be_visible()
    enter(page, "Sustained wind, km/h", "")
    expect(note).to_contain_text("No wind is known")
    expect(page.get_by_role("combobox", name="Wind from")).to_have_value("")
    page.wait_for_url(lambda url: "wind_kmh" not in url)
    pick(page, "Wind from", "SW")
    expect(page.get_by_text("Type a speed to use this direction")).to_be_visible()


def test_looking_at_the_time_to_clear_changes_nothing(page, address):
    page.goto(f"{address}/?wind_at=20ft")
    enter(page, "Sustained wind, mph", "50")
    expect(page.locator(".scenario-note")).to_contain_text("typed wind")
    page.get_by_role("button", name="120 min to clear").click()
    expect(page.get_by_label("Minutes to clear a zone")).to_have_value("120")
    expect(page.get_by_role("radio", name="20 ft")).to_be_checked()
    page.keyboard.press("Escape")
    pick(page, "Fuel", "Brush or timber")
    expect(page.locator(".scenario-note")).to_contain_text("in brush or timber, runs 5.8 mi")
    expect(page.get_by_role("button", name="120 min to clear")).to_be_visible()


def test_impossible_values_in_a_link_leave_the_defaults(page, address):
    page.goto(f"{address}/?wind_kmh=nan&wind_from=up&fuel=coal&clearance=-3&wind_at=1")
    expect(page.locator(".scenario-note")).to_contain_text("No wind is known")
    expect(page.get_by_role("button", name="120 min to clear")).to_be_visible()
