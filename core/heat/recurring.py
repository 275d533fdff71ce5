"""Heat that is no wildfire: glint on solar farms, smelters, and false alarms at dusk.

It is known by coming back at one place and hour, week after week. Heat there at another hour, or well
above the usual power, still counts.

The shipped list is from one summer. Glint that it lacks is passed over from its second day, as ground that
was hot before the fire.
"""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..settings import SHIPPED_MODELS
from .satellites import is_western

SHIPPED_RECURRING = SHIPPED_MODELS / "goes" / "recurring.csv"
_KEYS = ["is_west", "row", "column", "hour"]
_CELL_DEGREES = 0.06
_FEWEST_DAYS, _FEWEST_WEEKS = 5, 4  # a wildfire leaves one cell sooner
_HEADROOM = 2


def is_recurring(pixels: pd.DataFrame) -> NDArray[np.bool_]:
    """For pixels at their apparent places, with `mw`."""
    most_mw = _keys(pixels).merge(shipped_recurring(), "left", _KEYS)["most_mw"]
    return pixels["mw"].to_numpy() <= most_mw.to_numpy()


def fit_recurring(pixels: pd.DataFrame) -> pd.DataFrame:
    """Each satellite's cells and hours (UTC) of recurring heat, with the most that it is taken to give."""
    day = (pixels["time"] - pd.Timestamp(0, tz="UTC")).dt.days.to_numpy()
    seen = _keys(pixels).assign(day=day, mw=pixels["frp_mw"].to_numpy())
    spread = pd.concat(seen.assign(hour=(seen["hour"] + step) % 24) for step in (-1, 0, 1))
    days = spread.groupby([*_KEYS, "day"], as_index=False)["mw"].max()
    cells = days.assign(week=days["day"] // 7).groupby(_KEYS)
    is_habit = (cells.size() >= _FEWEST_DAYS) & (cells["week"].nunique() >= _FEWEST_WEEKS)
    return (_HEADROOM * cells["mw"].quantile(0.9)[is_habit]).round().astype(int).reset_index(name="most_mw")


@cache
def shipped_recurring() -> pd.DataFrame:
    return pd.read_csv(SHIPPED_RECURRING)


def _keys(pixels: pd.DataFrame) -> pd.DataFrame:
    row, column = np.rint(pixels[["latitude", "longitude"]].to_numpy() / _CELL_DEGREES).astype(int).T
    values = (is_western(pixels["satellite"]), row, column, pixels["time"].dt.hour.to_numpy(int))
    return pd.DataFrame(dict(zip(_KEYS, values, strict=True)))
