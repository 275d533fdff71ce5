"""Budget, Cost and Reliability on an uploaded file, and on the shipped backtest with Case and Evidence."""

from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

from tests.support.dashboard import name_browser
from tests.support.predictions import simulated_predictions

from .browsing import dashboard_tab, slider_step, stock_slider_step, time_upload, time_visit
from .decisions import PREDICTIONS
from .harness import Timing, sized

_ANSWER = ".sentence b"
_AREAS = ("county:CO:Moffat", "state:CO", "state:CA")


def timings(scratch: Path) -> Iterator[Timing]:
    stock = stock_slider_step(scratch)
    with dashboard_tab(scratch / "home") as page:
        for area in sized(*_AREAS):
            yield Timing("Open Case", "page", area, time_visit(page, f"/Case?area={area}", _ANSWER))
            page.locator(".stDeckGlJsonChart canvas").first.wait_for()
            yield slider_step(page, "Case", area, stock)
        yield from _open_each(page, "", "shipped backtest", stock)
        yield Timing("Open Evidence", "page", "shipped study", time_visit(page, "/Evidence", ".report p"))
        for fires in sized(*PREDICTIONS):
            simulated_predictions(fires, seed=fires).to_parquet(path := scratch / f"{fires}.parquet")
            size = f"{fires:,} predictions"
            page.context.clear_cookies()  # a browser keeps its last upload
            name_browser(page.context)
            time_visit(page, "/Budget?record=Your+file", "input[type=file]")
            seconds = time_upload(page, {"body": path}, _ANSWER)
            yield Timing("Budget: from upload to the first curve", "page", size, seconds)
            yield from _open_each(page, page.url.partition("?")[2], size, stock)


def _open_each(page: Page, query: str, size: str, stock: float) -> Iterator[Timing]:
    for name in ("Budget", "Cost"):
        yield Timing(f"Open {name}", "page", size, time_visit(page, f"/{name}?{query}", _ANSWER))
        yield slider_step(page, name, size, stock)
    seconds = time_visit(page, f"/Reliability?{query}", "h3", "Where does it run high or low?")
    yield Timing("Open Reliability", "page", size, seconds)
