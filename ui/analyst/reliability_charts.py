"""Charts of the tables in `core.decisions.analysis.reliability`."""

from itertools import cycle, islice

import numpy as np
import pandas as pd
import pydeck as pdk

from core.decisions.analysis.reliability import Verdict

from ..maps.basemap import bounds_around, chart_deck, view_of
from ..shell.chart import Spec, layered, rows_of
from ..shell.palette import palette, rgba
from .number_words import amount, portion

LEAST_SHOWN = 1e-4
_LOG_TICKS = (0.0001, 0.001, 0.01, 0.03, 0.1, 0.3, 1)
_SYMBOLS = ("circle", "square", "diamond", "cross", "triangle-up")
_AXIS_PIXELS = {"minExtent": 48, "maxExtent": 48}  # so that a histogram lines up under its curves


def reliability_chart(curves: pd.DataFrame, by: str, log: bool, height: int) -> Spec:
    """Each curve against the diagonal."""
    least = LEAST_SHOWN if log else 0
    notes = [
        f"Given {portion(row.forecast)}: {row.escalations:,.0f} of {row.fires:,.0f} escalated, "
        f"{portion(row.observed)} ({portion(row.low)} to {portion(row.high)})"
        for row in curves.itertuples()
    ]
    points = curves[["forecast", "observed", "low", "high"]].clip(lower=least)
    points = points.assign(name=curves[by].astype(str), note=notes, is_below=curves["observed"] < least)
    words = {"type": "text", "color": palette().muted, "fontSize": 12}
    corners = [
        words | {"text": "Risk understated", "x": 8, "y": 12, "align": "left"},
        words
        | {"text": "Risk overstated", "x": "width", "y": "height", "dx": -8, "dy": -22, "align": "right"},
    ]
    chart = against_diagonal(points, (least, 1), _scale(log), _axis(log), "Share that escalated", height)
    chart["layer"] += [{"data": {"values": [{}]}, "mark": corner} for corner in corners]
    return chart


def score_histogram(histogram: pd.DataFrame, log: bool) -> Spec:
    """How many fires were given each chance, on the scale of `reliability_chart`."""
    bins = histogram[["low", "high"]].clip(lower=LEAST_SHOWN if log else 0)
    bins = bins.assign(fires=histogram["fires"], note=histogram["fires"].map("{:,.0f} fires".format))
    counts = {"title": "Fires", "tickCount": 2, "format": "~s", **_AXIS_PIXELS}
    encoding = {
        "x": {
            "field": "low",
            "type": "quantitative",
            "scale": _scale(log),
            "axis": _axis(log),
            "title": None,
        },
        "x2": {"field": "high"},
        "y": {"field": "fires", "type": "quantitative", "axis": counts},
        "y2": {"datum": 0},
        "tooltip": {"field": "note"},
    }
    bars = {"type": "rect", "color": palette().muted, "opacity": 0.55}
    return layered([{"data": rows_of(bins), "mark": bars, "encoding": encoding}], 110)


def against_diagonal(
    points: pd.DataFrame, ends: tuple[float, float], scale: Spec, axis: Spec, outcome: str, height: int
) -> Spec:
    """Curves with their intervals, beside the line on which chances come true as often as they say.

    `points` has each curve's `name`, and `forecast`, `observed`, `low`, `high` and a `note` for the pointer.
    A log axis has no zero, so a point that `is_below` it points down from its foot.
    """
    colours, names = palette(), points["name"].unique().tolist()
    inks = cycle((colours.accent, colours.contrast, colours.muted, colours.ink))
    legend = {"title": None, "orient": "top", "labelLimit": 0} if len(names) > 1 else None
    colour, symbol = (
        {"field": "name", "type": "nominal", "legend": legend, "scale": {"domain": names, "range": styles}}
        for styles in (list(islice(inks, len(names))), list(islice(cycle(_SYMBOLS), len(names))))
    )
    along = {"type": "quantitative", "scale": scale}
    x = along | {"field": "forecast", "axis": axis, "title": "Chance given"}
    y = along | {"field": "observed", "axis": axis | _AXIS_PIXELS, "title": outcome}
    curve = {"x": x, "y": y, "color": colour}
    dots = {"type": "point", "size": 70, "opacity": 1}
    noted = curve | {"tooltip": {"field": "note"}}
    is_below = points["is_below"] if "is_below" in points else pd.Series(False, points.index)
    layers: list[Spec] = [
        {
            "data": {"values": [{"forecast": end, "observed": end} for end in ends]},
            "mark": {"type": "line", "color": colours.muted, "strokeDash": [5, 5], "strokeWidth": 1},
            "encoding": {"x": x, "y": y},
        },
        {
            "data": rows_of(points),
            "mark": {"type": "rule", "strokeWidth": 1.2, "clip": True},
            "encoding": curve | {"y": y | {"field": "low"}, "y2": {"field": "high"}},
        },
        {
            "data": rows_of(points),
            "mark": {"type": "line", "strokeWidth": 2, "clip": True},
            "encoding": curve,
        },
        {
            "data": rows_of(points[~is_below]),
            "mark": dots | {"filled": True},
            "encoding": noted | {"shape": symbol},
        },
        {"data": rows_of(points[is_below]), "mark": dots | {"shape": "triangle-down"}, "encoding": noted},
    ]
    return layered(layers, height)


def verdict_colours() -> dict[str, tuple[str, float]]:
    """Each verdict's colour and opacity on the map."""
    colours = palette()
    return {
        Verdict.LOW: (colours.contrast, 0.8),
        Verdict.HIGH: (colours.accent, 0.8),
        Verdict.RIGHT: (colours.muted, 0.45),
        Verdict.UNSURE: (colours.muted, 0.2),
        Verdict.NOT_ENOUGH: (colours.muted, 0.06),
    }


def verdict_map(cells: pd.DataFrame, width: int, height: int) -> pdk.Deck:
    colours, shapes = verdict_colours(), []
    for cell in cells.itertuples():
        west, south, east, north = cell.west, cell.south, cell.west + cell.degrees, cell.south + cell.degrees
        counts = (
            f"{cell.escalations:,.0f} of {cell.fires:,.0f} fires escalated; {amount(cell.expected)} expected"
        )
        shapes.append(
            {
                "outline": [[west, south], [east, south], [east, north], [west, north]],
                "colour": rgba(*colours[cell.verdict]),
                "text": f"{cell.verdict.capitalize()}: {counts}",
            }
        )
    layer = pdk.Layer(
        "PolygonLayer",
        shapes,
        id="cells",
        get_polygon="outline",
        get_fill_color="colour",
        stroked=False,
        pickable=True,
    )
    corners = np.concatenate([shape["outline"] for shape in shapes])
    bounds = bounds_around(corners[:, 1], corners[:, 0])
    return chart_deck([layer], bounds, view_of(bounds, width, height), "{text}")


def _scale(log: bool) -> Spec:
    domain = [0.8 * LEAST_SHOWN, 1.12] if log else [-0.01, 1.01]
    return {"type": "log" if log else "linear", "domain": domain, "nice": False}


def _axis(log: bool) -> Spec:
    ticks = _LOG_TICKS if log else (0, 0.2, 0.4, 0.6, 0.8, 1)
    return {"values": list(ticks), "labelExpr": "format(datum.value, '.2~%')", "grid": True}
