"""A forecast in an emergency manager's words. Everything here is plain text, for the page and the brief."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import Any

import pandas as pd

from core.places.clock import time_zones
from core.sources.predictions import LARGE_ACRES
from core.units import KM_PER_MILE
from core.words import listed
from core.zones.forecast import HOUR, ThreatForecast
from core.zones.model import HORIZONS
from core.zones.people import people_expected, possible_districts
from core.zones.states import Basis

from ..shell import text

NO_ALL_CLEAR = (
    "A low chance is no all-clear: the chances know nothing of wind or embers. Official orders stand."
)
OFFICIAL_WORDS = {"order": "Order", "shelter": "Shelter", "warning": "Warning", "advisory": "Advisory"}


@dataclass(frozen=True)
class Words:
    forecast: ThreatForecast
    metric: bool
    zone: str | None = None  # for a sheet that already has a clock

    @cached_property
    def time_zone(self) -> str:
        """The chosen fire's, or the one that most of the fires keep."""
        if self.zone:
            return self.zone
        fire, fires = self.forecast.fire, self.forecast.fires
        shapes = fires["geometry"] if fire is None else [fire["geometry"]]
        zones = time_zones([shape.bounds[1] for shape in shapes], [shape.bounds[0] for shape in shapes])
        return str(pd.Series(zones).mode()[0]) if len(zones) else "UTC"

    @property
    def radius(self) -> str:
        return self.distance(self.forecast.radius_km)

    def distance(self, km: float) -> str:
        return text.distance(km, self.metric)

    def gap(self, km: float) -> str:
        return text.gap(km, self.metric)

    def clock(self, time: pd.Timestamp) -> str:
        return time.tz_convert(self.time_zone).strftime("%a %H:%M")

    def stamp(self, time: pd.Timestamp) -> str:
        return text.local_time(time, self.time_zone)

    def age(self, time: pd.Timestamp) -> str:
        return text.duration((self.forecast.as_of - time) / HOUR)

    def is_expired(self, hours: int) -> bool:
        return bool(self.forecast.totals.at[hours, "is_expired"])

    def horizon(self, hours: int) -> str:
        return "expired" if self.is_expired(hours) else self.clock(self.forecast.totals.at[hours, "time"])

    def first_open_horizon(self) -> int:
        """A day, or the first horizon after that which has not expired."""
        return next((hours for hours in HORIZONS[1:] if not self.is_expired(hours)), HORIZONS[-1])

    def expected(self, hours: int) -> tuple[str, str]:
        """How many more are expected to be threatened by a horizon, and how many in all."""
        total = self.forecast.totals.loc[hours]
        if total["is_expired"] or pd.isna(total["zones"]):
            return "no estimate", ""
        if self._counts_zones:
            return f"+{total['more_zones']:.1f} zones", f"{total['zones']:.1f} in all"
        more, whole = (text.people(round(total[name])) for name in ("more_people", "people"))
        whole = f"{whole} or more" if total["unknown"] or total["districts"] else f"about {whole} in all"
        return "under 1 more" if more == "0" else f"+{more} people", whole

    @cached_property
    def _counts_zones(self) -> bool:
        """Where most zones have no figure, a total of people would mislead."""
        totals = self.forecast.totals
        return bool((totals["people"].isna() | (totals["unknown"] > totals["known"])).any())

    def left_out(self, hours: int) -> str:
        """What a total of people leaves out. A total of zones leaves out nothing."""
        total = self.forecast.totals.loc[hours]
        if pd.isna(total["people"]):
            return "No zone has a figure for people."
        unknown, known, districts = (int(total[name]) for name in ("unknown", "known", "districts"))
        if self._counts_zones:
            return f"Only {known:,} of {text.count(known + unknown, 'zone')} have a figure for people."
        parts = [f"{text.count(unknown, 'zone')} with no figure"] * bool(unknown)
        parts += [f"{text.count(districts, 'town')} perhaps in a city counted"] * bool(districts)
        return f"Left out: {' and '.join(parts)}." if parts else ""

    def totals_note(self, hours: int) -> str:
        if self._counts_zones:
            return (
                f"Zones expected, on average, to have the fire within {self.radius}. {self.left_out(hours)} "
                "The census, under Perimeters and zones, can add the rest."
            )
        note = f"People expected to have the fire within {self.radius}."
        return note if self.is_expired(hours) else f"{note} {self.left_out(hours)}"

    def official(self, zone: Any, longest_cause: int = 60) -> str:
        return official_sentence(zone, self.forecast.as_of, self.time_zone, longest_cause)

    def official_date(self, zone: Any) -> str:
        return official_day(zone, self.forecast.as_of, self.time_zone)

    def closing(self, kmh: float) -> str:
        if pd.isna(kmh):
            return "unknown"
        speed, unit = (kmh, "km/h") if self.metric else (kmh / KM_PER_MILE, "mph")
        return "not closing" if speed == 0 else f"<0.01 {unit}" if speed < 0.01 else f"{speed:.2f} {unit}"

    def hour(self, time: pd.Timestamp) -> str:
        """Rounded down, so never later than it is."""
        return text.local_time(time, self.time_zone, with_date=False)

    def decide_by(self, zone: Any) -> str:
        """`zone` is a row of a timetable's. One that is ordered out has nothing left to decide."""
        if zone.is_ordered:
            return "ordered"
        return "" if pd.isna(zone.decide_by) else "now" if zone.is_due else self.hour(zone.decide_by)

    def arrival(self, zone: Any) -> str:
        if pd.isna(zone.arrival):
            return ""
        return "now" if zone.arrival <= self.forecast.as_of else self.hour(zone.arrival)

    def basis(self) -> str:
        """What the chances rest on."""
        forecast, fire = self.forecast, self.forecast.fire
        if fire is None:
            counted, inactive = forecast.counted, forecast.fires["inactive"].notna().sum()
            said = f"{text.count(len(counted), 'active fire')}, {(counted['perimeters'] > 0).sum():,} mapped"
            small = len(forecast.fires) - len(counted) - inactive
            left = [text.count(small, "small call")] * bool(small) + [f"{inactive:,} inactive"] * bool(
                inactive
            )
            return f"{said}, as of {self.stamp(forecast.as_of)}." + f" In no total: {listed(left)}." * bool(
                left
            )
        size, heat = text.size(fire["acres"], self.metric), self._heat(fire)
        if fire["basis"] == Basis.PERIMETER:
            age = f", {self.age(fire['mapped_at'])} old" if forecast.as_of > fire["mapped_at"] else ""
            said = f"{size}, mapped {self.stamp(fire['mapped_at'])}{age}."
            said = f"Chances are from its perimeter: {said}" if forecast.has_estimate else said
            said += f" Hot since: {heat}." if fire["heat_at"] > fire["mapped_at"] else ""
            return said + " One perimeter, so its motion is unknown." * bool(fire["perimeters"] == 1)
        report = size + (
            "" if pd.isna(fire["discovered_at"]) else f", found {self.age(fire['discovered_at'])} ago"
        )
        if not forecast.has_estimate:
            return f"Not mapped ({report})."
        if fire["basis"] == Basis.HEAT:
            said = f"Not mapped yet: chances are from its satellite heat ({heat}) and its report ({report})."
        else:
            said = f"Not mapped yet: chances are from its report alone ({report})."
        if pd.isna(fire["acres"]) and fire["basis"] == Basis.REPORT:
            said += " Get a size-up: the chances take it for a usual call, and most of those stay small."
        elif fire["escalation"] < 1:
            kind, large = "A small call. " * bool(fire["is_minor"]), text.size(LARGE_ACRES, self.metric)
            said += f" {kind}Chance of {large}: {text.percent(fire['escalation'])}."
        return f"{said} It may be far past where it is drawn."

    def _heat(self, fire: pd.Series) -> str:
        if pd.isna(fire["heat_at"]):
            return ""
        power = f"{fire['heat_mw']:,.0f} MW" if fire["heat_mw"] > 0 else "last seen"
        return f"{power} at {self.hour(fire['heat_at'])}"

    def cautions(self, outgrown: pd.Series) -> list[str]:
        """`outgrown` is the forecaster's, or empty for an earlier moment."""
        forecast, fire = self.forecast, self.forecast.fire
        said = self.behind(outgrown) + self._official_doubts()
        if fire is not None and fire["percent_contained"] > 0 and pd.isna(fire["inactive"]):
            said.append(f"Reported {fire['percent_contained']:.0f}% contained.")
        if len(fast := forecast.zones["label"][forecast.zones["closing_fast"]]):
            said.append(f"Closing fast on {listed(fast, 2)}.")
        if len(near := forecast.zones["label"][forecast.zones["may_be_within"]]):
            said.append(f"By heat or size, it may already be within {self.radius} of {listed(near, 2)}.")
        if forecast.seen_in_training:
            said.append(f"Seen in training: {listed(forecast.seen_in_training, None)}.")
        return said

    def behind(self, outgrown: pd.Series, most: int = 2) -> list[str]:
        """A sentence for each of the largest fires that have outgrown their maps."""
        names = self.forecast.fires["name"]
        largest = outgrown[outgrown.index.isin(names.index)].nlargest(most)
        return [
            f"{names[key]} is now reported at {text.size(acres, self.metric)}: the map is behind the fire."
            for key, acres in largest.items()
        ]

    def _official_doubts(self) -> list[str]:
        zones = self.forecast.zones
        disputed, unknown = (zones[f"official_{doubt}"].count() for doubt in ("disagreement", "unknown"))
        doubts = {
            f"Official sources disagree on {text.count(disputed, 'zone')}: the graver shows.": disputed,
            f"Official status not understood for {text.count(unknown, 'zone')}: see the table.": unknown,
        }
        return [doubt for doubt, count in doubts.items() if count]


