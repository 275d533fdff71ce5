import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.decisions.analysis.backtest import save_backtest
from core.decisions.analysis.season import Player, season_counts
from core.settings import SHIPPED_MODELS
from tests.support.dashboard import open_analysis, running_dashboard
from tests.support.predictions import simulated_predictions
from tests.support.settling import expect_absent, ignore_stale, settle
from tests.support.waiting import eventually

TABLE = simulated_predictions()
ESCALATIONS = TABLE["outcome"].sum()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    home = tmp_path_factory.mktemp("analyst")
    save_backtest(TABLE, shutil.copytree(SHIPPED_MODELS / "us", home / "models" / "known"))
    with running_dashboard(home) as address:
        yield address


def upload(page, address, tmp_path, table, name="Budget"):
    table.to_csv(tmp_path / "mine.csv", index=False)
    page.goto(f"{address}/{name}?record=Your+file")
    page.set_input_files("input[type=file]", tmp_path / "mine.csv")


def test_the_shipped_backtest_answers_at_once_on_the_first_screen(page, address):
    page.goto(f"{address}/Budget")
    expect(page.locator(".sentence")).to_contain_text("the best simple rule")
    expect(page.locator(".chart")).to_be_in_viewport(ratio=1)
    page.get_by_text("Whole period").click()
    expect(page.locator(".sentence")).to_contain_text("The ceiling is")
    for name in ("Climatology", "Biggest first", "Random choice", "Ceiling"):
        expect(page.locator(".readings")).to_contain_text(name)
    expect(page.locator(".chart")).to_be_in_viewport(ratio=1)
    expect(page.locator(".detail")).to_contain_text("hindsight")
    page.wait_for_url(re.compile("budget=Whole"))
    page.get_by_text("With heat, 2026").click()
    counts = season_counts().query("engines == 3").groupby("player")["met"].sum()
    expect(page.locator(".sentence")).to_contain_text(f"reinforces {counts[Player.BOARD]} of")
    expect(page.locator(".sentence")).to_contain_text(f"Hottest first: {counts[Player.HOTTEST]}.")


def test_two_more_engines_are_worth_the_gap_between_the_two_fleets(page, address):
    def met():
        expect(page.locator(".sentence")).to_contain_text("reinforces")
        return int(re.search(r"reinforces (\d+) of", page.locator(".sentence").inner_text())[1])

    page.goto(f"{address}/Budget?budget=As+fires+arrive&area=area:Great Basin&engines=3")
    today, detail = met(), page.locator(".detail").inner_text()
    page.locator("#typed").fill("5")
    page.set_viewport_size({"width": 1200, "height": 768})  # redraws the chart
    page.locator("#typed").press("Enter")
    expect(page.locator(".sentence")).to_contain_text("5 engines")
    assert f"Two more per area would reinforce {met() - today} more (" in detail


def test_the_analysts_area_is_the_boards_both_ways(page, address):
    page.goto(f"{address}/?fires=exercise&area=county:CA:Los Angeles")
    open_analysis(page, "Cost")
    expect(page.get_by_text("Showing Southern California, the nearest")).to_be_visible()
    page.get_by_role("button", name="Remove Southern California").click()
    expect_absent(page.get_by_text("Showing Southern California"))
    page.get_by_role("combobox", name="Area").click()
    page.get_by_role("option", name="Northern California").click()
    page.wait_for_url(re.compile("area=area.*Northern"))
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Shift").click()
    expect(page.get_by_role("heading", name="Handoff: Northern California")).to_be_visible()

    page.goto(f"{address}/Budget?area=state:AK")
    expect(page.get_by_test_id("stAlert")).to_contain_text("no such area, so all of its fires count")


def test_a_latest_year_that_was_overstated_is_named_above_the_curve(page, address, tmp_path):
    years = {"2023": 200, "2024": 50}  # escalations, where 100 are expected
    table = pd.concat(
        pd.DataFrame({"discovered_at": pd.date_range(f"{year}-03-01", periods=1000, freq="5h")}).assign(
            probability=0.1, outcome=lambda rows, every=1000 // count: (rows.index % every == 0) * 1
        )
        for year, count in years.items()
    )
    upload(page, address, tmp_path, table, "Reliability")
    said = (
        "In 2024, the latest year, the model overstated risk: 50 escalated where 100 were expected, or 0.50"
    )
    expect(page.get_by_text(said)).to_be_in_viewport()


def test_the_sentence_and_chart_follow_the_drag_before_release(page, address):
    page.goto(f"{address}/Budget?model=known")
    expect(page.locator(".sentence")).to_contain_text("300 engines")
    settle(page)
    page.locator("#slider").hover()  # which waits until it has stopped moving
    box, cursor = (eventually(page.locator(part).bounding_box) for part in ("#slider", ".cursor"))
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 5, box["y"] + box["height"] / 2, steps=3)
    expect(page.locator(".sentence")).to_contain_text("6,000 engines sent reinforce 100%")
    assert eventually(page.locator(".cursor").bounding_box)["x"] > cursor["x"] + 100
    page.mouse.up()
    page.wait_for_url(re.compile("period_slots=6000"))


