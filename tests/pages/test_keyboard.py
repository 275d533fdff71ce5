"""The pages by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.support.board import BoardPage
from tests.support.dashboard import running_dashboard
from tests.support.settling import expect_absent, settle


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with running_dashboard(tmp_path_factory.mktemp("keyboard")) as address:
        yield address


def test_tab_goes_through_an_open_form_and_back_to_its_button(page, address):
    page.goto(f"{address}/WiDS")
    expect(page.get_by_role("heading", name="WiDS")).to_be_visible()
    settle(page)
    opener, last = page.get_by_role("button", name="Settings"), page.get_by_label("A fire is new for")
    opener.press("Enter")
    expect(last).to_be_visible()
    settle(page)
    page.keyboard.press("Tab")
    expect(page.get_by_label("Your name or desk")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(opener).to_be_focused()
    last.press("Tab")
    expect(opener).to_be_focused()
    page.keyboard.press("Escape")
    expect_absent(last)


def test_the_focus_lasts_through_a_change_of_page_and_a_redrawn_button(page, address):
    page.goto(f"{address}/WiDS?fires=exercise")
    expect(page.get_by_role("heading", name="WiDS")).to_be_visible()
    settle(page)
    link, horizon = page.get_by_role("link", name="Threat"), page.get_by_role("button", name="48 h")
    link.press("Enter")
    expect(horizon).to_be_visible()
    expect(link).to_be_focused()
    horizon.press("Enter")
    expect(horizon).to_have_attribute("kind", "primary")
    expect(horizon).to_be_focused()


def test_the_first_call_is_typed_into_its_position(page, address):
    board = BoardPage(page, f"{address}/?fires=exercise")
    expect(board.open("call_in").get_by_role("textbox", name="Position")).to_be_focused()
