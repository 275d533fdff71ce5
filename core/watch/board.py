"""The board as it stands: the one road from a list of fires and the log to ranks and advice.

Pages, `rank` and the recorder all come through `build_board`, so they agree for the same moment.
"""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
from cachetools import TTLCache, cached

from ..decisions.board import arrange_board, in_area
from ..decisions.dispatch.advice import Swap, advise, standing_passes, suggest_swap
from ..decisions.dispatch.areas import Area, areas_of, circle_round
from ..decisions.dispatch.changes import track_changes
from ..decisions.dispatch.cover import Drawdown, Uncovered
from ..decisions.dispatch.diverting import suggest_diversion
from ..decisions.dispatch.hot import OwnHeat, unreported_spots
from ..decisions.dispatch.level import DispatchLevel, dispatch_level
from ..decisions.dispatch.moment import NEW_HOURS
from ..decisions.dispatch.proposals import Option, Proposals, propose, without_engines
from ..decisions.dispatch.send_threshold import Bar, reinforcement_bar
from ..decisions.dispatch.travel import agency_pace
from ..heat.record import Heat
from ..identity.fires import linked_ids
from ..identity.merging import records_of
from ..ignitions.model import DEFAULT_MODEL, Model
from ..places.clock import time_zones
from ..places.sphere import distance_km
from ..places.towns import towns
from ..shift.book import Book, Desk, Fire
from ..shift.radio import hear_radio, level_set
from ..shift.state import ShiftState
from ..shift.store import LogError
from ..sources.predictions import LARGE_ACRES
from ..sources.roster import SENDABLE
from ..weather.report import Weather
from .assessment import Assessment, Inputs, assess_area
from .heat import SeenHeat, heat_for, heat_revision
from .known import known_fires, known_key, mapped_fires, read_log
from .listing import Listing
from .live import Watch
from .mapped import SeenMaps, maps_for, maps_revision
from .units import Fleet, arrivals_for, roads_revision
from .weather import weather_revision


@dataclass(frozen=True)
class BoardChoices:
    area: Area = field(default_factory=Area)
    slots: int | None = None  # by default, as the log has them for the area
    rank_by: str = "chance"
    new_hours: float = NEW_HOURS
    cost_ratio: float = 20.0  # times the share of escalations that an engine prevents
    model_folder: Path = DEFAULT_MODEL  # whose backtest says what the hours ahead bring
    operator: str = ""
    heat: Heat | None = None  # in place of the list's own
    uses_heat: bool = True
    uses_weather: bool = True
    uses_maps: bool = True  # a large fire has the size of its live perimeter
    scores_ahead: bool = False  # every area's fires at once, for a desk that may change its area
    roster: pd.DataFrame | None = field(default=None, compare=False)  # in place of the log's units


class Viewer:
    """What one desk has seen, so that what has changed since can be marked."""

    def __init__(self) -> None:
        self._view: object = None
        self._assessment: Assessment | None = None
        self._changes: pd.DataFrame | None = None

    def marks(self, assessment: Assessment, now: pd.Timestamp, view: object) -> pd.DataFrame:
        changes = self._changes if view == self._view else None
        if changes is None or assessment is not self._assessment:
            changes = track_changes(changes, assessment.fires, now)
        self._view, self._assessment, self._changes = view, assessment, changes
        return changes[["is_just_in", "has_moved", "moved_from"]]


