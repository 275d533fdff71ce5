"""A place with the fires near it, and the map on which a place is drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import shapely
import streamlit as st

from core.places.surface import KM_PER_DEGREE
from core.sources.my_places import Place
from core.zones.features import ring
from core.zones.geometry import boxes_around

from ..maps.basemap import base_deck, bounds_around, label_layer, map_text, view_of
from ..maps.shapes import polygon_layer, polygons_of, simplified
from ..maps.tiles import tile_credit
from ..shell import text
from ..shell.choices import is_metric
from ..shell.palette import palette, rgba

_WIDTH, _HEIGHT = 320, 300  # what a phone has room for
_CELLS = 100  # across the ground that can be drawn on, which is twice as wide as the view


def show_place_map(place: Place, fires: pd.DataFrame, spots: pd.DataFrame) -> None:
    colors, trigger = palette(), ring(place.geometry, max(place.trigger_km, 0.1))
    nearest = shapely.shortest_line(place.geometry, fires["extent"].to_numpy()[:3])
    west, south, east, north = shapely.total_bounds([trigger, *nearest])
    bounds, step = bounds_around([south, north], [west, east], 0.05), (north - south) / _HEIGHT
    marks = pd.concat([fires, spots.assign(name="Heat")])[["longitude", "latitude", "name"]]
    names = [{"at": [east, north], "text": map_text(name)} for east, north, name in marks.dropna().to_numpy()]
    layers = [
        _outlines("trigger", [trigger], step, colors.accent, 0),
        _outlines("place", [place.geometry], step, colors.accent, 0.35),
        _outlines("fires", fires["extent"], step, colors.contrast, 0.6),
        _dots("origins", [name["at"] for name in names], colors.contrast),
        label_layer(
            "names", names[:1], colors.ink, get_pixel_offset=[0, -14], background=True, font_weight=700
        ),
    ]
    alt = "Map of the place and the fires near it, which are listed above."
    st.pydeck_chart(
        base_deck(layers, bounds, view_of(bounds, _WIDTH, _HEIGHT), None, _HEIGHT), height=_HEIGHT, alt=alt
    )
    key = f"The ring is {text.distance(place.trigger_km, is_metric())} out. Brown is fire or heat."
    st.html(f'<div class="legend"><span>{key}</span>{tile_credit()}</div>')


def show_drawing_map(middle: shapely.Point, across_km: float, corners: list[list[float]]) -> None:
    """A tap adds to `corners`. Streamlit tells what was tapped and not where, so an unseen grid takes it."""

    def add_corner() -> None:
        for cell, *_ in filter(None, st.session_state["places_drawing"]["selection"]["objects"].values()):
            corners.append(cell["at"])
            st.session_state["places_taps"] = taps + 1

    west, south, east, north = boxes_around(np.array([middle]), across_km / 2)[0].bounds
    bounds, taps, cell_km = (
        (west, south, east, north),
        st.session_state.get("places_taps", 0),
        2 * across_km / _CELLS,
    )
    steps = (np.arange(_CELLS) - _CELLS / 2) * cell_km / KM_PER_DEGREE
    eastings = (middle.x + steps / np.cos(np.radians(middle.y))).round(4).tolist()
    cells = [{"at": [x, y]} for x in eastings for y in (middle.y + steps).round(4).tolist()]
    color = palette().accent
    layers = [
        _outlines("outline", [shapely.Polygon(corners)] if len(corners) > 2 else [], 0, color, 0.35),
        _dots("corners", corners, color),
        pdk.Layer(
            "ColumnLayer",
            cells,
            id=f"grid#{taps}",  # Streamlit fades all else while it remembers a selection's layer
            get_position="at",
            radius=750 * cell_km,
            disk_resolution=4,
            angle=45,
            extruded=False,
            get_fill_color=[128, 128, 128, 1],
            pickable=True,
        ),
    ]
    deck = base_deck(layers, bounds, view_of(bounds, _WIDTH, _WIDTH), f"Corner {len(corners) + 1}", _WIDTH)
    alt = "Map to tap the corners of a place on. A file of shapes does the same."
    st.pydeck_chart(deck, height=_WIDTH, on_select=add_corner, key="places_drawing", alt=alt)


def _outlines(name: str, shapes: Any, step: float, color: str, opacity: float) -> pdk.Layer:
    rows = [
        {"at": rings}
        for shape in simplified(np.array(list(shapes), object), step)
        for rings in polygons_of(shape)
    ]
    return polygon_layer(name, rows, 1.5, get_fill_color=rgba(color, opacity), get_line_color=rgba(color))


def _dots(name: str, places: Sequence[Sequence[float]], color: str) -> pdk.Layer:
    return pdk.Layer(
        "ScatterplotLayer",
        list(places),
        id=name,
        get_position="-",
        get_fill_color=rgba(color),
        radius_min_pixels=5,
    )
