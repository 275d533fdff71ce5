import io
import json
import logging
import re
from dataclasses import replace
from unittest import mock

import pytest
import requests

from core.alerts.channels import Link, Message, open_channels
from core.alerts.courier import deliver_now
from core.alerts.history import open_alerts
from core.alerts.outbox import post
from core.alerts.settings import read_settings
from core.alerts.wording import message_of
from core.errors import UserError
from tests.support.alerts import SECRET, mail_server, notice, webhook
from tests.support.dashboard import free_port

pytestmark = pytest.mark.usefixtures("home")

NAME = '<b>Peña</b> <!channel> @everyone <at>Chief</at> [go](http://evil.example) *a* `b` "c" \\n {{x}} %s'
LINK = "https://fires.example.org/Places?place=a_b&fire=x-1"
HOSTILE = Message(
    f"{NAME}\r\nBcc: thief@evil.example =?utf-8?b?SGk=?=", (f"{NAME}\u202e >99%", Link("", LINK))
)
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
TEAMS = "workflows://127.0.0.1:9/abcdef0123456789/signature"


@pytest.fixture
def posted(monkeypatch):
    """What would have gone out, with the HTTP call mocked."""
    monkeypatch.setenv("SECOND_ENGINE_OFFLINE", "0")
    reply = requests.Response()
    reply.status_code, reply._content = 200, b"ok"
    with mock.patch.object(requests.Session, "request", return_value=reply) as request:
        yield request


@pytest.fixture
def logged():
    """All that reaches the program's log at its most talkative. `caplog` also hears what is kept from it."""
    root, handler = logging.getLogger(), logging.StreamHandler(io.StringIO())
    level = root.level
    root.setLevel(1), root.addHandler(handler)
    yield handler.stream
    root.setLevel(level), root.removeHandler(handler)


def send(url, message=HOSTILE):
    return open_channels([url])[0].send(message)


def test_a_name_stays_text_in_a_mail():
    with mail_server() as server:
        assert send(server.url()) is None
        assert send(f"{server.url()}&format=html") is None
    plain, rich = server.mails
    assert plain["Bcc"] is None
    assert plain["Subject"].replace("\u2060", "") == f"{NAME} Bcc: thief@evil.example =?utf-8?b?SGk=?="
    assert plain.get_content_type() == "text/plain"
    assert plain.get_content().splitlines() == [f"{NAME}  >99%", LINK]
    assert set(re.findall(r"<\W?(\w+)", rich.get_body(["html"]).get_content())) <= {"br"}


@pytest.mark.parametrize("scheme", ["json", "ntfy"])
def test_a_name_stays_text_in_json_and_ntfy(scheme):
    with webhook() as hook:
        assert send(hook.url(scheme)) is None
    assert hook.taken[0]["message"] == f"{NAME}  >99%\n{LINK}"


@pytest.mark.parametrize("url", [SLACK, f"{SLACK}?blocks=yes", f"{SLACK}?format=markdown", TEAMS])
def test_a_name_makes_no_mention_link_or_tag_in_slack_or_teams(url, posted):
    assert send(url) is None
    sent = json.dumps(json.loads(posted.call_args.kwargs["data"]), ensure_ascii=False)
    assert "Peña" in sent and "99%" in sent
    assert LINK in sent.replace("&amp;", "&")
    for markup in ("<b>", "<!channel", "@everyone", "<at>", "mention", "go](", "://evil", "*a*", "`b`"):
        assert markup not in sent


def test_one_bad_recipient_does_not_repeat_the_mail_to_the_other():
    with mail_server() as server:
        server.refused = {"gone@county.example"}
        settings = read_settings([server.url("duty@county.example,gone@county.example")])
        post([notice("Park")], settings)
        assert [deliver_now(settings), deliver_now(settings)] == [False, False]
    assert [mail["To"] for mail in server.mails] == ["duty@county.example"]
    assert settings.channels[1].label == "Email to g…@county.example"


