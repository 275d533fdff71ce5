"""What an emergency manager sees: each zone's chance from all fires together, at common clock times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..sources.official import OFFICIAL_EXPORTS
from ..sources.zones import zone_labels
from .chances import ThreatModels
from .closing import closing_fast, closing_inside, may_be_within
from .geometry import Floats, nearest_points, to_plane
from .model import HORIZONS
from .overlaps import status_on_part
from .people import people_expected, possible_districts
from .threat import (
    CHANCE_COLUMNS,
    REACH_KM,
    Survey,
    has_expired,
    without_expired,
    zones_in_reach,
)

WORTH_NAMING = 0.01
ORDER_IS_OLD_AFTER = pd.Timedelta(days=14)
HOUR = pd.Timedelta(hours=1)


@dataclass(frozen=True)
class ThreatForecast:
    """The view round one fire, or round all active ones, at one moment and radius.

    `zones` is sorted by urgency. Its `status` is `within`, `outside`, or `inactive` if the chosen fire is.
    Its `fire_id`, `fire_name`, `basis`, `perimeter_time`, `gap_km`, `closing_kmh` and `closing_fast` are
    those of the fire that threatens the zone most. Horizons count from `start`, the `time` of the chosen
    fire or else the newest. `is_ordered` marks an order that is neither old nor disputed.
    `official_part` is a status that lies on some of a zone that has none of its own.
    """

    ground: Survey
    focus: str | None
    as_of: pd.Timestamp
    start: pd.Timestamp
    radius_km: float
    zones: pd.DataFrame
    models: ThreatModels
    others: pd.DataFrame  # like `zones`: those in its reach that belong in another fire's forecast

    @property
    def fires(self) -> pd.DataFrame:
        """The `fire_states` of the chosen fire and of those round it, or of all."""
        return self.ground.fires

    @property
    def counted(self) -> pd.DataFrame:
        """Those of `fires` that enter the chances."""
        return _counted(self.fires, self.focus)

    @property
    def mapped(self) -> pd.DataFrame:
        return self.fires[self.fires["perimeters"] > 0]

    @property
    def unmapped(self) -> pd.DataFrame:
        return self.fires[self.fires["perimeters"] == 0]

    @property
    def fire(self) -> pd.Series | None:
        """The chosen fire's row of `fires`."""
        return self.fires.loc[self.focus] if self.focus in self.fires.index else None

    @property
    def within_focus(self) -> pd.Series:
        """The labels of the zones within the radius of the chosen fire, though another may be nearer."""
        pairs = self.ground.pairs
        return pairs["zone"][(pairs["fire_id"] == self.focus) & (pairs["gap_km"] <= self.radius_km)]

    @property
    def is_unmapped(self) -> bool:
        return self.focus in self.unmapped.index

    @property
    def is_exercise(self) -> bool:
        return bool(self.fires["is_exercise"].any())

    @property
    def has_estimate(self) -> bool:
        return bool(self.zones[CHANCE_COLUMNS[0]].notna().any())

    @cached_property
    def seen_in_training(self) -> list[str]:
        """The chosen fire's name if a model was trained on it; with none chosen, each such active fire."""
        fires = self.counted if self.focus is None else self.counted.filter(items=[self.focus], axis=0)
        return list(fires["name"][self.models.have_seen(fires, self.ground.perimeters)])

    @cached_property
    def totals(self) -> pd.DataFrame:
        """For each horizon: `time`, `is_expired`, and the `zones` and `people` expected to be threatened.

        Those include the zones already within the radius; `more_zones` and `more_people` do not. `unknown`
        counts the zones with a chance of 1% or more that have no population figure, and `known` those that
        have; `people` is missing if none has. `districts` counts the towns taken as part of a larger one.
        """
        chances = self.zones[CHANCE_COLUMNS].set_axis(HORIZONS, axis=1)
        times = pd.Series([self.start + horizon * HOUR for horizon in HORIZONS], index=HORIZONS)
        is_outside = self.zones["status"] == "outside"
        is_known, is_named = self.zones["population"].notna(), chances >= WORTH_NAMING
        people = people_expected(self.zones, chances)
        already = people_expected(self.zones, chances.where(~is_outside, 0, axis=0))
        town, city = possible_districts(self.zones)
        is_district = pd.DataFrame(is_named.to_numpy()[town] & is_named.to_numpy()[city], columns=HORIZONS)
        has_figure = is_named[is_known].any() | ~is_named.any()
        return pd.DataFrame(
            {
                "time": times,
                "is_expired": [has_expired(self.start, horizon, self.as_of) for horizon in HORIZONS],
                "zones": chances.sum(min_count=1),
                "more_zones": chances[is_outside].sum(),
                "people": people.sum(min_count=1).where(has_figure),
                "more_people": (people.sum() - already.sum()).clip(lower=0),
                "unknown": is_named[~is_known].sum(),
                "known": is_named[is_known].sum(),
                "districts": is_district.groupby(town).any().sum(),
            }
        )

    def curve(self, zone: int, hours: ArrayLike) -> Floats:
        """One zone's chance at some hours after `start`. `zone` is a label of `zones`."""
        pairs = _counted_pairs(self.ground, self.focus)
        pairs = pairs[pairs["zone"] == zone]
        return _combine(
            _each_fire(pairs, self.models, self.start, self.radius_km, hours), pairs["zone"]
        ).to_numpy()[0]

    def export(self) -> pd.DataFrame:
        """`zones` as it is downloaded, with the clock time of each horizon."""
        columns = ["zone_id", "name", "town", "status", "official", "fire_id", "fire_name", "gap_km"]
        columns += [*CHANCE_COLUMNS, "closing_kmh", "fires", "perimeter_time", "population", "is_estimate"]
        names = {"name": "zone_name", "is_estimate": "population_is_estimate", **OFFICIAL_EXPORTS}
        times = {f"time_{horizon}h": time for horizon, time in self.totals["time"].items()}
        about = {"radius_km": self.radius_km, "as_of": self.as_of, "is_exercise": self.is_exercise}
        details = self.zones[[name for name in OFFICIAL_EXPORTS if name not in columns]]
        table = self.zones[columns].assign(**times, **about).join(details).rename(columns=names)
        return without_expired(table, self.start, self.as_of).join(
            self.zones[["basis", "closing_fast", "may_be_within", "official_part"]]
        )


