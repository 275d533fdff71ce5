"""Bars that set the chance given beside what happened, for a few kinds of fire."""

import numpy as np
import pandas as pd

from ..shell.chart import Spec, layered, rows_of
from ..shell.palette import palette
from .number_words import portion

_BAR_PIXELS, _NAME_PIXELS, _EDGE_PIXELS = 12, 26, 90


def paired_bars(shares: pd.DataFrame, colors: dict[str, str], title: str) -> Spec:
    """`shares` has a row for each `group` and each `series` of `colors`: its `share`, `low` and `high`.

    A group's name stands over its bars, where a phone has room for it.
    """
    groups, ink = shares["group"].unique().tolist(), palette().ink
    step = _NAME_PIXELS + _BAR_PIXELS * len(colors)
    tops = shares["group"].map(groups.index) * step + _NAME_PIXELS
    tops += shares["series"].map(list(colors).index) * _BAR_PIXELS
    bars = shares.assign(
        top=tops,
        middle=tops + _BAR_PIXELS / 2 - 1,
        bottom=tops + _BAR_PIXELS - 2,
        words=shares["share"].map(portion),
    )
    names = pd.DataFrame({"group": groups}).assign(at=lambda rows: rows.index * step + _NAME_PIXELS - 9)
    height = step * len(groups) + _BAR_PIXELS / 2
    down = {"type": "quantitative", "scale": {"domain": [height, 0], "nice": False}, "axis": None}
    across = {
        "type": "quantitative",
        "scale": {"domain": [0, float(np.nanmax(bars[["share", "high"]])) * 1.05], "nice": False},
        "axis": {"format": ".0%", "title": title, "tickCount": 5},
    }
    fill = {
        "field": "series",
        "scale": {"domain": list(colors), "range": list(colors.values())},
        "legend": {"title": None, "orient": "top"},
    }
    words = {"type": "text", "align": "left", "color": ink}
    middle = down | {"field": "middle"}
    layers = [
        (
            bars,
            {"type": "rect"},
            {"x": across | {"field": "share"}, "x2": {"datum": 0}, "color": fill}
            | {"y": down | {"field": "top"}, "y2": {"field": "bottom"}},
        ),
        (
            bars.dropna(subset="low"),
            {"type": "rule", "color": ink},
            {"x": across | {"field": "low"}, "x2": {"field": "high"}, "y": middle},
        ),
        (
            bars,
            words | {"x": -4, "align": "right", "fontSize": 11},
            {"y": middle, "text": {"field": "words"}},
        ),
        (
            names,
            words | {"x": 0, "fontSize": 13},
            {"y": down | {"field": "at"}, "text": {"field": "group"}},
        ),
    ]
    return layered(
        [{"data": rows_of(rows), "mark": mark, "encoding": encoding} for rows, mark, encoding in layers],
        round(height) + _EDGE_PIXELS,
    )
