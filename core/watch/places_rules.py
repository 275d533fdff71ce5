"""Which fires are worth waking someone for. docs/methods-threat.md says how the limits were chosen."""

from enum import IntEnum

import numpy as np
import pandas as pd

from ..heat.unreported import SpotLimit
from ..ignitions.calls import is_numbered_call
from ..sources.predictions import LARGE_ACRES
from ..zones.hot_ground import Activity
from ..zones.states import MINOR_ACRES, MINOR_CHANCE
from ..zones.threat import DEFAULT_RADIUS_KM

SPOT_LIMIT = SpotLimit(scans=2, peak_mw=30)  # below the board's: near a few places, false alarms are few
SIZE_STEPS_ACRES = (LARGE_ACRES, 1_000, 10_000, 100_000)
ACTIVE_FOR = pd.Timedelta(hours=72)  # since a fire was found, grew or was hot
MOVING_FOR = pd.Timedelta(hours=12)
DECIDE_WITHIN = pd.Timedelta(hours=1)
LIKELY = 0.5
FIERCE_MW = 1_000
MOSTLY_CONTAINED = 75  # percent


class Stage(IntEnum):
    NONE = 0  # listed, and no reason to wake anyone
    NEAR = 1  # it matters, and is within the trigger distance
    THREAT = 2  # it is serious and moving, and likely to come within the threat's radius, or there already
    DECIDE = 3  # and the place's decide-by time is near


def matters(fires: pd.DataFrame) -> pd.Series:
    """Wherever it is. `fires` has the columns of `FIRE_COLUMNS`."""
    is_hot = fires["heat_recent_mw"] > 0
    is_notable = (fires["escalation"] >= MINOR_CHANCE) | (fires["acres"] >= MINOR_ACRES) | is_hot
    return _is_loose(fires) | (is_notable & _has_stirred(fires, ACTIVE_FOR))


def is_serious(fires: pd.DataFrame) -> pd.Series:
    """Large, or hot now and likely to be, and moving. Any call in a town is "due" by the wind alone."""
    is_running = (fires["escalation"] >= LIKELY) & (fires["activity"] == Activity.RUNNING)
    is_moving = ((fires["acres"] >= LARGE_ACRES) | is_running) & _has_stirred(fires, MOVING_FOR)
    may_move = _is_loose(fires) & (fires["activity"] == Activity.UNKNOWN) & _has_stirred(fires, ACTIVE_FOR)
    return is_moving | may_move


def is_unsized(fires: pd.DataFrame) -> pd.Series:
    """New, named and near, with nothing to judge it by: so were the Eaton and Palisades fires, for hours."""
    is_blank = ~(fires["acres"] > 0) & ~(fires["heat_recent_mw"] > 0) & ~is_numbered_call(fires)
    return is_blank & (fires["km"] <= fires["trigger_km"]) & _has_stirred(fires, MOVING_FOR)


def stages(fires: pd.DataFrame) -> pd.Series:
    """For each row of `FIRE_COLUMNS`. A serious fire can threaten from beyond the trigger distance."""
    is_near, serious = fires["km"] <= fires["trigger_km"], is_serious(fires)
    is_threat = serious & ((fires["next_chance"] >= LIKELY) | (fires["km"] <= DEFAULT_RADIUS_KM))
    is_due = serious & (is_near | is_threat) & (fires["decide_by"] <= fires["as_of"] + DECIDE_WITHIN)
    conditions = [is_due, is_threat, is_near & (matters(fires) | serious)]
    return pd.Series(np.select(conditions, [Stage.DECIDE, Stage.THREAT, Stage.NEAR]), fires.index, "int64")


def levels(fires: pd.DataFrame) -> pd.Series:
    """Ten for each `stage`, and one for each tenfold in size: so a sharp rise is news, with no memory."""
    return (10 * fires["stage"] + size_steps(fires)).where(fires["stage"] > Stage.NONE, 0)


def size_steps(fires: pd.DataFrame) -> pd.Series:
    return pd.Series(np.searchsorted(SIZE_STEPS_ACRES, fires["acres"].fillna(0), side="right"), fires.index)


def spot_levels(spots: pd.DataFrame) -> pd.Series:
    """Those of a small fire, so that its report is no news. Fierce heat close by is a threat without one."""
    is_threat = (spots["km"] <= DEFAULT_RADIUS_KM) & (spots["heat_peak_mw"] >= FIERCE_MW)
    return pd.Series(10 * np.where(is_threat, Stage.THREAT, Stage.NEAR), spots.index)


def _is_loose(fires: pd.DataFrame) -> pd.Series:
    """It needs no sign of life: a watch that has just started has seen no growth, and smoke may hide heat."""
    return (fires["acres"] >= LARGE_ACRES) & ~(fires["percent_contained"] >= MOSTLY_CONTAINED)


def _has_stirred(fires: pd.DataFrame, within: pd.Timedelta) -> pd.Series:
    """Of a fire with no time at all, nothing says that it is over."""
    return ~(fires["stirred_at"] < fires["as_of"] - within)