@dataclass(frozen=True, eq=False)
class Board:
    """What only a screen or an alert needs is worked out when it is first asked for."""

    listing: Listing
    choices: BoardChoices
    model: Model
    as_of: pd.Timestamp
    known: pd.DataFrame  # every fire, in any area, as the desks know it
    assessment: Assessment
    heat: SeenHeat
    maps: SeenMaps
    state: ShiftState
    log_fault: LogError | None  # why the log cannot be read; fires are then ranked without it
    revisions: tuple[int | None, ...]  # of the log, weather, heat, roads and maps, each read before use
    viewer: Viewer
    links: list[tuple[str, str]]  # the ids that the rules alone made one fire
    watch: Watch | None = None  # for road times
    _bars: dict[int, Bar] = field(default_factory=dict)

    @property
    def area(self) -> Area:
        return self.choices.area

    @property
    def assessed(self) -> pd.DataFrame:
        return self.assessment.fires

    @property
    def weather(self) -> Weather:
        return self.assessment.weather

    @property
    def book(self) -> Book:
        if self.listing.book is None:
            raise ValueError("This list has no log.")
        return self.listing.book

    @property
    def desk(self) -> Desk:
        return Desk(self.choices.operator, self.area.key, self.model.card["name"])

    @cached_property
    def fleet(self) -> Fleet:
        return Fleet(self.state, self.area, self.known, self.choices.roster, self.choices.slots)

    @property
    def units(self) -> pd.DataFrame:
        return self.fleet.units

    @property
    def has_roster(self) -> bool:
        return self.fleet.has_roster

    @property
    def slots(self) -> int:
        return self.fleet.slots

    @property
    def free(self) -> int:
        return self.fleet.free

    @property
    def drawdown(self) -> int:
        return self.fleet.drawdown

    @cached_property
    def level(self) -> DispatchLevel:
        by_hand = level_set(self.state, self.area.key)
        return dispatch_level(self.area, by_hand, self.assessed, self.assessment.scored_with)

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """In order, with `group`, `rank` and `slot`. Records merged into another come last."""
        state = self.state
        committed = [state.current_id(entry.fire_id) for entry in state.committed(self.area.key)]
        anywhere = [state.current_id(key) for key in state.commitments]
        reinforced = {state.current_id(entry.fire_id) for entry in state.sends if entry.is_engine}
        passed = standing_passes(
            self.assessed, {key: entry.probability for key, entry in state.passes.items()}
        )
        fires = self.assessed
        if self.choices.rank_by == "threat":
            fires = fires.join(self.assessment.threatened)
        return arrange_board(
            fires,
            self.slots,
            self.choices.rank_by,
            committed,
            anywhere,
            passed,
            hear_radio(state, self.level.throughout),
            {*anywhere} - reinforced,
        )

    @cached_property
    def merged(self) -> pd.DataFrame:
        """The list's rows that are shown as a part of another."""
        return self.ranked[self.ranked["group"] == "merged"]

    @property
    def rows(self) -> pd.DataFrame:
        """`fires`, then `merged`: every row of the list."""
        return pd.concat([self.fires, self.merged]) if len(self.merged) else self.fires

    @property
    def fires(self) -> pd.DataFrame:
        """One row for each fire of `ranked`, with advice, units, time zones, and marks on what changed."""
        return self._proposals.fires if self.has_roster else self._counted

    def options(self, fire_id: str, most: int | None = None) -> list[Option]:
        """Every unit that could go to a fire, whatever its group. The proposed one, if any, is first."""
        return self._proposals.options(self.state.current_id(fire_id), most) if len(self.units) else []

    def held_back(self, fire_id: str) -> Option | None:
        """An engine that is closer than the proposed one, and is `held_for` another fire."""
        return self._proposals.held_back(self.state.current_id(fire_id)) if self.has_roster else None

    def warnings_for(self, unit: str | None = None) -> list[Drawdown | Uncovered]:
        return self.fleet.warnings_for(unit)

    @cached_property
    def _proposals(self) -> Proposals:
        units = self.units[self.units["status"].isin(SENDABLE)]
        arrivals, taken = arrivals_for(units, self._noted, self.watch), self.state.committed(self.area.key)
        if not self.has_roster:
            return Proposals(self._counted, units, arrivals)
        return propose(self._noted, units, arrivals, self.free, len(taken), self.bar.with_free)

    @cached_property
    def _counted(self) -> pd.DataFrame:
        return without_engines(advise(self._noted, self.free, self.bar.with_free))

    @cached_property
    def _noted(self) -> pd.DataFrame:
        view = (
            self.listing.book,
            self.listing.source,
            self.listing.missing,
            self.area,
            self.choices.model_folder,
            self.maps.is_awaited,  # no fire has just grown because the first perimeters have come
        )
        marks = self.viewer.marks(self.assessment, self.as_of, view)
        notes = self.assessment.zones.set_axis(self.assessed["fire_id"]).to_frame("zone").join(marks)
        fires = self.ranked.iloc[: len(self.ranked) - len(self.merged)]
        return fires.join(notes, on="fire_id")

    @property
    def own_heat(self) -> OwnHeat:
        return self.assessment.own_heat

    @cached_property
    def unreported(self) -> pd.DataFrame:
        """The area's heat with no report yet, hottest first: SPOT_COLUMNS, and with any row its town."""
        _, spots = _spots(self.known, self.heat.record, self.as_of)
        return spots[self.area.holds(spots)].reset_index(drop=True) if len(spots) else spots

    @cached_property
    def zone(self) -> str:
        """That of most of its fires; with none, of the base, the state's towns, or the fires elsewhere."""
        if self.assessment.zone:
            return self.assessment.zone
        if self.area.circle:
            return time_zones([self.area.circle[0]], [self.area.circle[1]])[0]
        places = towns()[towns()["state"] == self.area.state] if self.area.state else self.known
        return next(iter(pd.Series(time_zones(places["latitude"], places["longitude"])).mode()), "UTC")

    @property
    def areas(self) -> list[Area]:
        """That the desk could choose."""
        return _areas(self.known)

    @property
    def bar(self) -> Bar:
        """For the next engine."""
        return self.bar_for(self.free)

    @property
    def last_bar(self) -> Bar:
        """For the last free one."""
        return self.bar_for(min(self.free, 1))

    @cached_property
    def swap(self) -> Swap | None:
        fires, state = self.fires, self.state
        if self.free:
            if not fires["is_out_of_reach"].any():
                return None
            fires = fires.assign(line=fires["line"].where(fires["is_out_of_reach"]))
        if self.has_roster:
            return suggest_diversion(fires, self.fleet.sent_engines, self.bar.threshold, agency_pace())
        ours = [state.current_id(send.fire_id) for send in state.committed(self.area.key) if send.is_engine]
        may_give = fires["slot"].where(fires["fire_id"].isin(ours))
        return suggest_swap(fires.assign(slot=may_give), self.bar.threshold)

    def bar_for(self, free: int) -> Bar:
        if free not in self._bars:
            is_file, ground = self.listing.kind == "file", self.area
            if (
                is_file and ground == Area()
            ):  # not the whole country, whose fires would hold every engine back
                ground = circle_round(self.assessed[self.assessed["status"] != "unscorable"])
            # A file may be a handful of fires, which says nothing of how busy the area is.
            recent = None if is_file or self.listing.missing else self.assessment.recent_chances
            local, choices = self.as_of.tz_convert(self.zone), self.choices
            self._bars[free] = reinforcement_bar(
                choices.model_folder, free, local, ground, choices.cost_ratio, recent_chances=recent
            )
        return self._bars[free]

    def fire(self, fire_id: str | None) -> pd.Series | None:
        """By any of its ids."""
        found = (self.fires["fire_id"] == self.state.current_id(fire_id)).to_numpy().nonzero()[0]
        return self.fires.iloc[found[0]] if len(found) else None

    def spot(self, spot_id: str | None) -> pd.Series | None:
        found = self.unreported[self.unreported["spot_id"] == spot_id]
        return found.iloc[0] if len(found) else None

    def record(self, fire_id: str) -> Fire | None:
        """A fire in any area, or one of the records that it was merged from."""
        for _, fire in self.known[self.known["fire_id"] == self.state.current_id(fire_id)].iterrows():
            return next((part for part in records_of(fire)[1:] if part["fire_id"] == fire_id), fire)
        return None

    def neighbors(self, fire: Fire, most: int = 8) -> pd.DataFrame:
        """The nearest other fires, with `gap_km`, for a desk that knows of a match which the rules missed."""
        others = self.fires[self.fires["fire_id"] != fire["fire_id"]]
        gap_km = distance_km(others["latitude"], others["longitude"], fire["latitude"], fire["longitude"])
        return others.assign(gap_km=gap_km).dropna(subset="gap_km").nsmallest(most, "gap_km")

    def keep_merges(self) -> None:
        """Log the sure merges of the fires that a desk has acted on. With a log that refuses, they wait."""
        state = self.state
        kinds = (state.commitments, state.calls, state.passes, state.sizes, state.positions, state.inputs)
        acted_on = {state.current_id(key) for kind in (*kinds, state.size_ups) for key in kind}
        for one, other in self.links:
            if state.current_id(one) in acted_on and other not in linked_ids([one], state.verdicts):
                fire, part = self.record(one), self.record(other)
                if fire is not None and part is not None:
                    with suppress(LogError):
                        self.book.keep_merge(fire, part)

    def is_behind(self, watch: Watch) -> bool:
        """Whether the feed, the weather, the heat, a map, the clock or another desk has moved on."""
        return _revisions(self.listing, watch) != self.revisions or self.listing.is_behind(watch)


