"""When a fire's size was last given."""

import pandas as pd

from ..sources.schema import TIME
from .book import Fire
from .state import ShiftState


def sized_at(fire: Fire, state: ShiftState) -> pd.Timestamp | None:
    """By the radio, or by a rise in the list. Feeds date no size, so one that never changed has none."""
    times = [fire["grown_at"]] if pd.notna(fire["grown_at"]) else []
    if (size := state.sizes.get(fire["fire_id"])) and size.change["acres"] == fire["acres"]:
        times.append(size.at)
    if (call := state.calls.get(fire["fire_id"])) and call.inputs.get("acres") == fire["acres"]:
        times.append(call.at)
    return max(times, default=None)


def corrected_at(fires: pd.DataFrame, state: ShiftState) -> pd.Series:
    """When a desk gave each fire its size, if that still stands."""
    times = pd.Series(pd.NaT, fires.index, TIME)
    for row, fire_id in fires["fire_id"][fires["fire_id"].isin(state.sizes.keys())].items():
        if (size := state.sizes[fire_id]).change["acres"] == fires.at[row, "acres"]:
            times[row] = size.at
    return times
