"""The board's map. Picking a fire on it selects that fire in the list, and the other way round."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pydeck as pdk
import streamlit as st

from core.watch.board import Board

from ..maps.basemap import Bounds, base_deck, bounds_around, label_layer, map_text, view_of
from ..maps.labels import ABOVE, BELOW, Labels
from ..maps.tiles import tile_credit
from ..shell import text
from ..shell.choices import is_metric
from ..shell.palette import FIRE_STEPS, palette, rgba
from ..shell.weather import wind_layer
from .drawn import Drawn, records, short_name
from .heat import spot_name, spot_words
from .units import unit_words

WIDTH, HEIGHT = 338, 350  # on a screen 1280 wide
_MOST_FIRES = 3000
_MOST_ARROWS = 12
_MOST_TAGS = 20
_PIXEL_METERS = 1200
_DOT_PIXELS, _SPOT_PIXELS, _RING_PIXELS = 12, 9, 15
_TAG_SIZE, _NAME_SIZE = 11, 13
_KEY = "board_map"


def show_map(board: Board) -> None:
    fires = board.fires
    is_placed = fires["latitude"].between(-85, 85) & fires["longitude"].between(-180, 180)
    fires = fires[is_placed & ((fires["latitude"] != 0) | (fires["longitude"] != 0))]
    selected = fires[fires["fire_id"] == st.session_state.get("selected")]
    leading = pd.concat([selected, fires[fires["slot"].notna()].head(_MOST_ARROWS)]).drop_duplicates(
        "fire_id"
    )
    shown = fires.head(_MOST_FIRES).iloc[::-1]  # the best is drawn last, on top
    spots = board.unreported.rename(columns={"spot_id": "fire_id"})
    if (is_chosen := spots["fire_id"] == st.session_state.get("selected")).any():
        selected = spots[is_chosen]
    bounds, view = _view(board, fires, selected)
    room = Labels(view, WIDTH, HEIGHT)
    for at in leading[["longitude", "latitude"]].to_numpy().tolist():
        room.keep_clear(at, _DOT_PIXELS)
    for at in spots[["longitude", "latitude"]].to_numpy().tolist():
        room.keep_clear(at, 2 * _SPOT_PIXELS)
    picked = int(leading["fire_id"].isin(selected["fire_id"]).sum())
    names = _names(leading[:picked], room, _RING_PIXELS)
    units = _unit_layers(board, room)
    names += _names(leading[picked:], room, _DOT_PIXELS / 2)
    layers = [
        *_pixel_layers(board),
        wind_layer(leading),
        *_fire_layers(shown),
        *units,
        *_leading_layers(names, selected),
        *_spot_layers(board, len(shown)),
    ]
    ids = [*shown["fire_id"].tolist(), *spots["fire_id"]]
    st.pydeck_chart(
        base_deck(layers, bounds, view, "{t}", HEIGHT, room),
        height=HEIGHT,
        key=_KEY,
        on_select=lambda: _on_pick(ids),
        alt="Map of the fires in the list",
    )
    st.html(_legend(board))


def _on_pick(ids: list[str]) -> None:
    for picked, *_ in st.session_state[_KEY]["selection"]["objects"].values():
        st.session_state["map_picks"] = st.session_state.get("map_picks", 0) + 1
        if picked.get("n", len(ids)) < len(ids):
            st.session_state["selected"] = st.session_state["picked_on_map"] = ids[picked["n"]]


def _view(board: Board, fires: pd.DataFrame, selected: pd.DataFrame) -> tuple[Bounds, pdk.ViewState]:
    """Set once for each choice of fires and area, so that a refresh never moves the map."""
    subject = (board.book, board.listing.source, board.area, fires.empty, board.units.empty)
    if st.session_state.get("map_subject") != subject:
        usual = fires[(fires["status"] != "unscorable") & (fires["group"] != "apart")]
        usual = usual[usual["region"].isna()] if usual["region"].isna().any() else usual
        framed = pd.concat([usual if len(usual) else fires, board.unreported, board.units])
        st.session_state["map_subject"] = subject
        st.session_state["map_bounds"] = bounds_around(framed["latitude"], framed["longitude"])
        st.session_state["map_center"] = None
    bounds = st.session_state["map_bounds"]
    if len(selected) and selected["fire_id"].iloc[0] != st.session_state.get("picked_on_map"):
        st.session_state["map_center"] = tuple(selected[["latitude", "longitude"]].iloc[0])
        st.session_state["picked_on_map"] = None
    view = view_of(bounds, WIDTH, HEIGHT)
    if center := st.session_state["map_center"]:
        view.latitude, view.longitude = center
        west, south, east, north = bounds
        if not (south <= center[0] <= north and west <= center[1] <= east):
            bounds = bounds_around([center[0]], [center[1]], east - west)
    return bounds, view


def _fire_layers(fires: pd.DataFrame) -> list[pdk.Layer]:
    """One layer for each look, which keeps colors out of the data, and the likeliest fires on top."""
    colors, metric = palette(), is_metric()
    looks = [
        (rgba(colors.muted, 0.5), 2),
        (rgba(colors.background), 4),
        (rgba(colors.contrast), 3.5),
        *((rgba(color), 3.5 + step) for step, color in enumerate(colors.risk)),
        (rgba(colors.contrast), 7),  # large and new or growing: no small fire may cover it
    ]
    is_unsized = fires["needs_size_up"].to_numpy()
    has_chance = (fires["is_new"] & fires["has_chance"]).to_numpy()
    steps = np.searchsorted(FIRE_STEPS, fires["probability"].fillna(0), side="right")
    is_large = (fires["status"] == "already_large").to_numpy()
    kinds = np.select(
        [has_chance, is_large & fires["is_new"], is_large, is_unsized], [3 + steps, len(looks) - 1, 2, 1], 0
    )
    details = [
        text.percent(chance) if is_shown else text.size(acres, metric)
        for chance, is_shown, acres in zip(fires["probability"], has_chance, fires["acres"], strict=True)
    ]
    names = fires["name"].fillna(fires["fire_id"]).str.slice(0, 40).tolist()
    positions = fires[["longitude", "latitude"]].round(4).to_numpy().tolist()
    # Streamlit dims every other fire while it holds a selection, and lets go of one whose layer is gone.
    picks = st.session_state.get("map_picks", 0)
    return [
        pdk.Layer(
            "ScatterplotLayer",
            [
                {"n": n, "at": positions[n], "t": map_text(f"{names[n]}: {details[n]}")}
                for n in np.flatnonzero(kinds == kind).tolist()
            ],
            id=f"fires-{kind}-{picks}",
            get_position="at",
            get_radius=radius,
            radius_units="'pixels'",
            get_fill_color=fill,
            stroked=kind > 0,
            get_line_color=rgba(colors.ink, 0.75),
            line_width_units="'pixels'",
            pickable=True,
        )
        for kind, (fill, radius) in enumerate(looks)
    ]


def _pixel_layers(board: Board) -> list[pdk.Layer]:
    """At their true width from close by. From afar the current ones make a glow that no fire's dot covers."""
    pixels, color = board.own_heat.pixels_of(board.assessed["fire_id"]), palette().contrast
    return [
        pdk.Layer(
            "ScatterplotLayer",
            pixels.loc[pixels["is_current"] == is_current, ["longitude", "latitude"]].to_numpy().tolist(),
            id=f"heat-{'now' if is_current else 'earlier'}",
            get_position="-",
            get_radius=_PIXEL_METERS,
            radius_min_pixels=least,
            get_fill_color=rgba(color, opacity),
            pickable=False,
        )
        for is_current, least, opacity in ((False, 2, 0.1), (True, 12, 0.22))
    ]