def residents(population: float, is_estimate: bool) -> str:
    if pd.isna(population):
        return "unknown"
    return f"about {text.people(max(population, 10))}" if is_estimate else f"{population:,.0f}"


def official_sentence(zone: Any, now: pd.Timestamp, time_zone: str, longest_cause: int = 60) -> str:
    """All that is known of a zone's official status, or nothing. `zone` has the `OFFICIAL_COLUMNS`.

    `Order, Sep 20, 2023: Flooding (CAL FIRE). Sources disagree: Cal OES has none.`
    """
    said = ", ".join(filter(None, [official_label(zone), official_day(zone, now, time_zone)]))
    if not said:
        return ""
    if pd.notna(zone.official_cause):
        said += f": {shorten(zone.official_cause, longest_cause, placeholder='…').rstrip('.')}"
    said += f" ({zone.official_source})." if pd.notna(zone.official_source) else "."
    if pd.notna(zone.official) and pd.notna(zone.official_unknown):
        said += f" Also “{zone.official_unknown}”, which is not understood."
    if pd.notna(zone.official_disagreement):
        said += f" Sources disagree: {zone.official_disagreement}."
    return said


def official_day(zone: Any, now: pd.Timestamp, time_zone: str) -> str:
    """The day alone, and never one to come: some sources' stamps run hours ahead."""
    if not official_label(zone) or pd.isna(zone.official_since):
        return ""
    is_ahead = now < zone.official_since < now + 24 * HOUR
    day = (now if is_ahead else zone.official_since).tz_convert(time_zone)
    return f"{day:%b} {day.day}" + f", {day.year}" * (day.year != now.tz_convert(time_zone).year)


