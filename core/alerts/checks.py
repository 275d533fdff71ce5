"""What `doctor` says of alerts. It sends nothing."""

from functools import partial

from .. import words
from ..errors import UserError
from ..sources.feeds.feed import Caution
from ..watch.checks import Check
from .channels import Channel
from .failures import Failure
from .history import alert_status, channel_state
from .settings import AlertSettings, read_settings
from .store import outbox

_TEST = "Send a test with `second-engine watch --test`, and see that it arrives."
_MEND = "Check its host, port and password in SECOND_ENGINE_NOTIFY, and that the firewall lets it through."


def alert_checks() -> list[Check]:
    try:
        settings = read_settings()
    except UserError:
        return [Check("Alerts", lambda: _watching(read_settings()), is_needed=True)]
    return [
        Check("Alerts", partial(_watching, settings), is_needed=True),
        *(Check(channel.label, partial(_address, channel), is_needed=True) for channel in settings.channels),
    ]


def _watching(settings: AlertSettings) -> str | Caution:
    status = alert_status()
    if not (settings.channels or status.channels):
        return "No address is set, so none is sent."
    cautions = [*([] if status.is_alive else ["No watch is running."]), *status.faults, *settings.cautions()]
    cautions += [f"{one.label}: {one.failure}" for one in status.channels if one.failure]
    labels = "; ".join(channel.label for channel in status.channels) or "nobody"
    if cautions:
        start = "Keep `second-engine` or `second-engine watch` running, or no alert is sent."
        return Caution(" ".join(cautions), "" if status.is_alive else start)
    return f"A watch is running, and sends to: {labels}."


def _address(channel: Channel) -> str | Caution:
    if isinstance(reached := channel.reach(), Failure):
        raise UserError(reached.words, advice=_MEND)
    with outbox() as database:
        state = channel_state(database, channel.key, channel.label, channel.is_second)
    if state.failure:
        return Caution(f"{state.failure} {words.count(state.waiting, 'alert')} waiting.", f"{_MEND} {_TEST}")
    if state.sent_at is None:
        return Caution(f"{reached or 'It is well formed.'} It has never been sent anything.", _TEST)
    return f"{reached} Last took a message at {state.sent_at:%Y-%m-%d %H:%M} UTC.".lstrip()
