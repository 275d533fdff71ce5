"""Where the maps' roads, terrain and place names come from. Each browser fetches them for itself."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...errors import FeedError
from ...settings import feed_url, is_offline, public_url
from .web import get_with_headers, host_of

USGS_TOPO = "https://basemap.nationalmap.gov/arcgis/rest/services/USGSTopo/MapServer/tile/{z}/{y}/{x}"
DEEPEST_ZOOM = 16  # closer in, these are enlarged
_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8", b"RIFF")


@dataclass(frozen=True)
class Tiles:
    url: str  # of 256-pixel Web Mercator images, with {z}, {x} and {y}
    credit: str


def tiles_url() -> str:
    return feed_url("tiles", USGS_TOPO)


def map_tiles() -> Tiles | None:
    """None when they, or the network, are switched off."""
    url = tiles_url()
    if is_offline() or url.lower() == "off":
        return None
    return Tiles(url, os.environ.get("SECOND_ENGINE_TILES_CREDIT") or "USGS" * (url == USGS_TOPO))


def probe_tiles() -> str:
    """Ask for one tile over the middle of the country, on the terms that a browser sets."""
    url, page = tiles_url(), urlsplit(public_url() or "http://localhost:8501")
    origin = f"{page.scheme}://{page.netloc}"
    for name, number in {"{z}": "4", "{x}": "3", "{y}": "6"}.items():
        if name not in url:
            raise FeedError(f"The address of the map tiles lacks {name}.")
        url = url.replace(name, number)
    if page.scheme == "https" and url.startswith("http:"):
        raise FeedError("The dashboard is served over HTTPS, so browsers will refuse tiles over plain HTTP.")
    content, headers = get_with_headers(url, {"Origin": origin})
    if not content.startswith(_IMAGE_STARTS):
        raise FeedError("The map tiles' server answered with no image.")
    if headers.get("Access-Control-Allow-Origin") not in ("*", origin):
        raise FeedError(
            f"Browsers will refuse these tiles: {host_of(url)} does not allow pages from {origin} (CORS)."
        )
    return "A tile arrived, and browsers may use it."