def build_board(
    listing: Listing,
    model: Model,
    choices: BoardChoices,
    watch: Watch | None = None,
    viewer: Viewer | None = None,
) -> Board:
    """A list's fires as the log amends them, scored with the `watch`'s weather and heat if there is one."""
    revisions = _revisions(listing, watch)
    state, log_fault = read_log(listing.book)
    # A file's moment stands still, but calls keep coming.
    called = [pd.Timestamp(call.inputs["discovered_at"]) for call in state.calls.values()]
    as_of = max([listing.as_of, *called]) if listing.kind == "file" else listing.as_of
    heat = heat_for(listing, as_of, watch, choices.heat) if choices.uses_heat else SeenHeat(as_of)
    maps = maps_for(listing, heat.as_of, watch if choices.uses_maps else None)
    as_of, roads_watch, watch = heat.as_of, watch, watch if choices.uses_weather else None
    least_acres = max(LARGE_ACRES, model.threshold_acres)  # so that no fire is scored at a mapped size
    content, amended = (known_key(listing, state), maps, least_acres), known_fires(listing, state, as_of)
    state = state.under(amended.current_ids)
    known = mapped_fires((content, as_of), amended.fires, state, maps, least_acres)
    held = (*state.sends, *state.calls.values())
    ours = [state.current_id(entry.fire_id) for entry in held if entry.area == choices.area.key]
    is_inside = (in_area(known, choices.area) | known["fire_id"].isin(ours)).to_numpy()
    # Today's weather ages by the clock, even where the list's moment stands still.
    weather_at = (revisions[1], pd.Timestamp.now("UTC").floor("10min") if listing.is_today else None)
    inputs = Inputs(
        listing, known, as_of, model, choices.new_hours, heat.record, watch, (content, weather_at)
    )
    assessment = assess_area(inputs, is_inside, choices.scores_ahead)
    return Board(
        listing,
        choices,
        model,
        as_of,
        known,
        assessment,
        heat,
        maps,
        state,
        log_fault,
        revisions,
        viewer or Viewer(),
        amended.links,
        roads_watch,
    )


def _revisions(listing: Listing, watch: Watch | None) -> tuple[int | None, ...]:
    weather = weather_revision(watch) if listing.is_today else 0
    heat, maps = heat_revision(listing, watch), maps_revision(listing, watch)
    return log_revision(listing.book), weather, heat, roads_revision(watch), maps


def log_revision(book: Book | None) -> int | None:
    try:
        return book.revision() if book else None
    except LogError:
        return None


def _areas(known: pd.DataFrame) -> list[Area]:
    return _held_areas(known)[1]


@cached(TTLCache(6, 600), id, threading.Lock())
def _held_areas(known: pd.DataFrame) -> tuple[pd.DataFrame, list[Area]]:
    """The table is held too, so that no other can take its `id`."""
    return known, areas_of(known)


@cached(TTLCache(6, 600), lambda known, heat, as_of: (id(known), heat, as_of), threading.Lock())
def _spots(known: pd.DataFrame, heat: Heat | None, as_of: pd.Timestamp) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of every area. The table is held too, so that no other can take its `id`."""
    return known, unreported_spots(known, heat, as_of)
