"""A message that an address will never take holds up no other."""

import pytest

from core.alerts.courier import deliver_now
from core.alerts.history import alert_history
from core.alerts.outbox import post
from core.alerts.settings import read_settings
from tests.support.alerts import mail_server, notice, webhook

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def hook():
    with webhook() as server:
        yield server


def tell(url, *notices):
    settings = read_settings([url])
    post(notices, settings)
    return deliver_now(settings)


def test_an_alert_whose_link_is_filtered_goes_as_its_headline_and_the_next_goes_whole(hook):
    hook.refusal = lambda message: 400 * ("fire=Bad" in message["message"])
    assert tell(hook.url(), notice("Bad", name="Peña", level=30), notice("Park"))
    assert hook.titles == ["Chico: Pena fire 3 mi NE", "Chico: Park fire 3 mi NE"]
    short, whole = hook.taken
    assert len(f"{short['title']}\r\n{short['message']}") <= 160 and "fire=Park" in whole["message"]
    labels = {alert.headline[7:11]: alert.deliveries[0].label for alert in alert_history()}
    assert labels == {"Peña": "Webhook on this machine, shortened", "Park": "Webhook on this machine"}


@pytest.mark.slow
def test_a_name_that_a_mail_filter_refuses_still_wakes_its_reader():
    with mail_server() as server:
        server.is_spam = lambda content: b"Casino" in content
        assert tell(server.url(), notice("Casino", is_exercise=True))
    assert [mail["Subject"] for mail in server.mails] == ["EXERCISE: Fire alert"]


def test_one_refused_alert_costs_a_digest_none_of_its_others(hook):
    hook.refusal = lambda message: 422 * ("fire=F5" in message["message"])
    assert tell(hook.url(), *(notice(f"F{n}") for n in range(9)))
    taken = "".join(message["message"] for message in hook.taken)
    assert [taken.count(f"fire=F{n}") for n in range(9)] == [1, 1, 1, 1, 1, 0, 1, 1, 1]
    assert "Chico: F5 fire 3 mi NE" in hook.titles


def test_a_server_error_is_blamed_on_the_message_only_when_it_lasts(hook):
    hook.refusal = lambda message: 500 * ("fire=Bad" in message["message"])
    assert [tell(hook.url(), notice("Bad")) for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(("status", "asked"), [(400, 3), (401, 1), (429, 1), (503, 1)])
def test_an_address_that_takes_nothing_gets_the_whole_alert_once_it_is_mended(hook, status, asked):
    hook.status = status
    assert (tell(hook.url(), notice("Park")), len(hook.asked)) == (False, asked)
    hook.status = 200
    assert tell(hook.url())
    assert "fire=Park" in hook.taken[0]["message"]
