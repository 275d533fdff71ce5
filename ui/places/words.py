"""What threatens My places, in an emergency manager's words. Everything here is plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from core.sources.my_places import Place
from core.watch.places import PlacesSituation, Standing
from core.watch.places_rules import Stage, is_unsized
from core.watch.places_sources import Freshness, SourceAge
from core.watch.places_words import (
    chance_of_large,
    clock,
    deadline,
    is_sized_or_hot,
    offset,
    status,
    touching,
)
from core.words import fire_title, listed
from core.zones.deciding import Basis
from core.zones.hot_ground import Activity
from core.zones.model import HORIZONS
from core.zones.threat import CHANCE_COLUMNS, DEFAULT_RADIUS_KM

from ..shell import text
from ..threat.words import official_label, official_sentence

_HOUR = pd.Timedelta(hours=1)
_NAMED = 10
_TOUCHING = "At its edge or inside"
_MEASURED_TO = {
    "perimeter": "its mapped edge",
    "heat": "its satellite heat",
    "size": "a circle of its reported size",
    "report": "where it was reported",
}
_SOURCE_KINDS = {
    "fires": "the list of fires",
    "heat": "satellite heat",
    "perimeters": "perimeters",
    "orders": "official orders",
}


@dataclass(frozen=True)
class PlaceWords:
    situation: PlacesSituation
    place: Place
    metric: bool

    def lead(self, fire: Any = None) -> str:
        """Its gravest news. `fire` is one that a link asked about."""
        fires, spots, orders = (
            self.own(table) for table in (self.situation.fires, self.situation.spots, self.situation.orders)
        )
        if fire is None and len(fires) and fires["stage"].iloc[0] > Stage.NONE:
            fire = fires.iloc[0]
        said = []
        name = self.place.name
        if orders["is_pressing"].any():
            order = orders.iloc[0]
            said.append(f"{status(order)} for {'part of ' * bool(order['is_partial'])}{name}.")
            name = "it"
        if fire is not None:
            said.append(f"{fire_title(fire['name'])} is {self._where(fire, name)}.")
            said += [deadline(fire, self.place)] * bool(fire["stage"] == Stage.DECIDE)
        elif len(spots):
            said.append(f"Possible fire {self._where(spots.iloc[0], name)}.")
        return " ".join(said)

    def own(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["place_id"] == self.place.place_id]

    def order(self, order: Any) -> tuple[str, str]:
        """The zone, and what is said of it."""
        return order["label"], official_sentence(order, self.situation.as_of, self.place.time_zone)

    def other_orders(self, orders: pd.DataFrame) -> str:
        """Those that there is no room to tell in full."""
        named = [f"{order.label} ({official_label(order)})" for order in orders.itertuples()]
        return f"Also {listed(named, _NAMED)}." if named else ""

    def no_order(self) -> str:
        if self.situation.knows_orders(self.place.place_id):
            return "No official order is listed."
        return "Official orders are not known here: ask your county."

    def fire_facts(self, fire: Any) -> dict[str, str]:
        """By their labels."""
        size = text.size(fire["acres"], self.metric) if fire["acres"] > 0 else "None yet: unknown, not small"
        if fire["percent_contained"] > 0:
            size += f", {fire['percent_contained']:.0f}% contained"
        if chance := chance_of_large(fire, self.metric):
            size += f". {chance}"
        return {
            "How far": f"{offset(fire, self.metric) or _TOUCHING}, going by {_MEASURED_TO[fire['km_basis']]}",
            "How soon": " ".join(
                filter(None, [deadline(fire, self.place), self._arrival(fire), self._chances(fire)])
            ),
            "Size": size,
            "Heat": self._heat(fire),
        }

    def spot_facts(self, spot: Any) -> dict[str, str]:
        return {
            "How far": offset(spot, self.metric) or _TOUCHING,
            "Heat": f"{spot['heat_mw']:,.0f} MW, {self._ago(spot['heat_at'])}",
            "Hot since": clock(spot["first_at"], self.place),
            "Report": "None yet. It may be a burn or a factory: ask dispatch",
        }

    def _where(self, row: Any, name: str) -> str:
        return f"{gap} of {name}" if (gap := offset(row, self.metric)) else f"{touching(self.place)} {name}"

    def _arrival(self, fire: Any) -> str:
        if pd.isna(fire["arrival"]) or fire["arrival_basis"] == Basis.AT_ZONE:
            return ""
        how = (
            "Running with the wind (a bad case)"
            if fire["arrival_basis"] == Basis.WIND
            else "At its last pace"
        )
        when = (
            "be there now"
            if fire["arrival"] <= self.situation.as_of
            else f"arrive {clock(fire['arrival'], self.place)}"
        )
        return f"{how} it could {when}."

    def _chances(self, fire: Any) -> str:
        radius = text.distance(DEFAULT_RADIUS_KM, self.metric)
        if fire["status"] == "within":
            return f"Already within {radius}."
        ahead = [
            f"{text.percent(fire[column])} by {clock(fire['horizons_from'] + hours * _HOUR, self.place)}"
            for hours, column in zip(HORIZONS, CHANCE_COLUMNS, strict=True)
            if pd.notna(fire[column])
        ]
        if fire["km"] <= DEFAULT_RADIUS_KM:  # by its heat or its size, which the chances do not take as fact
            return f"It may be within {radius} already."
        if not is_sized_or_hot(fire):
            return "Unknown until it has a size."
        if not ahead:
            return "No estimate, which is no all-clear."
        return f"Chance of coming within {radius}: {', '.join(dict.fromkeys([ahead[0], ahead[-1]]))}."

    def _heat(self, fire: Any) -> str:
        if fire["activity"] == Activity.RUNNING:
            peak = f", up to {fire['heat_recent_mw']:,.0f} MW" * bool(fire["heat_recent_mw"] > 0)
            return f"Hot {self._ago(fire['heat_at'])}{peak}"
        last = "" if pd.isna(fire["heat_at"]) else f"; last hot {self._ago(fire['heat_at'])}"
        return ("None seen now" if fire["activity"] == Activity.QUIET else "Unknown") + last

    def _ago(self, time: pd.Timestamp) -> str:
        return f"{text.duration((self.situation.as_of - time) / _HOUR)} ago"


def quiet_headline(situation: PlacesSituation, metric: bool) -> str:
    """Where no place has a recent order, a fire that matters, or heat."""
    places, fires = situation.places, situation.fires
    yours = places[0].name if len(places) == 1 else f"your {len(places):,} places"
    if len(unsized := fires[is_unsized(fires)].sort_values("km")):
        fire = unsized.iloc[0]
        place = next(one for one in places if one.place_id == fire["place_id"])
        return f"{PlaceWords(situation, place, metric).lead(fire)} Its size is not known yet."
    if Standing.UNKNOWN in situation.standings.values():
        return f"Cannot tell whether a fire threatens {yours}."
    said = f"No known fire threatens {yours}."
    if near := fires["fire_id"].nunique():
        said = f"{text.count(near, 'fire')} near {yours}, not known to be a threat."
    noted = listed(one.name for one in places if situation.standings[one.place_id] == Standing.NOTED)
    return f"{said} An advisory or an old order is listed for {noted}." if noted else said


def quiet_words(situation: PlacesSituation, places: list[Place]) -> str:
    """Of the places with nothing listed, and what cannot be seen there."""

    def of(holds: Callable[[str], bool], sentence: str, for_all: str = "") -> str:
        names = [place.name for place in places if holds(place.place_id)]
        if for_all and len(names) == len(places):
            return for_all
        return sentence.format(listed(names, _NAMED)) if names else ""

    def is_unknown(key: str) -> bool:
        return situation.standings[key] == Standing.UNKNOWN

    said = [
        of(lambda key: not is_unknown(key), "No fire is listed near {}."),
        of(is_unknown, "Cannot tell for {}."),
        of(
            lambda key: not situation.knows_orders(key),
            "Official orders are not known for {}.",
            "Official orders are not known there.",
        ),
        of(
            lambda key: key in situation.unseen,
            "No satellite has a clear view of {}.",
            "No satellite has a clear view.",
        ),
    ]
    return " ".join(filter(None, said))


def lacking_words(situation: PlacesSituation) -> str:
    kinds = dict.fromkeys(_SOURCE_KINDS[source.kind] for source in situation.sources if source.is_down)
    return f"Out of date or missing: {listed(kinds, None)}. A fire may be missed." if kinds else ""


def source_words(source: SourceAge, now: pd.Timestamp) -> str:
    if source.freshness == Freshness.OFF:
        return "switched off"
    if source.at is None:
        return "MISSING"
    age = f"{text.duration((now - source.at) / _HOUR)} old"
    return f"OUT OF DATE, {age}" if source.freshness == Freshness.STALE else age