def official_label(zone: Any) -> str:
    """A zone's official status in a word, or the source's own words where we do not understand them."""
    if pd.notna(zone.official):
        return OFFICIAL_WORDS[zone.official]
    if pd.notna(zone.official_unknown):
        return f"“{zone.official_unknown}” (not understood)"
    part = getattr(zone, "official_part", None)
    return "" if pd.isna(part) else f"{OFFICIAL_WORDS[str(part)]} on part"


def people_total(zones: pd.DataFrame) -> str:
    """The people of some rows of `forecast.zones`, each counted once, and how many rows have no figure."""
    unknown = int(zones["population"].isna().sum())
    if unknown == len(zones):
        return "no figure for people" if unknown else "0 people"
    people = people_expected(zones, pd.DataFrame({"all": 1.0}, index=zones.index))["all"].sum()
    said = f"{residents(people, zones['is_estimate'].any())} people"
    said += " or more" * bool(len(possible_districts(zones)[0]))
    return f"{said} in {len(zones) - unknown:,} of them; no figure for {unknown:,}" if unknown else said


def flags(zone: Any) -> str:
    """A zone's rules of caution."""
    named = {"may be within": zone.may_be_within, "closing fast": zone.closing_fast}
    return ", ".join(name for name, is_set in named.items() if is_set)


def outcome(status: str, chance: float, is_expired: bool) -> str:
    """What a table's cell or a tooltip says of one zone at one horizon."""
    if status == "within":
        return "within"
    return "no estimate" if pd.isna(chance) else "expired" if is_expired else text.percent(chance)
