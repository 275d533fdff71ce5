"""Addresses, and sending to one through Apprise. An address holds secrets, so it never leaves this file.

Each service's limits and format are those that its Apprise plugin declares.
"""

import copy
import hashlib
import logging
import re
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UserError
from ..settings import is_offline
from ..shift.access import is_this_machine
from .failures import Blame, Failure, failure_in

ANSWER_SECONDS = 20.0  # Apprise's own 4 would take a slow gateway for a failed one, and send it all again
# Text messages are declared to hold 160 characters, but Twilio joins up to 1,600 (its error 21617).
LEAST_ROOM = 480  # three of them

# Of any other service, what looks like the host may be a token or a topic.
_SELF_HOSTED = {"json", "xml", "form", "gotify", "apprise", "mmost", "rocket"}
_READS_NO_MARKUP = {"mailto", "json", "xml", "form", "ntfy", "gotify"}
_PASSWORD = re.compile(r"^(\w+://[^:/@]*):[^/]*@")
# A mention, a link or a tag, wherever one may be read, ends at a character that takes no room.
_MARKUP = re.compile(r"(?<=@)(?=\w)|(?<=\])(?=[(\[])|(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_LOOKALIKES = dict(zip("<>*`~|", "\u2039\u203a\u2217\u02cb\u223c\u00a6", strict=True))
_SIGNS = re.compile(r"[*`~|]|[<>](?![\d.]+%)")  # but not that of a chance, as in >99%
_ENCODED_WORD = re.compile(r"(?<==)(?=\?)")
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_JOINER = "\u2060"


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class Message:
    title: str
    lines: tuple[str | Link, ...]


@dataclass(frozen=True)
class Channel:
    key: str  # the same across restarts and a change of password; the address cannot be had from it
    label: str
    is_second: bool  # told only what nobody has acknowledged
    is_local: bool
    _service: Any = field(repr=False, compare=False)

    @property
    def is_held(self) -> bool:
        """Offline, nothing leaves this machine."""
        return is_offline() and not self.is_local

    @property
    def room(self) -> int:
        """The characters that one message holds."""
        return self._service.body_maxlen

    def reach(self) -> str | Failure:
        """As far as it can be tried without sending: what answered, if anything was tried."""
        from apprise.plugins.email.smtp import AppriseSMTPController
        from requests.utils import get_environ_proxies

        service, host = self._service, _host(self._service)
        if self.is_held or not host:
            return ""
        try:
            if _scheme(service) == "mailto":
                names = ("port", "secure_mode", "user", "password", "verify_certificate")
                with AppriseSMTPController(host, **{name: getattr(service, name) for name in names}):
                    return f"Its mail server answers{', and takes the password' * bool(service.password)}."
            if get_environ_proxies(f"//{service.host}") and not self.is_local:
                return ""
            # No request is made: some webhooks take any at all as a message.
            with socket.create_connection((host, service.port or (443 if service.secure else 80)), 15):
                return "Its server answers."
        except Exception as error:
            return failure_in(f"Socket Exception: {error}")

    def send(self, message: Message) -> Failure | None:
        """Why it failed, if it did."""
        from apprise import Apprise, NotifyFormat

        if self.is_held:
            return Failure("Held: the server is set to work offline.")
        service = self._service
        service.redirects = service.redirects and not is_offline()
        is_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
        is_literal = _scheme(service) in _READS_NO_MARKUP and not is_markdown
        title, *lines = (_written(line, is_literal) for line in (message.title, *message.lines))
        body = "\n".join(lines)
        if is_markdown:
            body = "\n\n".join(_in_markdown(line) for line in message.lines)
        try:
            result = Apprise(service, asset=service.asset).notify(
                body,
                title,
                body_format=NotifyFormat.MARKDOWN if is_markdown else NotifyFormat.TEXT,
                log_level=logging.DEBUG,
            )
            return None if result else failure_in(" ".join(entry.message for entry in result.logs()))
        except Exception as error:  # whose own words may quote the address
            return Failure(f"Sending failed ({type(error).__name__}).", Blame.MESSAGE)


