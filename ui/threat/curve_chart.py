"""The chart of one zone's chance, hour by hour."""

import json

import numpy as np
import pandas as pd

from core.zones.forecast import HOUR
from core.zones.model import HORIZONS

from ..shell.chart import Spec, layered, rows_of
from ..shell.palette import palette
from .words import Words, outcome

_HOURS_SHOWN = 79  # room for the last label


def curve_chart(words: Words, zone: pd.Series) -> Spec:
    forecast, colours = words.forecast, palette()
    hours = np.arange(HORIZONS[-1] + 1)
    chance = forecast.curve(zone.name, hours)
    notes = [f"{chance[hour]:.1%} by {words.clock(forecast.start + hour * HOUR)}" for hour in hours]
    curve = pd.DataFrame({"hour": hours, "chance": chance, "note": notes})
    labels = [outcome("outside", chance[hour], words.is_expired(hour)) for hour in HORIZONS]
    line, marked = rows_of(curve), rows_of(curve.loc[list(HORIZONS)].assign(label=labels))
    ticks = dict(
        zip(HORIZONS, (words.clock(time).split(" ") for time in forecast.totals["time"]), strict=True)
    )
    clock = {
        "values": list(HORIZONS),
        "labelExpr": f"{json.dumps(ticks)}[datum.value]",
        "labelOverlap": False,
    }
    top = max(chance[-1], 0.05) * 1.3
    x = {"field": "hour", "type": "quantitative", "scale": {"domain": [0, _HOURS_SHOWN], "nice": False}}
    y = {"field": "chance", "type": "quantitative", "scale": {"domain": [0, top], "nice": False}}
    layers: list[Spec] = [
        {"data": line, "mark": {"type": "area", "color": colours.accent, "opacity": 0.15}},
        {"data": line, "mark": {"type": "line", "color": colours.accent, "strokeWidth": 2.5}},
        {"data": marked, "mark": {"type": "circle", "color": colours.accent, "opacity": 1, "size": 45}},
        {
            "data": marked,
            "mark": {"type": "text", "color": colours.ink, "dy": -12, "fontSize": 12},
            "encoding": {"text": {"field": "label"}},
        },
        {
            "data": line,
            "mark": {"type": "circle", "opacity": 0, "size": 900, "aria": False},
            "encoding": {"tooltip": {"field": "note"}},
        },
    ]
    encoding = {"x": x | {"axis": clock | {"title": None, "grid": False}}, "y": y | {"axis": None}}
    return layered(layers, 150, encoding=encoding, padding=0, description="The zone's chance, hour by hour")