def _spot_layers(board: Board, first: int) -> list[pdk.Layer]:
    colors = palette()
    spots = [
        {
            "n": first + n,
            "at": [spot["longitude"], spot["latitude"]],
            "t": map_text(f"{spot_name(spot)}, no report yet. {spot_words(spot, board)}"),
            "text": "?",
        }
        for n, spot in board.unreported.iterrows()
    ]
    discs = pdk.Layer(
        "ScatterplotLayer",
        spots,
        id=f"spots-{st.session_state.get('map_picks', 0)}",
        get_position="at",
        get_radius=_SPOT_PIXELS,
        radius_units="'pixels'",
        get_fill_color=rgba(colors.contrast),
        pickable=True,
    )
    return [discs, label_layer("spot-marks", spots, colors.background, get_size=15, font_weight=700)]


def _unit_layers(board: Board, room: Labels) -> list[pdk.Layer]:
    """A square for each place's free units and one for its others, and their names where there is room."""
    colors, places = palette(), defaultdict(list)
    for unit in records(board.units, np.flatnonzero(board.units["latitude"].notna()).tolist()):
        places[unit["is_free"], round(unit["longitude"], 3), round(unit["latitude"], 3)].append(unit)
    squares: dict[bool, list[Drawn]] = {False: [], True: []}
    tags: dict[bool, list[Drawn]] = {False: [], True: []}
    for number, ((is_free, *at), units) in enumerate(sorted(places.items(), key=lambda place: place[0][0])):
        tip = "\n".join(f"{unit['unit']}: {unit_words(unit, board)}" for unit in units[:8])
        tip += "\nThe place is an estimate" * any(unit["is_moving"] for unit in units)
        squares[is_free].append(square := {"at": at, "text": "■", "t": map_text(tip)})
        names = " ".join(unit["unit"][:10] for unit in units) if len(units) <= 3 else f"{len(units)} units"
        is_named = (len(places) if is_free else number) <= _MOST_TAGS  # of a large fleet, only the busy
        if is_named and (offset := room.place(at, names, _TAG_SIZE, 4, BELOW)):
            tags[is_free].append(square | {"text": map_text(names), "by": offset})
    picks, layers = st.session_state.get("map_picks", 0), []
    for is_free in (False, True) if places else ():
        color = colors.accent if is_free else colors.ink
        letters, fill = (color, colors.background) if is_free else (colors.background, color)
        layers += [
            label_layer(f"places-{is_free}-{picks}", squares[is_free], color, get_size=9, pickable=True),
            label_layer(
                f"units-{is_free}-{picks}",
                tags[is_free],
                letters,
                get_size=_TAG_SIZE,
                font_weight=700,
                get_pixel_offset="by",
                background=True,
                background_padding=[2, 1],
                get_background_color=rgba(fill),
                get_border_color=rgba(letters),
                get_border_width=1,
                pickable=True,
            ),
        ]
    return layers


