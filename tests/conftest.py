import os
from contextlib import ExitStack
from types import SimpleNamespace

import joblib
import pytest
from hypothesis import settings
from playwright.sync_api import Error as PlaywrightError

from core.cli.main import main
from tests.support.dashboard import SCREEN, SHARED, chromium, name_browser
from tests.support.settling import PATIENCE_MS, ignore_stale

MOST_WORKERS = 4  # each loads every library

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def is_quick_run(config):
    """A bare `pytest`. Naming a path, or tests by `-k` or `-m`, brings in the slow ones."""
    is_named = config.args_source is pytest.Config.ArgsSource.ARGS
    return not (is_named or config.option.keyword or config.option.markexpr)


def pytest_xdist_auto_num_workers(config):
    """Slow tests start browsers and servers, which need the other cores."""
    return min(joblib.cpu_count(), MOST_WORKERS) if is_quick_run(config) else 0


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a browser or real records, or takes seconds")
    if is_quick_run(config):
        config.option.markexpr = "not slow"


def pytest_itemcollected(item):
    if {"browser", "shared"} & set(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def offline_with_own_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SECOND_ENGINE_OFFLINE", "1")
        patch.setenv("SECOND_ENGINE_GOES_URL", "off")
        patch.setenv("SECOND_ENGINE_TILES_URL", "off")
        patch.setenv("SECOND_ENGINE_PLACES_URL", "off")
        patch.setenv("SECOND_ENGINE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, for a test that saves things."""
    monkeypatch.setenv("SECOND_ENGINE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real records in ../shared/data, which the project does not hold")
    return SHARED


@pytest.fixture
def cli(capfd):
    """Run a command line, and return its `code`, `out` and `err`."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            launched = stack.enter_context(chromium())
        except PlaywrightError:
            if os.environ.get("CI"):
                raise
            pytest.skip("needs Chromium: put it on the PATH, or run `playwright install chromium`")
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=SCREEN) as context:
        context.set_default_timeout(PATIENCE_MS)
        name_browser(context)
        yield ignore_stale(context.new_page())
