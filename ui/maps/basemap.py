"""A pydeck map. Borders and towns are drawn over any tiles, so the map stands when those fail."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pydeck as pdk
from numpy.typing import ArrayLike
from pydeck.bindings.json_tools import default_serialize

from core.places.borders import border_lines
from core.places.towns import towns

from ..shell.choices import is_metric
from ..shell.palette import palette, rgba
from .labels import Labels
from .scale import WEB_MERCATOR, WORLD_PIXELS, scale_bar
from .tiles import tile_style

Bounds = tuple[float, float, float, float]  # west, south, east, north
LOWER_48: Bounds = (-125.0, 24.5, -67.0, 49.5)

_GREY = "#7f8c89"  # reads on both themes
_BORDERS = {"county": (0.3, 0.8), "state": (0.7, 1.0), "country": (0.9, 1.3), "coast": (0.9, 1.0)}
_TOWN_CELLS = 5  # at most one name in each cell of a grid this many across the view


class _CompactDeck(pdk.Deck):
    def to_json(self) -> str:
        # pydeck indents every coordinate, which triples what the browser must parse.
        return json.dumps(self, default=default_serialize, separators=(",", ":"))


def bounds_around(latitude: ArrayLike, longitude: ArrayLike, least_degrees: float = 0.4) -> Bounds:
    """A box with a margin round the known positions; the lower 48 states if there are none."""
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    known = np.isfinite(north) & np.isfinite(east)
    if not known.any():
        return LOWER_48
    low = np.array([east[known].min(), north[known].min()])
    high = np.array([east[known].max(), north[known].max()])
    middle, half = (low + high) / 2, np.maximum((high - low) * 0.58, least_degrees / 2)
    west, south, far_east, far_north = np.r_[middle - half, middle + half].round(2).tolist()
    return west, max(south, -84.0), far_east, min(far_north, 84.0)


def view_of(bounds: Bounds, width: int = 520, height: int = 440) -> pdk.ViewState:
    """The view that fits `bounds` into a map of about that many pixels."""
    west, south, east, north = bounds
    bottom, top = WEB_MERCATOR([0, 0], [south, north])[1]
    scale = min(width * 360 / (east - west), height * math.tau / (top - bottom)) / WORLD_PIXELS
    _, middle = WEB_MERCATOR(0, (bottom + top) / 2, inverse=True)
    return pdk.ViewState(latitude=middle, longitude=(west + east) / 2, zoom=math.log2(scale))


def map_text(text: object) -> str:
    """Users' text for a layer's data, where deck.gl would read a leading `@@` as an expression."""
    return str(text).replace("@@", "@\u2060@")


def label_layer(layer_id: str, labels: list[dict[str, Any]], colour: str, **options: Any) -> pdk.Layer:
    """Text from rows of `at` ([longitude, latitude]) and `text`. `background=True` sets it off."""
    settings = {
        "get_size": 12,
        "character_set": "'auto'",
        "font_family": "'sans-serif'",
        "font_settings": {"fontSize": 24},
        "get_background_color": rgba(palette().background, 0.8),
        "pickable": False,
    }
    return pdk.Layer(
        "TextLayer",
        labels,
        id=layer_id,
        get_position="at",
        get_text="text",
        get_color=rgba(colour),
        **settings | options,
    )


def base_layers(bounds: Bounds, room: Labels | None = None) -> list[pdk.Layer]:
    """Borders and the largest towns, in and somewhat beyond `bounds`. Towns take what `room` is left."""
    paths, places = _ground(bounds)
    if room:
        places = [town for town in places if room.place(town["at"], town["text"], 10, 0, [(0, 0)])]
    lines = [
        pdk.Layer(
            "PathLayer",
            paths[kind],
            id=kind,
            get_path="-",
            get_color=rgba(_GREY, opacity),
            get_width=width,
            width_units="'pixels'",
            pickable=False,
        )
        for kind, (opacity, width) in _BORDERS.items()
    ]
    return [*lines, label_layer("towns", places, palette().ink, get_size=11, background=True)]


def _scale_layers(view: pdk.ViewState, height: int) -> list[pdk.Layer]:
    bar, colours = scale_bar(view, height, is_metric()), palette()
    label = [{"at": bar.middle, "text": bar.text}]
    return [
        label_layer("scale-length", label, colours.ink, get_pixel_offset=[0, -10], background=True),
        pdk.Layer(
            "PathLayer",
            [bar.path],
            id="scale",
            get_path="-",
            get_color=rgba(colours.ink),
            get_width=2,
            width_units="'pixels'",
            pickable=False,
        ),
    ]


def base_deck(
    layers: Sequence[pdk.Layer],
    bounds: Bounds,
    view: pdk.ViewState,
    tooltip: str | None,
    height: int,
    room: Labels | None = None,
) -> pdk.Deck:
    """`layers` on a map of the ground, with tiles, and a scale bar at the foot of its `height` in pixels.

    The browser keeps the user's own pan and zoom for as long as `view` stays the same. `tooltip` is a
    template such as `{name}`, shown as plain text.
    """
    drawn = [*base_layers(bounds, room), *layers, *_scale_layers(view, height)]
    return _deck(drawn, view, tooltip, tile_style())


def chart_deck(
    layers: Sequence[pdk.Layer], bounds: Bounds, view: pdk.ViewState | None = None, tooltip: str | None = None
) -> pdk.Deck:
    """`layers` over borders and towns alone, as a chart's backdrop."""
    return _deck([*base_layers(bounds), *layers], view or view_of(bounds), tooltip, None)


def _deck(layers: list[pdk.Layer], view: pdk.ViewState, tooltip: str | None, style: str | None) -> pdk.Deck:
    return _CompactDeck(
        layers=layers,
        initial_view_state=view,
        **{"map_provider": "carto", "map_style": style} if style else {"map_provider": None},
        tooltip={"text": tooltip} if tooltip else False,
    )


@lru_cache(maxsize=32)
def _ground(bounds: Bounds) -> tuple[dict[str, list[Any]], list[dict[str, Any]]]:
    west, south, east, north = bounds
    span = max(east - west, north - south)
    reach = max(span * (0.8 if span < 20 else 0.55), 0.6)
    x, y = (west + east) / 2, (south + north) / 2
    wider = (x - reach, y - reach, x + reach, y + reach)
    every = towns()
    near = every[
        every["longitude"].between(wider[0], wider[2]) & every["latitude"].between(wider[1], wider[3])
    ]
    cell = span / _TOWN_CELLS
    places: list[dict[str, Any]] = []
    for town in near.nlargest(600, "population").itertuples():
        at = [round(town.longitude, 3), round(town.latitude, 3)]
        if all(abs(at[0] - p["at"][0]) > cell * 1.4 or abs(at[1] - p["at"][1]) > cell * 0.6 for p in places):
            places.append({"at": at, "text": town.name})
    paths = border_lines(wider)
    # Small lakes and islets are most of the points, and at this scale only clutter.
    paths["coast"] = [path for path in paths["coast"] if np.ptp(path, axis=0).max() > span / 25]
    return paths, places
