"""The one way out to the network: HTTP with time-outs, retries and a size limit."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from ...errors import FeedError
from ...settings import is_offline
from ..tables.json_text import parse_json
from ..tables.limits import MB

USER_AGENT = "second-engine (wildfire decision dashboard)"
CONNECT_SECONDS = 3.05
MAX_REPLY_BYTES = 200 * MB
FIRST_PAUSE_SECONDS = 0.4
LONGEST_PAUSE_SECONDS = 5.0

_S3_REASON = re.compile(rb"<Error>.*?<Message>([^<]{1,200})</Message>", re.DOTALL)


class ReplyError(FeedError):
    """A request failed. `status` is its HTTP or ArcGIS code, if it got that far."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after

    @property
    def may_pass(self) -> bool:
        """Whether asking again soon could help."""
        is_passing = self.status is None or self.status in (408, 429) or self.status >= 500
        return is_passing and self.retry_after <= LONGEST_PAUSE_SECONDS


class UnreachableError(ReplyError):
    """No connection was made."""


class SlowReplyError(ReplyError):
    """The reply did not come in time, or broke off."""


class CertificateError(FeedError):
    pass


IF_IT_MAY_PASS = retry_if_exception(lambda error: isinstance(error, ReplyError) and error.may_pass)


def host_of(url: str) -> str:
    """The part of an address that is fit for a message: no path, key or password."""
    return urlsplit(url).netloc.rpartition("@")[2] or "the feed"


def get_json(
    url: str,
    params: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    *,
    attempts: int = 3,
    seconds: float = 20,
    check: Callable[[Any], None] | None = None,
) -> Any:
    """The parsed reply, or a `FeedError` that says what happened.

    Each attempt has `seconds` in all. Time-outs, broken replies, 429 and 5xx are tried again after a
    growing pause, or the one that `Retry-After` asks for. `check` may raise a `ReplyError` about the body.
    """

    def attempt() -> Any:
        try:
            body, _ = _get_once(url, params, headers or {}, seconds)
            reply = parse_json(body.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError) as error:
            raise ReplyError(f"{host_of(url)} sent a reply that is cut short or is not JSON.") from error
        if check:
            check(reply)
        return reply

    return _with_retries(attempt, attempts)


def get_bytes(url: str, *, attempts: int = 3, seconds: float = 20) -> bytes:
    """A file's content, on the same terms as `get_json`."""
    return _with_retries(lambda: _get_once(url, None, {}, seconds), attempts)[0]


def get_with_headers(url: str, headers: Mapping[str, str]) -> tuple[bytes, Mapping[str, str]]:
    """A file's content and the reply's headers, at one attempt."""
    return _with_retries(lambda: _get_once(url, None, headers, 20), 1)


def _with_retries(attempt: Callable[[], Any], attempts: int) -> Any:
    if is_offline():
        raise FeedError("The network is switched off.", advice="SECOND_ENGINE_OFFLINE is set.")
    growing = wait_exponential(FIRST_PAUSE_SECONDS)

    def pause(state: Any) -> float:
        return max(state.outcome.exception().retry_after, growing(state))

    return Retrying(retry=IF_IT_MAY_PASS, stop=stop_after_attempt(attempts), wait=pause, reraise=True)(
        attempt
    )


def _get_once(
    url: str, params: Mapping[str, Any] | None, headers: Mapping[str, str], seconds: float
) -> tuple[bytes, Mapping[str, str]]:
    import requests
    import urllib3

    deadline = time.monotonic() + seconds
    body = bytearray()
    try:
        host = host_of(url)
        with requests.get(
            url,
            params=params,
            headers={"User-Agent": USER_AGENT, **headers},
            timeout=(min(CONNECT_SECONDS, seconds), seconds),
            stream=True,
        ) as response:
            # read1 returns what has arrived, so a reply that trickles in cannot outlast the deadline.
            while chunk := response.raw.read1(MB, decode_content=True):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise FeedError(f"{host} sent more than the limit of {MAX_REPLY_BYTES // MB} MB.")
                if time.monotonic() > deadline:
                    raise requests.Timeout
    except (requests.Timeout, urllib3.exceptions.TimeoutError) as error:
        raise SlowReplyError(f"{host} did not answer in time.") from error
    except requests.exceptions.SSLError as error:
        raise CertificateError(f"{host} has a certificate that could not be verified.") from error
    except ValueError as error:
        raise FeedError(
            "A feed's address is not a web address. Check the SECOND_ENGINE_*_URL settings."
        ) from error
    except requests.RequestException as error:
        raise UnreachableError(f"{host} could not be reached.") from error
    except urllib3.exceptions.HTTPError as error:
        raise SlowReplyError(f"{host} broke off its reply.") from error
    if not response.ok:
        pause = response.headers.get("Retry-After", "")
        raise ReplyError(
            f"{host} answered HTTP {response.status_code}: {_reason(body) or response.reason}.",
            response.status_code,
            float(pause) if pause.isdecimal() else 0,
        )
    return bytes(body), response.headers


def _reason(body: bytearray) -> str:
    """Open-Meteo gives it under `reason`, the Weather Service `detail`, OSRM `message`, and S3 in XML."""
    if found := _S3_REASON.search(body[:1000]):
        return found[1].decode(errors="replace").rstrip(".")
    try:
        reply = json.loads(body)
        return str(reply.get("reason") or reply.get("detail") or reply.get("message") or "")[:200].rstrip(".")
    except (ValueError, RecursionError, AttributeError):
        return ""
