"""How a fire gets its weather columns. The board and training share this, so their inputs agree."""

import pandas as pd

from ..places.sphere import is_placed
from ..sources.feeds.open_meteo import PLACE, WEATHER_COLUMNS
from ..sources.schema import TIME

KEY = [*PLACE, "hour"]
PLACE_DECIMALS = 2


def no_hours() -> pd.DataFrame:
    """An empty table of hourly weather."""
    return pd.DataFrame(columns=[*KEY, *WEATHER_COLUMNS], dtype=float).astype({"hour": TIME})


def weather_places(fires: pd.DataFrame) -> pd.DataFrame:
    """Each position to 0.01°, finer than any forecast's grid; missing where it cannot be real."""
    places = fires[PLACE].round(PLACE_DECIMALS)
    return places[is_placed(places["latitude"], places["longitude"])].reindex(fires.index)


def weather_keys(fires: pd.DataFrame, times: pd.Series | pd.Timestamp) -> pd.DataFrame:
    """The place, and the last whole hour: the next one was still to come."""
    hours = pd.Series(times, index=fires.index).astype(TIME).dt.floor("h")
    return weather_places(fires).assign(hour=hours)


def add_weather(fires: pd.DataFrame, hours: pd.DataFrame, times: pd.Series | pd.Timestamp) -> pd.DataFrame:
    """Fill in the weather columns from `hours`. A value in the fire's own record is kept."""
    found = weather_keys(fires, times).merge(hours, on=KEY, how="left").set_axis(fires.index)
    own = fires.reindex(columns=WEATHER_COLUMNS).astype(float)
    return fires.assign(**own.fillna(found[WEATHER_COLUMNS]))