def make_forecast(
    ground: Survey, models: ThreatModels, focus: str | None, as_of: pd.Timestamp, radius_km: float
) -> ThreatForecast:
    """The zones in reach of `focus`, or of any active fire, with the chances from every fire that counts.

    A fire that is inactive gives no estimate, so its zones are listed by distance alone.
    """
    counted = _counted(ground.fires, focus)
    if focus is None or focus in counted.index:
        times = counted["time"] if focus is None else counted["time"][[focus]]
        start = times.max() if len(times) else as_of
        listed = _estimates(_counted_pairs(ground, focus), models, start, radius_km, focus)
    else:
        start = as_of
        listed = _distances(ground.fires.loc[focus], ground.zones).assign(status="inactive", is_own=True)
    zones = ground.zones.join(listed, how="inner")
    zones["official_part"] = status_on_part(zones, ground.zones)
    zones["label"] = zone_labels(zones)
    is_doubtful = zones[["official_disagreement", "official_unknown"]].notna().any(axis=1) | (
        zones["official_since"] < as_of - ORDER_IS_OLD_AFTER
    )
    zones["is_ordered"] = (zones["official"] == "order") & ~is_doubtful
    zones = zones.sort_values(["prob_24h", "gap_km", "zone_id"], ascending=[False, True, True])
    is_own = zones.pop("is_own").astype(bool)
    return ThreatForecast(ground, focus, as_of, start, radius_km, zones[is_own], models, zones[~is_own])


def _counted(fires: pd.DataFrame, focus: str | None) -> pd.DataFrame:
    """Nearly every city block has some small call within the radius, so those count only when chosen."""
    return fires[fires["inactive"].isna() & (~fires["is_minor"] | (fires.index == focus))]


def _counted_pairs(ground: Survey, focus: str | None) -> pd.DataFrame:
    fires = _counted(ground.fires, focus)[["name", "basis", "time", "mapped_at"]]
    names = {"name": "fire_name", "mapped_at": "perimeter_time"}
    return ground.pairs.join(fires.rename(columns=names), on="fire_id", how="inner")


def _each_fire(
    pairs: pd.DataFrame, models: ThreatModels, start: pd.Timestamp, radius_km: float, hours: ArrayLike
) -> Floats:
    head_start = ((start - pairs["time"]) / HOUR).to_numpy()
    return models.curves(pairs, radius_km, head_start[:, None] + np.asarray(hours, float))


def _combine(chances: Floats, zone: pd.Series) -> pd.DataFrame:
    """The chance that at least one fire comes, taking the fires to be independent."""
    return 1 - pd.DataFrame(1 - chances).groupby(zone.to_numpy()).prod()


def _estimates(
    pairs: pd.DataFrame, models: ThreatModels, start: pd.Timestamp, radius_km: float, focus: str | None
) -> pd.DataFrame:
    """By zone: its combined chances, and the facts of the fire that threatens it most.

    A zone that another fire threatens, and `focus` hardly at all, is not `is_own`.
    """
    chances = _each_fire(pairs, models, start, radius_km, HORIZONS)
    worst = pairs.assign(chance=chances[:, 1]).sort_values(["chance", "gap_km"], ascending=[False, True])
    worst = worst.drop_duplicates("zone").set_index("zone")
    is_threat = pd.Series(chances[:, -1] >= WORTH_NAMING, index=pairs.index)
    own = pairs["zone"][(pairs["fire_id"] == focus) & is_threat]
    if focus is not None:
        worst = worst[worst.index.isin(pairs["zone"][pairs["fire_id"] == focus])]
    return worst[["fire_id", "fire_name", "basis", "perimeter_time", "gap_km"]].assign(
        is_own=(worst["fire_id"] == focus) | worst.index.isin(own) | (focus is None),
        closing_fast=closing_fast(worst, radius_km),
        closing_inside=closing_inside(worst, radius_km),
        may_be_within=may_be_within(worst, radius_km),
        status=np.where(worst["gap_km"] <= radius_km, "within", "outside"),
        closing_kmh=worst["closing_kmh"].mask(worst["gap_km"] == 0),
        fires=is_threat.groupby(pairs["zone"]).sum().clip(lower=1).loc[worst.index],
        **_combine(chances, pairs["zone"]).loc[worst.index].set_axis(CHANCE_COLUMNS, axis=1),
    )


def _distances(fire: pd.Series, zones: pd.DataFrame) -> pd.DataFrame:
    near = zones_in_reach(np.array([fire["geometry"]]), zones)[1]
    gap_km = nearest_points(to_plane(fire["geometry"]), to_plane(zones["geometry"].to_numpy()[near]))[0]
    listed = pd.DataFrame({"gap_km": gap_km}, index=near).assign(
        fire_id=fire.name,
        fire_name=fire["name"],
        basis=fire["basis"],
        perimeter_time=fire["mapped_at"],
        fires=1,
        closing_fast=False,
        may_be_within=False,
    )
    return listed[gap_km <= REACH_KM].assign(**dict.fromkeys([*CHANCE_COLUMNS, "closing_kmh"], np.nan))