def test_the_keyboard_moves_the_ratio_which_lasts_in_the_address_and_across_pages(page, address):
    page.goto(f"{address}/Cost?model=known&cost_ratio=10")
    slider = page.get_by_role("slider")
    for ratio in (11, 12):
        slider.press("ArrowRight")
        page.wait_for_url(re.compile(rf"cost_ratio={ratio}\b"))
    expect(slider).to_be_focused()
    page.reload()
    caught = TABLE.loc[TABLE["probability"] >= 1 / 13, "outcome"].sum()
    expect(page.locator(".sentence")).to_contain_text(
        f"7.7% (1 in 13) or more. That reinforces {caught} of {ESCALATIONS}"
    )
    open_analysis(page, "Budget")
    expect(page.locator(".sentence")).to_contain_text("sent reinforce")
    page.wait_for_url(re.compile(r"Budget.*cost_ratio=12\b"))


def test_two_typed_costs_and_the_share_prevented_set_the_threshold(page, address):
    page.goto(f"{address}/Cost?model=known&prevented=50")
    page.get_by_role("button", name="Type two costs").click()
    for label, cost in (("Cost of a missed escalation", "39000"), ("Cost of a needless dispatch", "500")):
        page.get_by_label(label).fill(cost)
        page.get_by_label(label).press("Enter")
    expect(page.locator(".sentence")).to_contain_text("78 needless dispatches, send at 2.5% (1 in 40)")
    expect(page.locator(".readings")).to_contain_text(f"{ESCALATIONS * 39000:,}")
    page.keyboard.press("Escape")
    page.get_by_label("Percent of escalations").fill("100")
    page.get_by_label("Percent of escalations").press("Enter")
    expect(page.locator(".sentence")).to_contain_text("send at 1.3% (1 in 79)")
    page.reload()
    page.get_by_label("Percent of escalations").fill("50")
    page.get_by_label("Percent of escalations").press("Enter")
    expect(page.locator(".sentence")).to_contain_text("send at 2.5% (1 in 40)")
    page.get_by_role("button", name="Type two costs").click()
    expect(page.get_by_label("Cost of a needless dispatch")).to_have_value("500.00")


def test_a_file_gives_exact_counts_lasts_across_pages_and_stays_in_its_session(
    page, browser, address, tmp_path
):
    upload(page, address, tmp_path, TABLE.assign(**{"probability_<b>x</b>y": 0.5}))
    page.locator("#typed").fill("261")
    page.locator("#typed").press("Enter")
    caught = TABLE.nlargest(261, "probability")["outcome"].sum()
    expect(page.locator(".sentence")).to_contain_text(
        re.compile(f"^261 engines .*: {caught} of {ESCALATIONS}")
    )
    expect(page.locator(".readings")).to_contain_text("<b>x</b>y")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this table").click()
    assert (
        pd.read_csv(download.value.path()).set_index(["ranking", "slots"])["caught"]["Model", 261] == caught
    )
    open_analysis(page, "Reliability")
    expect(page.get_by_role("heading", name="Side by side")).to_be_visible()
    with browser.new_context() as other_session:
        other = ignore_stale(other_session.new_page())
        other.goto(page.url)
        expect(other.get_by_text("That file is not yours")).to_be_visible()
        expect_absent(other.get_by_text("mine.csv"))


def test_an_overstating_model_is_called_out_after_its_column_is_named(page, address, tmp_path):
    table = pd.DataFrame({"guess": 0.6, "outcome": [1] * 30 + [0] * 970})
    upload(page, address, tmp_path, table, "Reliability")
    page.get_by_role("combobox", name="Which column holds").click()
    page.get_by_role("option", name="guess").click()
    expect(page.get_by_role("heading", name="overstate risk 20-fold")).to_contain_text(
        "about 60%, 3% escalated"
    )
    expect(page.get_by_text("There is no map")).to_be_visible()


def test_a_bad_probability_is_named_on_the_page(page, address, tmp_path):
    upload(page, address, tmp_path, pd.DataFrame({"probability": [0.1, 7], "outcome": [0, 1]}))
    expect(page.get_by_test_id("stAlert")).to_contain_text("line 3")


def test_reliability_covers_calibration_groups_and_the_threat_model(page, address):
    page.goto(f"{address}/Reliability?model=known&by=Year&areas=West")
    west = TABLE[TABLE["area"] == "West"]
    expect(page.get_by_text(f"In all, {west['outcome'].sum()} escalated")).to_be_visible()
    for name in ("Isotonic", "2022"):
        expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()
    chart = page.get_by_test_id("stVegaLiteChart").first
    chart.locator(".mark-symbol.role-mark path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("escalated")
    expect(page.get_by_role("button", name="Download as PNG")).to_have_count(0)
    page.get_by_role("radio", name="With and without heat").click()
    expect(page.get_by_role("heading", name="With heat the model expected")).to_be_visible()
    chart = page.get_by_test_id("stVegaLiteChart").first
    expect(chart).to_contain_text("Hot earlier")
    page.get_by_role("radio", name="Threat").click()
    expect(chart).to_contain_text("Heat: running")
    for kind in ("Perimeter: running", "Heat: running", "Report: no heat showing"):
        expect(page.get_by_role("cell", name=kind)).to_be_visible()
    expect(page.get_by_text("By 72 hours")).to_be_visible()
    expect(page.get_by_text("Quiet, and mapped again")).to_be_attached()


def test_an_empty_shift_log_says_when_it_will_fill(page, address):
    page.goto(f"{address}/Reliability?record=Shift+log")
    expect(page.get_by_text("no settled fire yet")).to_be_visible()