def test_no_log_at_any_level_or_failure_or_repr_holds_a_secret(logged):
    with webhook() as hook:
        hook.status = 403
        closed = f"127.0.0.1:{free_port()}"
        urls = [hook.url(), hook.url("ntfy"), f"json://me:{SECRET}@{closed}/{SECRET}?-key={SECRET}"]
        settings = read_settings([*urls, f"mailto://me:{SECRET}@{closed}?from=a@b.example&to=c@d.example"])
        failures = [channel.send(HOSTILE).words for channel in settings.channels]
        logging.getLogger("urllib3.connection").warning("Failed to parse headers (url=%s)", hook.url())
    assert failures == ["Refused, with code 403."] * 2 + ["Connection refused."] * 2
    assert SECRET not in f"{logged.getvalue()} {settings!r} {settings.cautions()}"


@pytest.mark.parametrize("url", [f"nosuch://{SECRET}", SECRET, f"json://[{SECRET}", f"slack://{SECRET}", ""])
def test_an_address_that_cannot_be_used_is_named_by_its_number(url, logged):
    with pytest.raises(UserError, match="Address 2 for alerts") as error:
        open_channels(["json://127.0.0.1:9", url])
    assert SECRET not in f"{error.value} {error.value.__context__} {logged.getvalue()}"


def test_offline_holds_what_would_leave_this_machine(posted, monkeypatch):
    monkeypatch.setenv("SECOND_ENGINE_OFFLINE", "1")
    assert send(SLACK).words.startswith("Held")
    assert not posted.called


def test_settings_are_read_as_people_type_them_and_mistakes_are_named(monkeypatch):
    mail = "mailto://127.0.0.1:9?from=a@b.example&name=Duty Officer&to=c@d.example"
    monkeypatch.setenv("SECOND_ENGINE_NOTIFY", f" {mail},\n json://127.0.0.1:9 json://127.0.0.1:9")
    monkeypatch.setenv("SECOND_ENGINE_ALERT_AREAS", "county:CA:Los Angeles | state:or")
    settings = read_settings(port=9000)
    assert [one.label for one in settings.channels] == ["Email to c…@d.example", "Webhook on this machine"]
    assert [area.key for area in settings.areas] == ["county:CA:Los Angeles", "state:OR"]
    assert "http://localhost:9000, which a phone cannot open" in settings.cautions()[0]
    monkeypatch.setenv("SECOND_ENGINE_PUBLIC_URL", "https://fires.example.org/")
    assert not read_settings().cautions()
    for name, value in (("DAILY_AT", "7pm"), ("DOWN_MINUTES", "nan"), ("PUBLIC_URL", "fires.example.org")):
        with monkeypatch.context() as patch, pytest.raises(UserError, match=name):
            patch.setenv(f"SECOND_ENGINE_{name}", value)
            read_settings()


def test_links_lead_to_the_address_that_sign_in_gives(tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    secrets = '[auth]\nredirect_uri = "https://agency.example/fires/oauth2callback"'
    (tmp_path / ".streamlit" / "secrets.toml").write_text(secrets)
    monkeypatch.chdir(tmp_path)
    assert read_settings().link_base == "https://agency.example/fires"
    monkeypatch.setenv("SECOND_ENGINE_PUBLIC_URL", "https://other.example")
    assert read_settings().link_base == "https://other.example"


@pytest.mark.parametrize(
    ("url", "field", "limit"),
    [(f"discord://{'1' * 18}/{'t' * 64}", "content", 2000), ("ntfy://127.0.0.1:9/fires", "message", 4095)],
)
def test_a_digest_that_outgrows_its_service_comes_whole_in_parts(url, field, limit, posted):
    settings = read_settings([url])
    post([notice(f"F{n}", place="Añó Nuévó " * 4, name="消防" * 20) for n in range(60)], settings)
    message = message_of(open_alerts(), settings, True, settings.channels[0].room)
    assert settings.channels[0].send(replace(message, title=message.title * 2)) is None
    parts = [json.loads(call.kwargs["data"])[field] for call in posted.call_args_list]
    assert len(parts) > 1
    assert max(len(part.encode() if field == "message" else part) for part in parts) <= limit
    assert all(line.url in "".join(parts) for line in message.lines if isinstance(line, Link))