def _names(fires: pd.DataFrame, room: Labels, gap: float) -> list[Drawn]:
    """Each fire's rank and name, or where they do not fit its rank alone."""
    labels = []
    for fire in fires[["fire_id", "name", "is_exercise", "rank", "longitude", "latitude"]].to_dict("records"):
        at, rank = [fire["longitude"], fire["latitude"]], "" if pd.isna(fire["rank"]) else str(fire["rank"])
        for words in filter(None, [f"{rank} {short_name(fire)[:20]}".strip(), rank]):
            if offset := room.place(at, words, _NAME_SIZE, gap, ABOVE):
                labels.append({"at": at, "text": map_text(words), "by": offset})
                break
    return labels


def _leading_layers(names: list[Drawn], selected: pd.DataFrame) -> list[pdk.Layer]:
    colors = palette()
    ring = pdk.Layer(
        "ScatterplotLayer",
        selected[["longitude", "latitude"]].to_numpy().tolist(),
        id="selected",
        get_position="-",
        get_radius=_RING_PIXELS,
        radius_units="'pixels'",
        filled=False,
        stroked=True,
        get_line_color=rgba(colors.ink),
        get_line_width=2.5,
        line_width_units="'pixels'",
        pickable=False,
    )
    look = {"get_size": _NAME_SIZE, "get_pixel_offset": "by", "font_weight": 700, "background": True}
    return [ring, label_layer("names", names, colors.ink, **look)]


def _legend(board: Board) -> str:
    colors = palette()
    scale = "".join(f'<i style="background:{color}"></i>' for color in colors.risk)
    heat = (
        f'<span><i style="background:{colors.contrast}66;border:0"></i> satellite heat</span>'
        f'<span><b style="color:{colors.contrast}">?</b> heat with no report yet</span>'
    ) * (board.heat.record is not None)
    units = (
        f'<span><b style="color:{colors.accent};border:1px solid">&nbsp;E&nbsp;</b> free</span>'
        f'<span><b style="color:{colors.background};background:{colors.ink}">&nbsp;E&nbsp;</b> busy</span>'
    ) * (not board.units.empty)
    return (
        f'<div class="legend"><span>1% {scale} 30%</span>'
        f'<span><i style="background:{colors.contrast}"></i> large</span><span><i></i> no size</span>'
        f"<span>· other</span><span>↑ wind</span>{heat}{units}{tile_credit()}</div>"
    )
