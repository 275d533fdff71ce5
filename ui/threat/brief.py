"""The brief: a self-contained HTML file that prints on Letter or A4."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from core.words import listed
from core.zones.colors import OFFICIAL
from core.zones.geometry import boxes_around, to_plane
from core.zones.model import HORIZONS

from ..maps.sketch import Sketch
from ..shell import text
from ..shell.palette import LIGHT
from ..shell.paper import fill_paper
from .answer import Answer, official_words
from .map import fill_keys, zone_colour
from .words import NO_ALL_CLEAR, OFFICIAL_WORDS, Words, outcome, residents

_ROWS = 8
_NAMED = 3
_LIKELY = 0.05
_MAP_PIXELS = (700, 190)


def brief(answer: Answer) -> str:
    words, zones = answer.words, answer.zones
    forecast, first, rest = words.forecast, zones[:_ROWS], zones[_ROWS:]
    # Every zone that is due, or within the radius, is named.
    due = rest[rest["is_due"] & rest["is_pressing"] & (rest["status"] != "within")]
    within, outside = rest[rest["status"] == "within"], forecast.zones[forecast.zones["status"] != "within"]
    return fill_paper(
        __file__,
        answer=answer,
        words=words,
        forecast=forecast,
        provenance=answer.provenance,
        title="All active fires" if forecast.fire is None else forecast.fire["name"],
        block=[_horizon(words, hours, outside) for hours in HORIZONS],
        rows=[_row(answer, zone) for zone in first.itertuples()],
        due=list(due["label"]),
        more=len(rest) - len(due) - len(within),
        within=_by_status(answer, within),
        sketch=_sketch(answer),
        fills=fill_keys(words, LIGHT),
        fire_colour=LIGHT.contrast,
        official={OFFICIAL_WORDS[status]: colour for status, colour in OFFICIAL.items()},
        no_all_clear=NO_ALL_CLEAR,
    )


def _by_status(answer: Answer, zones: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """Rows under the words of their official status, which many share."""
    found: dict[str, list[dict[str, Any]]] = {}
    for row in (_row(answer, zone) for zone in zones.itertuples()):
        found.setdefault(row["official"], []).append(row)
    return found


def _horizon(words: Words, hours: int, outside: pd.DataFrame) -> dict[str, Any]:
    total, column = words.forecast.totals.loc[hours], f"prob_{hours}h"
    likely = outside[outside[column] >= _LIKELY].sort_values(column, ascending=False)
    first = [f"{zone.label} {text.percent(getattr(zone, column))}" for zone in likely[:_NAMED].itertuples()]
    named = listed(first, None, len(likely) - len(first))
    is_open = words.forecast.has_estimate and not total["is_expired"]
    return {
        "hours": hours,
        "time": "expired" if total["is_expired"] else words.stamp(total["time"]) if is_open else "",
        "expected": ", ".join(filter(None, words.expected(hours))),
        "unknown": words.left_out(hours) if is_open else "",
        "zones": (named or "No further zone reaches 5%.") if is_open else "",
    }


def _row(answer: Answer, zone: Any) -> dict[str, Any]:
    words = answer.words
    return {
        "zone": zone,
        "official": official_words(words, zone, answer.knows_statuses),
        "gap": words.gap(zone.gap_km),
        "people": residents(zone.population, zone.is_estimate),
        "chances": {
            hours: outcome(zone.status, getattr(zone, f"prob_{hours}h"), words.is_expired(hours))
            for hours in HORIZONS
        },
    }


def _sketch(answer: Answer) -> dict[str, Any] | None:
    """The chosen fire and its zones as SVG paths, north up."""
    words, hours, scenario = answer.words, answer.hours, answer.timetable.scenario
    forecast = words.forecast
    if forecast.fire is None:
        return None
    fire = forecast.fire["geometry"]
    box = to_plane(boxes_around(np.array([fire]), forecast.radius_km + 3)[0])
    sketch = Sketch(box, _MAP_PIXELS)
    shapes = []
    largest_first = np.argsort(-shapely.area(forecast.zones["geometry"].to_numpy()))
    for zone in forecast.zones.iloc[largest_first].itertuples():
        fill = zone_colour(zone.status, getattr(zone, f"prob_{hours}h"), LIGHT)
        shapes.append(
            {"path": sketch.path(zone.geometry), "fill": fill, "official": OFFICIAL.get(zone.official)}
        )
    return {
        "zones": [shape for shape in shapes if shape["path"]],
        "fire": sketch.path(fire),
        "scenario": [sketch.path(outline) for outline in scenario.outlines.values()] if scenario else [],
        "radius_pixels": sketch.length(forecast.radius_km),
    }
