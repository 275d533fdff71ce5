"""Why an address did not take a message, and whether another message might fare better."""

import os
import re
from dataclasses import dataclass
from enum import Enum, auto

_STATUS = re.compile(r"error=([1-5]\d\d)\b|\(([45]\d\d), b['\"]")
_ERRNO = re.compile(r"\[Errno (-?\d+)\]")
_RECIPIENT_REFUSED = re.compile(r"@[^'\"]+['\"]: \(\d{3}, b['\"]")
# HTTP's and SMTP's codes for a body that is too long, malformed or filtered. Slack's API refuses with 200.
_OF_A_MESSAGE = {200, 400, 403, 406, 413, 414, 415, 422, 550, 552, 554}


class Blame(Enum):
    ADDRESS = auto()  # it is down, busy or wrong, and would take no message
    MESSAGE = auto()
    EITHER = auto()


@dataclass(frozen=True)
class Failure:
    words: str
    blame: Blame = Blame.ADDRESS


def failure_in(logged: str) -> Failure:
    """Apprise gives a cause only in its log, beside parts of the address, so only a code is taken from it."""
    if status := _STATUS.search(logged):
        code = int(status[1] or status[2])
        is_of_message = code in _OF_A_MESSAGE and not _RECIPIENT_REFUSED.search(logged)
        blame = Blame.MESSAGE if is_of_message else Blame.EITHER if code == 500 else Blame.ADDRESS
        return Failure(f"Refused, with code {code}.", blame)
    if "CERTIFICATE_VERIFY_FAILED" in logged:
        return Failure("Its certificate could not be verified.")
    if number := _ERRNO.search(logged):
        return Failure(f"{os.strerror(int(number[1]))}." if int(number[1]) > 0 else "Its host was not found.")
    blame = Blame.ADDRESS if "Socket Exception" in logged else Blame.EITHER
    return Failure("It did not answer, or did not take the message.", blame)
