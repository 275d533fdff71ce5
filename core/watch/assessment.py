"""Fires with their weather and scores at one moment, kept for every desk that asks for the same.

A decision or a change of engines only rearranges them. No score depends on the other fires, so an area's can
also be cut from those of the whole list.
"""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from cachetools import TTLCache, cached
from numpy.typing import NDArray

from ..decisions.board import assess_fires
from ..decisions.dispatch.expected_fires import RECENT_HOURS
from ..decisions.dispatch.hot import OwnHeat, own_heat
from ..heat.record import Heat
from ..ignitions.model import Model
from ..places.clock import time_zones
from ..weather.report import Weather
from .listing import Listing
from .live import Watch
from .weather import weather_for

MOST_SCORED_AHEAD = 30_000  # with more, a correction in one county would wait seconds for all the others


@dataclass(frozen=True, eq=False)
class Inputs:
    """All that a list's scores rest on. Holding the model keeps any other from taking its `id` in `key`."""

    listing: Listing
    known: pd.DataFrame  # every fire, as the desks know it
    as_of: pd.Timestamp
    model: Model
    new_hours: float
    heat: Heat | None
    watch: Watch | None  # for weather
    revisions: tuple  # of `known` and of the weather

    @property
    def key(self) -> tuple:
        return self.revisions, self.as_of, id(self.model), self.new_hours, self.heat, self.watch

    def weather_at(self, fires: pd.DataFrame, sends_for: bool = True) -> Weather:
        return weather_for(fires, self.as_of, self.listing.is_today, self.watch, sends_for)


@dataclass(frozen=True, eq=False)
class Assessment:
    fires: pd.DataFrame
    inputs: Inputs
    scored_with: Weather  # at every fire that was scored with these
    cut_from: "Assessment | None" = None

    @cached_property
    def weather(self) -> Weather:
        """At these fires. Only an area that is looked at has its own sent for, as the calls are limited."""
        return self.inputs.weather_at(self.fires) if self.cut_from else self.scored_with

    @cached_property
    def zones(self) -> pd.Series:
        """Each fire's time zone."""
        if self.cut_from:
            return self.cut_from.zones.loc[self.fires.index]
        return pd.Series(time_zones(self.fires["latitude"], self.fires["longitude"]), self.fires.index, "str")

    @cached_property
    def zone(self) -> str | None:
        return next(iter(self.zones[~self.zones.str.startswith(("UTC", "Etc/"))].mode()), None)

    @cached_property
    def recent_chances(self) -> list[float]:
        fires = self.fires
        is_recent = (fires["age_hours"] <= RECENT_HOURS) & fires["merged_into"].isna()
        return fires["probability"].mask(fires["status"] == "already_large", 1.0)[is_recent].tolist()

    @cached_property
    def threatened(self) -> pd.DataFrame:
        """`whom_threatened`, for each row."""
        if self.cut_from:
            return self.cut_from.threatened.loc[self.fires.index]
        from ..decisions.threatened import whom_threatened

        inputs = self.inputs
        return whom_threatened(self.fires, inputs.model, inputs.heat, inputs.listing.replayed_from)

    @property
    def knows_threats(self) -> bool:
        """Whether `threatened` would answer at once."""
        return "threatened" in vars(self.cut_from or self)

    @cached_property
    def threats_by_fire(self) -> dict[str, list]:
        """It may hold other areas' fires too."""
        if self.cut_from:
            return self.cut_from.threats_by_fire
        return dict(zip(self.fires["fire_id"].tolist(), self.threatened.to_numpy().tolist(), strict=True))

    @cached_property
    def own_heat(self) -> OwnHeat:
        """It may hold other areas' fires too."""
        if self.cut_from:
            return self.cut_from.own_heat
        return own_heat(self.fires, self.inputs.known, self.inputs.heat, self.inputs.as_of)


def assess_area(inputs: Inputs, is_inside: NDArray[np.bool_], scores_ahead: bool = False) -> Assessment:
    """Of some rows of `inputs.known`. Where it `scores_ahead`, the next area need not wait for its scores."""
    known = inputs.known
    # Simulated weather is made for the fires that it is asked for, so it cannot be cut.
    is_cut = scores_ahead and len(known) <= MOST_SCORED_AHEAD and not known["is_exercise"].any()
    return _cut(inputs, is_inside) if is_cut else _scored(inputs, is_inside, True)


def _key(inputs: Inputs, is_inside: NDArray[np.bool_], *more: object) -> tuple:
    return *inputs.key, is_inside.tobytes(), *more


@cached(TTLCache(12, 600), _key, condition=threading.Condition())
def _scored(inputs: Inputs, is_inside: NDArray[np.bool_], sends_for_weather: bool) -> Assessment:
    fires = inputs.known[is_inside]
    weather = inputs.weather_at(fires, sends_for_weather)
    assessed = assess_fires(weather.add_to(fires), inputs.model, inputs.as_of, inputs.new_hours, inputs.heat)
    # A copy gathers the columns into a few blocks, which makes each later step quicker.
    return Assessment(assessed.copy(), inputs, weather)


@cached(TTLCache(12, 600), _key, condition=threading.Condition())
def _cut(inputs: Inputs, is_inside: NDArray[np.bool_]) -> Assessment:
    whole = _scored(inputs, np.ones(len(is_inside), bool), False)
    return Assessment(whole.fires[is_inside], inputs, whole.scored_with, whole)
