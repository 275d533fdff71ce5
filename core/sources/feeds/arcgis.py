"""Query an ArcGIS feature layer, and return all of it or nothing.

As Esri's "Query (Feature Service/Layer)" has it: pages go on while `exceededTransferLimit` is set, and a
list of ids has no limit. ArcGIS Online answers 404 to an address of much over 2,048 characters
(Esri/arcgis-rest-js, pull request 1226).
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ...errors import FeedError
from .web import ReplyError, get_json, host_of

PAGE_SIZE = 2_000
MAX_FEATURES = 200_000
_MAX_IDLE_PAGES = 3
_QUOTA_SECONDS = 60  # ArcGIS Online counts requests by the minute

_DEFAULTS = {
    "where": "1=1",
    "outFields": "*",
    "outSR": 4326,
    "resultRecordCount": PAGE_SIZE,
}
_id_fields: dict[str, str] = {}  # of the layers that do not call theirs OBJECTID, by address


class _QueryError(ReplyError):
    """The layer would not run a query, as when a field that it names is not there."""


def error_in(reply: Mapping[str, Any]) -> str | None:
    """The error that ArcGIS sends inside an HTTP 200, in words."""
    error = reply.get("error")
    if not isinstance(error, dict):
        return str(error)[:300] if error else None
    details = error.get("details")
    words = [error.get("message"), *(details if isinstance(details, list) else [details])]
    said = " ".join(dict.fromkeys(str(word) for word in words if word))[:300].rstrip(".")
    return f"{said or 'no reason given'} (code {error.get('code')})."


def has_more(reply: Mapping[str, Any]) -> bool:
    """Whether more pages follow. GeoJSON replies put the flag under `properties`."""
    return any(
        isinstance(part, dict) and part.get("exceededTransferLimit")
        for part in (reply, reply.get("properties"))
    )


def query_features(
    url: str, params: Mapping[str, Any] | None = None, **patience: Any
) -> list[dict[str, Any]]:
    """Every GeoJSON feature of a layer's `/query` address, in longitude and latitude.

    `params` override the defaults, and a query in the address overrides both. `patience` is `attempts`
    and `seconds`, as in `get_json`. Anything short of the whole layer raises a `FeedError`.
    """

    def check(reply: Any) -> None:
        if not isinstance(reply, dict):
            raise ReplyError(f"{host_of(url)} sent something other than a layer.")
        if fault := error_in(reply):
            code = reply["error"].get("code") if isinstance(reply["error"], dict) else None
            # A busy server also says 400, so only refused access and a spent quota are final.
            status = code if code in (403, 429, 498, 499) else None
            raise (_QueryError if code == 400 else ReplyError)(
                f"{host_of(url)} reported an error: {fault}", status, _QUOTA_SECONDS * (code == 429)
            )

    address = urlsplit(url)
    query = {**_DEFAULTS, **(params or {}), **dict(parse_qsl(address.query)), "f": "geojson"}
    layer = address._replace(query="").geturl()
    ask, id_field = partial(get_json, layer, check=check, **patience), _id_fields.get(layer, "OBJECTID")
    try:
        return _read_whole(ask, {"orderByFields": id_field} | query, host_of(url))
    except _QueryError:
        if "orderByFields" in query or (own := _id_field(ask, query) or id_field).lower() == id_field.lower():
            raise
    _id_fields[layer] = own
    return _read_whole(ask, {"orderByFields": own} | query, host_of(url))


def _read_whole(ask: Any, query: dict[str, Any], host: str) -> list[dict[str, Any]]:
    for _ in range(2):
        features, pages = _read_pages(ask, query, host)
        if pages == 1 or _is_whole(ask, query, features):
            return list(features.values())
    raise FeedError(f"{host} sent only part of its list.")


def _read_pages(ask: Any, query: dict[str, Any], host: str) -> tuple[dict[Any, dict[str, Any]], int]:
    features: dict[Any, dict[str, Any]] = {}
    offset = pages = idle_pages = 0
    while True:
        reply = ask({**query, "resultOffset": offset})
        page = reply.get("features")
        if not isinstance(page, list) or not all(isinstance(feature, dict) for feature in page):
            raise FeedError(f"{host} sent no list of features. Is the address a layer's /query?")
        known = len(features)
        features.update(_by_identity(page))
        pages += 1
        if not has_more(reply):
            return features, pages
        # A spatial filter is applied after paging, so its pages may be short or empty with more to come.
        idle_pages = 0 if len(features) > known else idle_pages + 1
        if idle_pages > (_MAX_IDLE_PAGES if "geometry" in query else 0):
            raise FeedError(f"{host} sent only part of its list, and no further page.")
        if len(features) > MAX_FEATURES:
            raise FeedError(f"{host} has more than the limit of {MAX_FEATURES:,} features.")
        offset += int(query["resultRecordCount"]) if idle_pages else len(page)


def _by_identity(page: list[dict[str, Any]]) -> dict[Any, dict[str, Any]]:
    """Keyed so that a feature that comes again on a later page counts once."""
    features: dict[Any, dict[str, Any]] = {}
    for position, feature in enumerate(page):
        key = feature["id"] if isinstance(feature.get("id"), int) else json.dumps(feature, sort_keys=True)
        features[(key, position) if key in features else key] = feature
    return features


def _is_whole(ask: Any, query: dict[str, Any], features: dict[Any, dict[str, Any]]) -> bool:
    """A record deleted between two pages shifts the rest, and one is skipped. The list of ids shows it."""
    if not any(isinstance(key, int) for key in features):
        return True
    return all(identity in features for identity in ask(_for_ids(query)).get("objectIds") or [])


def _id_field(ask: Any, query: dict[str, Any]) -> str:
    with suppress(FeedError):
        return str(ask(_for_ids(query), attempts=1).get("objectIdFieldName") or "")
    return ""


def _for_ids(query: dict[str, Any]) -> dict[str, Any]:
    unpaged = {name: value for name, value in query.items() if not name.startswith("result")}
    return unpaged | {"f": "json", "returnIdsOnly": "true"}
