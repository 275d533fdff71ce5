from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from tests.support.dashboard import free_port, running_dashboard
from tests.support.provider import sign_in_provider, write_secrets
from tests.support.settling import expect_absent


@pytest.fixture
def provider():
    with sign_in_provider() as running:
        yield running


def sign_in(page, provider, email):
    provider.email = email
    page.get_by_role("button", name="Sign in").click()


def test_only_listed_people_get_past_the_provider(page, provider, tmp_path):
    port, metadata_url = free_port(), f"{provider.address}/.well-known/openid-configuration"
    secrets = write_secrets(tmp_path, f"http://localhost:{port}", metadata_url, "day@agency.example")
    with running_dashboard(tmp_path, port, **secrets) as address:
        page.goto(f"{address}/Shift")
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        expect_absent(page.get_by_role("link", name="Board"))
        sign_in(page, provider, "stranger@elsewhere.example")
        expect(page.get_by_text("list of who may enter")).to_be_visible()
        expect_absent(page.get_by_role("link", name="Board"))

        page.get_by_role("button", name="Sign out").click()
        sign_in(page, provider, "day@agency.example")
        expect(page.get_by_role("link", name="Board")).to_be_visible()
        page.goto(f"{address}/Shift?fires=exercise&desk=Someone+else")
        expect(page.get_by_text("Prepared by day@agency.example")).to_be_visible()


def run_gate(monkeypatch, address, headers):
    """The gate as plain `streamlit run` would meet it, with no launcher in front."""

    def script():
        import streamlit as st

        from ui.shell.frame import page
        from ui.shell.sign_in import operator

        with page("Board"):
            st.text(operator())

    monkeypatch.setattr("ui.shell.frame._show_navigation", lambda *_: None)
    monkeypatch.setattr("streamlit.get_option", {"server.address": address}.get)
    monkeypatch.setattr("streamlit.context", SimpleNamespace(headers=headers, cookies={}))
    monkeypatch.setattr("ui.shell.sign_in._keep_asking", lambda **_: None)
    result = AppTest.from_function(script, default_timeout=60).run()
    assert not result.exception
    return [text.value for text in result.text], len(result.error)


@pytest.mark.parametrize(
    ("address", "host", "expected"),
    [
        ("localhost", "localhost:8501", (["Desk"], 0)),
        ("::1", "[::1]:8501", (["Desk"], 0)),
        ("0.0.0.0", "localhost:8501", ([], 1)),
        (None, "localhost:8501", ([], 1)),
        ("localhost", "engine.agency.example", ([], 1)),
    ],
)
def test_without_sign_in_a_page_shows_to_this_machine_alone(monkeypatch, address, host, expected):
    assert run_gate(monkeypatch, address, {"Host": host}) == expected


def test_a_declared_proxy_names_the_operator_and_a_request_without_a_name_is_refused(monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_PROXY_HEADER", "X-User")
    assert run_gate(monkeypatch, "0.0.0.0", {"X-User": "day@agency.example"}) == (["day@agency.example"], 0)
    assert run_gate(monkeypatch, "0.0.0.0", {}) == ([], 1)
