"""Names, undo, lost clicks and typed positions. Each test works the fires of a state of its own."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from core.shift.book import Book
from core.shift.table import log_table
from tests.support.board import BoardPage
from tests.support.dashboard import SCREEN, running_dashboard
from tests.support.feeds import feed_server, wfigs_fire
from tests.support.line import line_to
from tests.support.settling import expect_absent

PLACES = {"CA": (37, -120), "OR": (43, -120), "NV": (39, -117), "ID": (43, -114), "UT": (39, -112)}


@pytest.fixture(scope="module")
def desk_home(tmp_path_factory):
    return tmp_path_factory.mktemp("desk")


@pytest.fixture(scope="module")
def address(desk_home):
    fires = [
        wfigs_fire(
            10 * n + m,
            north + m / 2,
            east,
            IncidentName=f"{name} {state}",
            IncidentSize=80 - m,
            POOState=f"US-{state}",
        )
        for n, (state, (north, east)) in enumerate(PLACES.items(), 1)
        for m, name in enumerate(["Oak", "Elm"])
    ]
    with feed_server() as feed:
        feed.serve_fires(fires)
        with running_dashboard(desk_home, **feed.settings()) as address:
            yield address


@pytest.fixture
def other(browser):
    with browser.new_context(viewport=SCREEN) as context:
        yield context.new_page()


def logged(home, state):
    table = log_table(Book(home / "log" / "real.sqlite"))
    return table[table["area"] == f"state:{state}"][["operator", "action"]].to_numpy().tolist()


def test_the_first_decision_waits_for_a_name_which_the_browser_keeps_and_no_link_holds(
    other, address, desk_home
):
    board = BoardPage(other, f"{address}/?area=state:CA&desk=Lender", is_named=False)
    tab = BoardPage(other.context.new_page(), f"{address}/?area=state:CA", is_named=False)
    name = other.get_by_role("textbox", name="Your name or desk")
    board.button("Send to Oak CA").click()
    expect(name).to_be_focused()
    other.keyboard.press("Escape")
    expect(board.notes).to_contain_text("Not saved")

    board.button("Send to Elm CA").click()
    name.fill("Muñoz; 2")
    name.press("Enter")
    expect(board.last).to_contain_text("as Muñoz; 2. Engine sent to Elm CA")
    assert "desk" not in other.url and "Mu" not in other.url
    expect(tab.last).to_contain_text("as Muñoz; 2.")
    other.reload()
    board.button("Undo").click()
    expect(board.last).to_have_text("Decisions are logged as Muñoz; 2.")
    assert logged(desk_home, "CA") == [["Muñoz; 2", "send"], ["Muñoz; 2", "undo"]]


def test_desks_of_one_name_undo_only_their_own_and_hear_of_each_other(page, other, address):
    page.set_viewport_size({"width": 1280, "height": 800})
    one, two = (BoardPage(each, f"{address}/?area=state:OR") for each in (page, other))
    one.set_slots(1)
    one.button("Send to Oak OR").click()
    expect(two.notes).to_contain_text("Desk sent the last engine")
    expect_absent(two.button("Undo"))
    two.button("Send to Elm OR").click()
    two.give_reason("Homes")
    expect(two.last).to_contain_text("Engine sent to Elm OR; engine added to the count")
    expect(one.in_slots).to_have_count(2)
    expect(one.last).to_contain_text("Engine sent to Oak OR")
    expect(one.last).to_be_in_viewport(ratio=1)
    two.button("Undo").click()
    expect(two.page.get_by_role("spinbutton", name="Engines available")).to_have_value("1")

    two.button("Release Oak OR").click()
    expect(one.notes).to_contain_text("Desk released your engine from Oak OR")
    one.button("I have read it").click()
    expect_absent(one.button("I have read it"))
    page.reload()
    one.settle()
    expect_absent(one.button("I have read it"))


def test_a_far_position_is_questioned_and_a_correction_is_undone_whole(other, address, desk_home):
    board = BoardPage(other, f"{address}/?area=state:NV&units=metric", is_named=False)
    form = board.open("call_in")
    position = form.get_by_role("textbox", name="Position")
    position.fill("34 04.35")
    position.press("Enter")
    expect(form).to_contain_text("half a position")
    position.fill("34.07, -118.25")
    position.press("Enter")
    expect(form).to_contain_text("in Los Angeles County, CA, outside your area")
    position.press("Enter")
    board.settle()
    position.fill("43.6, -116.2")  # not the one that was asked about
    board.button("Yes, save it there").click()
    expect(form).to_contain_text("Ada County")
    assert logged(desk_home, "NV") == []
    board.button("Yes, save it there").click()
    other.get_by_role("textbox", name="Your name or desk").fill("Day")
    expect(form).to_be_hidden()
    board.button("Save the decision").click()
    expect(board.last).to_contain_text("Called in")
    expect(board.selected).to_contain_text("43.6000, -116.2000")

    board.button("Oak NV").click()
    expect(board.selected).to_contain_text("Oak NV")
    form = board.open("correct")
    form.get_by_role("spinbutton", name="Size, hectares").fill("2")
    form.get_by_role("textbox", name="Position").fill("38, -117")
    board.button("Save the correction").click()
    expect(form).to_contain_text("111 km from the fire's last position")
    expect(board.button("Yes, save it there")).to_be_in_viewport(ratio=0.99)
    board.button("Yes, save it there").click()
    expect(board.last).to_contain_text("Size corrected for Oak NV; position corrected")
    board.button("Undo").click()
    expect(board.selected).to_contain_text("39.0000, -117.0000")
    expect(board.row("Oak NV")).to_contain_text("32.4 ha")


def press(page, locator):
    """With the mouse, as on a control that is disabled."""
    box = locator.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_click_with_the_server_gone_says_so_and_is_never_applied(page, address, desk_home):
    with line_to(address) as line:
        board = BoardPage(page, f"{line.address}/?area=state:ID")
        banner = page.locator(".not-saved")
        board.open("call_in").get_by_role("textbox", name="Position").fill("43.2, -114.2")
        line.cut()
        expect(page.get_by_test_id("stConnectionStatus")).to_be_visible()
        for decide in (
            lambda: press(page, board.button("Put it on the board")),
            lambda: board.button("Send to Oak ID").press("Enter"),
            lambda: board.button("Send to Elm ID").dispatch_event("click"),
        ):
            decide()
            expect(banner).to_contain_text("Not saved: the server is not answering")
            banner.get_by_text("OK").dispatch_event("click")
            expect(banner).to_be_hidden()
        expect(page.get_by_text("Connection error")).to_be_visible()
        expect(page.get_by_text("This page is out of date, and nothing can be saved")).to_be_visible()
        expect(page.get_by_text("streamlit run")).to_be_hidden()
        press(page, page.locator(".row [data-decides]").last)
        expect(banner).to_contain_text("Not saved")
        line.is_cut = False
        board.settle()
        page.reload()
        board.button("Send to Elm ID").click()
        expect(board.last).to_contain_text("Engine sent to Elm ID")
    assert logged(desk_home, "ID") == [["Desk", "send"]]


def test_clicks_that_a_hung_line_delivers_late_are_refused(page, other, address, desk_home):
    with line_to(address) as line:
        one, two = (BoardPage(each, f"{line.address}/?area=state:UT") for each in (page, other))
        three = BoardPage(page.context.new_page(), f"{line.address}/?area=state:UT")
        form = two.open("call_in")
        form.get_by_role("textbox", name="Position").fill("39.2, -112.2")
        line.flowing.clear()
        one.button("Send to Oak UT").click()
        two.button("Put it on the board").click()
        three.page.get_by_role("spinbutton", name="Engines available").fill("9")
        three.page.keyboard.press("Enter")
        for board in (one, two, three):
            expect(board.page.locator(".not-saved")).to_contain_text("It will not be applied later")
        line.flowing.set()
        for told in (one.notes, form, three.notes):
            expect(told).to_contain_text("Not saved: that click took too long")
        assert logged(desk_home, "UT") == []
        expect(three.page.get_by_role("spinbutton", name="Engines available")).to_have_value("3")
        one.button("Send to Oak UT").click()
        expect(one.last).to_contain_text("Engine sent to Oak UT")


def test_a_link_opens_its_fire_on_a_phone_from_any_area_or_says_that_it_is_gone(page, address):
    page.set_viewport_size({"width": 390, "height": 664})
    elm = BoardPage(page, f"{address}/?area=state:UT").row("Elm UT").get_attribute("data-fire")
    board = BoardPage(page, f"{address}/?fire={quote(elm)}")
    expect(board.row("Elm UT")).to_have_attribute("aria-current", "true")
    expect(board.map).to_be_visible()
    expect(board.row("Elm UT")).to_be_in_viewport(ratio=0.99)

    board = BoardPage(page, f"{address}/?area=state:CA&fire={quote(elm)}")
    expect(board.notes).to_contain_text("Elm UT is outside CA")
    expect(board.selected).to_contain_text("Elm UT")
    board.button("Go back to CA, whole state").click()
    expect(board.row("Oak CA")).to_be_visible()
    expect(page).not_to_have_url(re.compile("fire="))

    board = BoardPage(page, f"{address}/?fire=<b>gone")
    expect(board.notes).to_contain_text("The linked fire (<b>gone) is not on this list")
    expect(board.notes).to_be_in_viewport()


def test_on_a_phone_a_state_is_found_by_name_and_the_size_up_form_shows_whole(page, address):
    page.set_viewport_size({"width": 390, "height": 844})
    board = BoardPage(page, address)
    page.get_by_role("combobox", name="Area").fill("Utah")
    page.get_by_role("option", name="UT, whole state").click()
    expect(page).to_have_url(re.compile("area=state%3AUT"))
    board.row("Elm UT").locator(".name").click()
    expect(board.selected).to_contain_text("Elm UT")
    board.open("size-up")
    expect(board.button("Save the size-up")).to_be_in_viewport(ratio=0.99)
