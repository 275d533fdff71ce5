"""One drawing of the Threat page. The screen, the brief, the CSV and the GeoJSON all come from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from core.watch.listing import Listing
from core.weather.report import Weather
from core.zones.deciding import DECIDING_COLUMNS
from core.zones.forecaster import ThreatForecaster
from core.zones.model import HORIZONS
from core.zones.timetable import Timetable

from ..shell import text
from ..shell.provenance import Provenance, Source, each_once, listing_flag
from .headline import headline_parts
from .scenario_words import FUEL_WORDS, LABEL, NO_SCENARIO, scenario_sentences, wind_words
from .source import map_doubts
from .words import NO_ALL_CLEAR, Words


@dataclass(frozen=True)
class Answer:
    words: Words
    timetable: Timetable
    hours: int  # the chosen horizon
    facts: str
    weather: Weather
    weather_html: str
    layers: Provenance  # what the top of the page says
    knows_statuses: bool

    @property
    def zones(self) -> pd.DataFrame:
        """In the table's order."""
        return self.timetable.zones

    @cached_property
    def headline_parts(self) -> tuple[str, str]:
        return headline_parts(self.words, self.zones, self.hours)

    @property
    def headline(self) -> str:
        return " ".join(filter(None, self.headline_parts))

    @cached_property
    def scenario_sentences(self) -> list[str]:
        return timetable_sentences(self.timetable, self.words.metric)

    @cached_property
    def provenance(self) -> Provenance:
        weather = self.weather
        forecast = [Source("Weather", weather.source, weather.fetched_at)] * bool(weather.source)
        return Provenance(
            (*self.layers.sources, *forecast),
            tuple(text.in_local_time(warning, self.words.time_zone) for warning in self.layers.warnings),
            "EXERCISE" if self.words.forecast.is_exercise else self.layers.flag,
            self.words.time_zone,
        )

    @property
    def table_provenance(self) -> Provenance:
        """A table has no headline, so what the page says round its own goes with the warnings."""
        expired = [
            f"The {hours}-hour forecast has expired." for hours in HORIZONS if self.words.is_expired(hours)
        ]
        unestimated = [] if self.words.forecast.has_estimate else [self.headline]
        said = [self.facts, NO_ALL_CLEAR, *self.scenario_sentences[:1]]
        return replace(
            self.provenance, warnings=each_once(self.provenance.warnings, unestimated, expired, said)
        )

    def table(self) -> pd.DataFrame:
        return replace(self.words.forecast, zones=self.zones).export().join(self.zones[DECIDING_COLUMNS])


def timetable_sentences(timetable: Timetable, metric: bool) -> list[str]:
    """What the times rest on. The first sentence can stand alone."""
    plan, scenarios = timetable.plan, timetable.scenarios
    if not (scenarios or timetable.windless):
        return []
    if not scenarios:
        return [NO_SCENARIO]
    clearance = f"A zone takes {plan.clearance_minutes:,} min to clear, unless it has a time of its own."
    if timetable.scenario:
        first, *rest = scenario_sentences(timetable.scenario, timetable.limits, metric)
        return [f"{first} {clearance}", *rest]
    wind = next(iter(scenarios.values())).wind
    said = f"{wind_words(wind, metric)} at every fire" if wind.is_typed else "each fire's forecast wind"
    lacking = f" No wind is known at {text.count(timetable.windless, 'fire')}." * bool(timetable.windless)
    return [f"{LABEL}: {said}, in {FUEL_WORDS[plan.fuel]}. {clearance}{lacking}"]


def official_words(words: Words, zone: Any, is_known: bool) -> str:
    """For paper, where a blank would be read as no order."""
    return words.official(zone) or ("None listed" if is_known else "Not known")


def threat_provenance(forecaster: ThreatForecaster, focus: str | None, listing: Listing) -> Provenance:
    situation, zones = forecaster.situation, forecaster.zones_round(focus)
    sources: tuple[Source, ...] = (
        Source("Perimeters", situation.source, situation.fetched_at),
        Source("Zones", zones.source, zones.fetched_at),
        Source("Fires", listing.source, listing.fetched_at),
    )
    heat = situation.heat
    if heat is not None and len(heat.scans):
        scanned = Source("Heat", situation.heat_source, heat.scans["time"].max(), "scanned", situation.now)
        sources = (*sources, scanned)
    # An exercise's fires are left out beside a user's own perimeters, so the forecast says if it is one.
    flag = "" if listing.kind == "exercise" else listing_flag(listing)
    return Provenance(sources, each_once(map_doubts(), situation.notices, zones.notices), flag)
