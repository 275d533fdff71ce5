"""Timing pages in a browser. Playwright's own waits back off to half a second, so these look every frame."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from tests.support.dashboard import SCREEN, chromium, name_browser, running_dashboard

from .harness import ROOT, Timing

STOCK_SLIDER = "st.slider and st.line_chart"

_IS_DRAWN = """([selector, words]) => {
    const found = root => [...root.querySelectorAll(selector)].some(part => part.textContent.includes(words))
        || [...root.querySelectorAll('*')].some(part => part.shadowRoot && found(part.shadowRoot))
    if (!document.querySelector('[data-test-script-state="notRunning"]')) return false
    const fault = document.querySelector('[data-testid=stException], [data-testid=stAlertContentError]')
    if (fault) throw new Error(fault.textContent)
    return found(document)
}"""

# From a slider's input event to the frame after the one that shows it.
_OUR_STEPS = """async (slider) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const spans = [];
  for (let step = 0; step < 21; step++) {
    await frame();
    const start = performance.now();
    slider.value = (step * 3) % slider.max;
    slider.dispatchEvent(new Event("input"));
    await frame();
    spans.push((performance.now() - start) / 1000);
  }
  return spans;
}"""

# From the next key to the frame after the one in which the run has ended with some words on the screen.
_WATCH_KEY = """([selector, words]) => {
  const frame = () => new Promise(requestAnimationFrame);
  const has = (wanted) => document.querySelector(wanted);
  window.redrawn = new Promise((resolve) => addEventListener("keydown", async () => {
    const start = performance.now();
    while (!has(selector)?.textContent.includes(words) || !has('[data-test-script-state="notRunning"]'))
      await frame();
    await frame();
    resolve((performance.now() - start) / 1000);
  }, { once: true, capture: true }));
}"""


@contextmanager
def dashboard_tab(home: Path, script: str = "app.py", **settings: str) -> Iterator[Page]:
    """A tab on a new server that has drawn its first page, as it has for whoever goes on to another."""
    with (
        running_dashboard(home, script=script, PYTHONPATH=str(ROOT), **settings) as address,
        chromium() as browser,
    ):
        context = browser.new_context(viewport=SCREEN, base_url=address)
        name_browser(context)
        page = context.new_page()
        page.set_default_timeout(120_000)
        time_visit(page, "/", "h1")
        yield page


def wait_until_drawn(page: Page, selector: str, words: str = "") -> None:
    """Until the script has ended with `words` in some `selector`. A page that shows an error raises it."""
    page.wait_for_function(_IS_DRAWN, arg=[selector, words])


def time_visit(page: Page, path: str, selector: str, words: str = "") -> float:
    """Opening an address, which loads Streamlit's own scripts from the browser's cache too."""
    start = time.perf_counter()
    page.goto(path, wait_until="commit")
    wait_until_drawn(page, selector, words)
    return time.perf_counter() - start


def time_upload(page: Page, files: dict[str, Path], selector: str, words: str = "") -> float:
    """Each of `files` goes to the uploader inside its own selector."""
    inputs = {page.locator(f"{holder} input[type=file]"): path for holder, path in files.items()}
    for each in inputs:
        each.wait_for(state="attached")
    start = time.perf_counter()
    for each, path in inputs.items():
        each.set_input_files(path)
    wait_until_drawn(page, selector, words)
    return time.perf_counter() - start


def uploader(purpose: str) -> str:
    return f'[class*="st-key-upload_{purpose}_"]'


def time_key(page: Page, key: str, selector: str, words: str) -> float:
    page.evaluate(_WATCH_KEY, [selector, words])
    page.keyboard.press(key)
    return page.evaluate("() => window.redrawn")


def slider_step(page: Page, name: str, size: str, stock_seconds: float) -> Timing:
    seconds = median(page.locator("#slider").evaluate(_OUR_STEPS))
    return Timing(f"{name}: a step of the slider", "page", size, seconds, STOCK_SLIDER, stock_seconds)


def stock_slider_step(scratch: Path) -> float:
    with dashboard_tab(scratch / "stock", "benchmarks/stock_slider.py") as page:
        wait_until_drawn(page, ".marks")
        page.get_by_role("slider").focus()
        return median(time_key(page, "ArrowRight", "h1", f"{count} engines") for count in range(51, 58))
