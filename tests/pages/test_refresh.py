"""A page at rest. The exercise's clock stands still, so nothing but another desk can move it."""

from playwright.sync_api import expect

from core.shift.book import Desk
from core.shift.replay import open_exercise
from tests.support.board import BoardPage
from tests.support.dashboard import free_port, running_dashboard


def test_a_page_runs_only_on_news_and_keeps_up_even_when_it_cannot_ask(page, home):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))

    def hear_no_news():
        page.wait_for_event("response", lambda reply: "/news/" in reply.url and reply.status == 204)

    with running_dashboard(home) as address:
        BoardPage(page, f"{address}/?fires=exercise")
        hear_no_news()
        sent.clear()
        hear_no_news()
        assert not sent

        for engines in (4, 5):
            open_exercise().book.set_drawdown(Desk("Other", "all"), engines)
            expect(page.locator(".board")).to_have_attribute("data-drawdown", str(engines))
            page.route("**/news/*", lambda request: request.abort())


def test_a_hidden_tab_is_not_redrawn_and_catches_up_when_it_is_shown(page, home):
    hide = """(value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with running_dashboard(home) as address:
        BoardPage(page, f"{address}/?fires=exercise")
        page.wait_for_event("response", lambda reply: "/news/" in reply.url and reply.status == 204)
        page.evaluate(hide, True)
        open_exercise().book.set_drawdown(Desk("Other", "all"), 4)
        for _ in range(2):  # a redraw would have made the second answer "no news"
            page.wait_for_event("response", lambda reply: "/news/" in reply.url and reply.status == 200)
        expect(page.locator(".board")).not_to_have_attribute("data-drawdown", "4")

        page.evaluate(hide, False)
        expect(page.locator(".board")).to_have_attribute("data-drawdown", "4")


def test_an_untouched_page_takes_up_with_a_restarted_server(page, home):
    with running_dashboard(home, port := free_port()) as address:
        BoardPage(page, f"{address}/?fires=exercise")
    expect(page.get_by_test_id("stConnectionStatus")).to_be_visible()
    with running_dashboard(home, port):
        for engines in (4, 5):
            open_exercise().book.set_drawdown(Desk("Other", "all"), engines)
            expect(page.locator(".board")).to_have_attribute("data-drawdown", str(engines))


def test_a_page_says_so_while_a_connection_that_looks_open_carries_nothing(page, home):
    dropped = []

    def relay(socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: dropped or server.send(message))

    page.route_web_socket("**/_stcore/stream", relay)
    with running_dashboard(home) as address:
        BoardPage(page, f"{address}/?fires=exercise")
        dropped.append(True)
        page.route("**/news/*", lambda request: request.abort())
        for _ in range(11):  # each has the tab ask at once
            page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.locator(".not-saved")).to_contain_text("This page is out of date")

        dropped.clear()
        expect(page.locator(".not-saved")).to_be_hidden()
