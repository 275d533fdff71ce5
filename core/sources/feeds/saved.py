"""Keep each feed's last good reply, so that a failure shows old data with its age, never a quiet day."""

import hashlib
import json
import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ...errors import FeedError
from ...settings import home
from ..tables.json_text import parse_json

FORMAT_VERSION = 1
OTHER_KEYS_LAST = timedelta(days=30)  # forecasts are saved by position, and would pile up
SHRINK_FROM, SHRINK_TO_SHARE = 50, 0.2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Saved:
    data: Any
    fetched_at: datetime
    failure: str | None = None  # why nothing newer could be had


def fetch_or_saved(
    name: str, key: str, fetch: Callable[[], Any], fresh_for: timedelta = timedelta(0)
) -> Saved:
    """What `fetch` returns, which is plain JSON data; if it raises a `FeedError`, the last that it did.

    `key` tells replies of one feed apart: give the address and the query. A reply younger than
    `fresh_for` is returned without asking. With nothing saved, the error is raised.
    """
    last = load(name, key) if fresh_for else None
    if last and timedelta(0) <= datetime.now(UTC) - last.fetched_at < fresh_for:
        return last
    try:
        return save(name, key, fetch())
    except FeedError as error:
        if (last := last or load(name, key)) is None:
            raise
        return replace(last, failure=str(error))


def refuse_shrunken(before: int, after: int, age: timedelta, doubted_for: timedelta) -> None:
    """Doubt a list that has lost all its records, or most of many, until the last good one is too old."""
    has_shrunk = after == 0 < before or (before >= SHRINK_FROM and after < before * SHRINK_TO_SHARE)
    if has_shrunk and abs(age) < doubted_for:
        raise FeedError(f"Its list fell from {before} records to {after}, so it seems incomplete.")


def load(name: str, key: str) -> Saved | None:
    """The last saved reply, if there is one that can be read."""
    try:
        stored = parse_json(_path(name, key).read_text(encoding="utf-8"))
        if stored["format_version"] > FORMAT_VERSION:
            return None
        return Saved(stored["data"], datetime.fromisoformat(stored["fetched_at"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save(name: str, key: str, data: Any, fetched_at: datetime | None = None) -> Saved:
    """Replace the saved reply in one step. A full disk costs the copy, not the reply."""
    saved = Saved(data, fetched_at or datetime.now(UTC))
    path = _path(name, key)
    draft = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
    stored = {"format_version": FORMAT_VERSION, "fetched_at": saved.fetched_at.isoformat(), "data": data}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(json.dumps(stored), encoding="utf-8")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        for other in path.parent.glob(f"{name}-*.json"):
            if saved.fetched_at.timestamp() - other.stat().st_mtime > OTHER_KEYS_LAST.total_seconds():
                other.unlink(missing_ok=True)
    except OSError as error:
        log.warning("Could not keep a copy of the %s feed: %s", name, error)
    return saved


def _path(name: str, key: str) -> Path:
    return home() / "feeds" / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
