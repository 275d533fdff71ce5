"""The weather that is known at one moment, and what it means for each fire."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from ..places.counties import locate
from ..sources.feeds.nws import WARNING, WATCH, Alert
from ..sources.feeds.open_meteo import PLACE
from .columns import PLACE_DECIMALS, add_weather, no_hours, weather_places
from .day import forecast_day, with_day
from .indices import fosberg_index, hot_dry_windy

AHEAD = pd.Timedelta(hours=12)
CRITICAL_FOSBERG = 50  # from where the Storm Prediction Center counts the index as significant
_EDGE_DEGREES = 0.01  # outlines and reported positions are both rough, so a fire on the edge is inside


@dataclass(frozen=True, eq=False)
class Weather:
    now: pd.Timestamp
    source: str = ""
    hours: pd.DataFrame = field(default_factory=no_hours)
    alerts: tuple[Alert, ...] = ()
    knows_alerts: bool = False  # whether the lack of an alert means that there is none
    fetched_at: pd.Timestamp | None = None  # of the oldest forecast
    notices: tuple[str, ...] = ()

    @property
    def is_from_open_meteo(self) -> bool:
        return self.fetched_at is not None

    def add_to(self, fires: pd.DataFrame) -> pd.DataFrame:
        """The fires with their weather now and for the day, both indices, and flags that look 12 hours ahead.

        `red_flag` is missing where it is unknown. `is_critical_weather` is a red flag warning or a Fosberg
        index of 50 or more, so False does not mean calm; `weather_note` says which, in a few words.
        """
        fires = _with_indices(add_weather(fires, self.hours, self.now))
        fires = with_day(fires, forecast_day(fires, self.hours, self.now))
        peaks = self._coming_hours.groupby(PLACE, as_index=False)["fosberg"].max()
        ahead = weather_places(fires).merge(peaks, on=PLACE, how="left")["fosberg"].to_numpy()
        warned, watched = self.is_warned(fires), self._under(fires, WATCH, AHEAD)
        notes = {
            "Red flag warning": self._under(fires, WARNING, pd.Timedelta(0)),
            "Red flag within 12 h": warned,
            "Dry and windy": fires["fosberg"].to_numpy() >= CRITICAL_FOSBERG,
            "Dry and windy within 12 h": ahead >= CRITICAL_FOSBERG,
        }
        is_critical = np.any([*notes.values()], axis=0)
        note = np.select([*notes.values(), watched], [*notes, "Fire weather watch"], "")
        red_flag = pd.arrays.BooleanArray(warned, mask=~(warned | self._alerts_known_at(fires)))
        return fires.assign(red_flag=red_flag, is_critical_weather=is_critical, weather_note=note)

    def is_warned(self, places: pd.DataFrame) -> NDArray[np.bool_]:
        """Under a red flag warning, now or within 12 hours."""
        return self._under(places, WARNING, AHEAD)

    def hours_at(self, fire: pd.Series) -> pd.DataFrame:
        """This hour and the next 12 at one fire, with both indices; empty if unknown."""
        place = np.array([fire[name] for name in PLACE], float).round(PLACE_DECIMALS)
        return self._coming_hours.take(self._coming_rows.get(tuple(place), [])).reset_index(drop=True)

    def alerts_over(self, fire: pd.Series) -> list[Alert]:
        """The alerts over one fire that have not ended, the earliest first."""
        (point,) = _points(_position(fire))
        over = {
            (alert.begins, alert.event): alert
            for alert in self._unended()
            if shapely.dwithin(alert.outline, point, _EDGE_DEGREES)
        }
        return [over[key] for key in sorted(over)]

    @cached_property
    def _coming_hours(self) -> pd.DataFrame:
        start = self.now.floor("h")
        # A copy gathers the columns into a few blocks, which makes `hours_at` quicker.
        return _with_indices(self.hours[self.hours["hour"].between(start, start + AHEAD)]).copy()

    @cached_property
    def _coming_rows(self) -> dict[tuple[float, ...], NDArray[np.intp]]:
        """By place, since a scenario asks for each fire's in turn."""
        return self._coming_hours.groupby(PLACE).indices

    def _unended(self) -> list[Alert]:
        return [alert for alert in self.alerts if alert.ends is None or alert.ends > self.now]

    def _under(self, fires: pd.DataFrame, event: str, within: pd.Timedelta) -> NDArray[np.bool_]:
        under = np.zeros(len(fires), dtype=bool)
        due = [
            alert for alert in self._unended() if alert.event == event and alert.begins <= self.now + within
        ]
        if due:
            tree = shapely.STRtree(_points(fires))
            outlines = np.array([alert.outline for alert in due], dtype=object)
            under[tree.query(outlines, "dwithin", _EDGE_DEGREES)[1]] = True
        return under

    def _alerts_known_at(self, fires: pd.DataFrame) -> NDArray[np.bool_]:
        """Not outside the US, nor in a state with a warning whose outline is still to be had."""
        if not self.knows_alerts:
            return np.zeros(len(fires), dtype=bool)
        states = locate(fires["latitude"], fires["longitude"])["state"]
        unplaced = [alert.states for alert in self._unended() if alert.event == WARNING and not alert.outline]
        return (states.notna() & ~states.isin(frozenset().union(*unplaced))).to_numpy()


def _with_indices(table: pd.DataFrame) -> pd.DataFrame:
    inputs = (table["temperature_c"], table["humidity_percent"], table["wind_kmh"])
    return table.assign(fosberg=fosberg_index(*inputs), hot_dry_windy=hot_dry_windy(*inputs))


def _points(fires: pd.DataFrame) -> NDArray[np.object_]:
    coordinates = fires[["longitude", "latitude"]].to_numpy(float)
    points = shapely.points(coordinates)
    points[~np.isfinite(coordinates).all(axis=1)] = None
    return points


def _position(fire: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({name: [fire[name]] for name in PLACE}, dtype=float)