def open_channels(first: Sequence[str], second: Sequence[str] = ()) -> tuple[Channel, ...]:
    """One for each recipient, so that retrying one does not repeat the message to the rest."""
    channels: dict[str, Channel] = {}
    for is_second, urls in ((False, first), (True, second)):
        for number, url in enumerate(urls, 1):
            name = f"{'Second address' if is_second else 'Address'} {number}"
            for service in _by_recipient(_service(url.strip(), name)):
                unlocked = _PASSWORD.sub(r"\1@", url.strip())
                identity = ascii((is_second, unlocked, getattr(service, "targets", None)))
                key = hashlib.pbkdf2_hmac("sha256", identity.encode(), b"second-engine", 50_000).hex()[:16]
                channel = Channel(key, _label(service), is_second, is_this_machine(_host(service)), service)
                if alike := sum(other.label.startswith(channel.label) for other in channels.values()):
                    channel = replace(channel, label=f"{channel.label} ({alike + 1})")
                channels.setdefault(key, channel)
    return tuple(channels.values())


def _service(url: str, name: str) -> Any:
    for library in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):  # each may log an address
        logging.getLogger(library).propagate = False
    logging.getLogger("apprise").setLevel(logging.DEBUG)
    from apprise import Apprise, AppriseAsset, OverflowMode

    # Sent in the caller's thread: Apprise's shared pool would let one address that hangs hold up the others.
    asset = AppriseAsset(
        app_id="Second Engine",
        app_desc="Second Engine",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        service_timeout=0,
    )
    try:
        service: Any = Apprise.instantiate(url, asset=asset)
    except Exception:
        service = None
    if service is None or (_scheme(service) == "mailto" and not service.targets):
        raise UserError(
            f"{name} for alerts is not one that Apprise can use. It is not shown, since it may hold a "
            "password. Write it like mailtos://USER:PASSWORD@HOST?to=duty@example.org; see docs/alerts.md."
        )
    service.socket_read_timeout = max(service.socket_read_timeout, ANSWER_SECONDS)
    if service.body_maxlen >= LEAST_ROOM and "overflow=" not in url:
        # Apprise would otherwise send what is too long as it is, to be refused, or as a file.
        service.overflow_mode = OverflowMode.SPLIT
    service.optional = False  # which would report a failure as sent
    return service


def _by_recipient(service: Any) -> Iterator[Any]:
    targets = getattr(service, "targets", None)
    has_copies = getattr(service, "cc", None) or getattr(service, "bcc", None)
    if not isinstance(targets, list) or len(targets) < 2 or has_copies:
        yield service
        return
    for target in targets:
        alone = copy.copy(service)
        alone.targets = [target]
        yield alone


def _scheme(service: Any) -> str:
    scheme = service.protocol or service.secure_protocol
    return scheme if isinstance(scheme, str) else next(iter(scheme), "")


def _host(service: Any) -> str:
    """That the message goes to, where the address says so."""
    scheme = _scheme(service)
    if scheme == "mailto":
        return service.smtp_host.strip("[]")
    is_own = scheme in _SELF_HOSTED or (scheme == "ntfy" and service.mode == "private")
    return service.host.strip("[]") if is_own else ""


def _label(service: Any) -> str:
    """Enough to tell addresses apart. A webhook's secret may be the first part of its host."""
    if _scheme(service) == "mailto":
        person, _, domain = service.targets[0][1].partition("@")
        return f"Email to {person[:1]}\u2026@{domain}"
    name = "Webhook" if _scheme(service) in ("json", "xml", "form") else str(service.service_name)
    host = _host(service)
    if is_this_machine(host):
        return f"{name} on this machine"
    return f"{name} at {'.'.join(host.split('.')[-2:])}" if host[-1:].isalpha() else name


def _written(line: str | Link, is_literal: bool) -> str:
    if isinstance(line, Link):
        return f"{line.label}: {line.url}" if line.label else line.url
    text = _ENCODED_WORD.sub(_JOINER, _UNSEEN.sub(" ", line))
    return text if is_literal else _MARKUP.sub(_JOINER, _SIGNS.sub(lambda sign: _LOOKALIKES[sign[0]], text))


def _in_markdown(line: str | Link) -> str:
    from apprise.conversion import text_to_markdown

    if isinstance(line, Link):
        return f"[{line.label or 'Open'}]({line.url})"
    return text_to_markdown(_written(line, is_literal=False))
