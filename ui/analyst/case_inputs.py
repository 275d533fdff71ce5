"""The choices and files that a case is made from."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core.decisions.analysis.backtest import Backtest, load_backtest, saved_at
from core.decisions.analysis.case import Case, Terms, make_case
from core.decisions.analysis.case_boundary import Boundary, town_sites
from core.decisions.analysis.case_fleet import engines_of, own_units
from core.decisions.analysis.case_record import (
    SeasonRecord,
    lowest_threshold,
    record_of_counts,
    record_of_rows,
)
from core.decisions.analysis.case_sites import no_sites, station_sites, with_open_ground
from core.decisions.dispatch.areas import Area, circle_round, usual_areas
from core.decisions.dispatch.travel import agency_pace, reach_km
from core.decisions.own_records import load_predictions
from core.errors import UserError
from core.places.counties import county_names
from core.settings import SHIPPED_MODELS
from core.shift.book import real_book
from core.shift.rosters import units_of
from core.sources.case_files import read_boundary, read_sites
from core.sources.columns.vocabulary import AREAS
from core.sources.maps.reader import SUFFIXES as MAP_SUFFIXES
from core.sources.predictions import LARGE_ACRES
from core.sources.roster import read_roster
from core.sources.tables.reader import SUFFIXES
from core.sources.uploads import Purpose, Reading
from core.watch.stations import stations_near

from ..shell import text
from ..shell.account import show_account
from ..shell.address import AWAY_HOURS, DRIVE_MINUTES, ENGINE_COSTS
from ..shell.area_picker import show_area_picker
from ..shell.choices import (
    bound,
    chosen,
    chosen_area,
    cost_ratio,
    is_metric,
)
from ..shell.frame import popover
from ..shell.provenance import Provenance, Source, each_once
from ..shell.upload import PRIVACY, show_uploader
from .track_record import computed, model_folder

_EITHER = tuple(dict.fromkeys([*SUFFIXES, *MAP_SUFFIXES]))
BOUNDARY_FILE = Purpose("boundary", "Your boundary", read_boundary, suffixes=MAP_SUFFIXES, options=())
ROSTER_FILE = Purpose("case_roster", "A roster to try", read_roster, options=("decimal", "swap_coordinates"))
SITES_FILE = Purpose("sites", "Your candidate stations", read_sites, suffixes=_EITHER, options=())
_FLEETS = {"roster": "The roster", "none": "No engines"}
_CANDIDATES = {
    "open": "Towns and open ground",
    "towns": "Towns",
    "usgs": "Fire stations (USGS)",
    "roster": "Today's stations only",
}
_SHIPPED = SHIPPED_MODELS / "us"


@dataclass(frozen=True)
class Request:
    """A case, with what the page chose to show of it."""

    case: Case
    key: Hashable  # changes whenever the case does
    boundary: Boundary
    provenance: Provenance
    added: int
    engine_cost: float | None
    is_metric: bool
    escalation_acres: float


def choose_case() -> Request:
    """Show the controls. With nothing to show yet, say why and stop the page."""
    folder = model_folder()
    read = partial(load_predictions, model_folder=folder, keep_unscored=True)
    records_file = Purpose("case_records", "Your records", read, variant=folder)
    helps = {
        BOUNDARY_FILE: "A map file of one or more outlines. It takes the place of the area.",
        records_file: "Past fires with a position, a discovery time and `final_acres`; or `probability` "
        "and `outcome` in place of the size.",
        ROSTER_FILE: "`unit`, `latitude`, `longitude`, and perhaps `kind` and `station`. The board's roster "
        "stays as it is.",
        SITES_FILE: "`name`, `latitude` and `longitude`, or a map file of points.",
    }
    controls = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    readings = shape, records, roster, sites = [show_account(purpose) for purpose in helps]
    with controls:
        _show_controls(helps, *(bool(reading.files) for reading in (shape, roster, sites)))
    if any(reading.fault for reading in readings):
        st.stop()

    area = chosen_area()
    boundary = Boundary(area.label, area)
    if shape.table is not None:
        boundary = Boundary(Path(shape.files[0].name).stem, shape=shape.table["geometry"].iloc[0])
    elif area == Area() and records.table is not None:
        boundary = Boundary(f"all of {records.files[0].name}")
    elif area == Area():
        st.info("Pick a county or state, or load your own boundary or records under **Your files**.")
        st.stop()
    ground = (shape.key, boundary.area, records.key, folder, saved_at(folder or _SHIPPED))
    backtest = _backtest(folder or _SHIPPED, records)
    record, record_source = _kept(ground, partial(_record, boundary, records, backtest))
    engines, fleet_source = _engines(boundary, roster)
    candidates, sites_source, lack = _candidates(boundary, record, sites, ground)
    least = lowest_threshold(backtest, record, cost_ratio() * chosen("prevented") / 100)
    terms = Terms(chosen("drive_minutes"), chosen("busy"), least, agency_pace())
    key = (ground, terms, *(tuple(table.itertuples(index=False)) for table in (engines, candidates)))
    case = _kept(hash(key), partial(make_case, record, engines, candidates, terms))
    ground_source = Source("Boundary", shape.files[0].name if shape.files else boundary.label)
    provenance = Provenance(
        (record_source, ground_source, fleet_source, sites_source),
        each_once(records.table.attrs["notices"] if records.table is not None else (), roster.doubts, [lack]),
    )
    for notice in provenance.warnings:
        if notice not in (*records.doubts, *roster.doubts):
            (st.warning if notice == lack else st.caption)(text.plain(notice))
    shown = chosen("added"), chosen("engine_cost") or None, is_metric(), _escalation_acres(folder)
    return Request(case, hash(key), boundary, provenance, *shown)


def _show_controls(helps: dict[Purpose, str], has_shape: bool, has_roster: bool, has_sites: bool) -> None:
    if not has_shape:
        show_area_picker(_named_areas())
    if not has_roster:
        st.selectbox("Start from", format_func=_FLEETS.__getitem__, width=135, **bound("fleet", _FLEETS))
    if not has_sites:
        spell = _CANDIDATES.__getitem__
        st.selectbox("Candidate stations", format_func=spell, width=215, **bound("candidates", _CANDIDATES))
    st.number_input("Drive limit, minutes", *DRIVE_MINUTES, step=5, width=140, **bound("drive_minutes"))
    st.number_input("Hours away once sent", *AWAY_HOURS, step=1.0, format="%g", width=150, **bound("busy"))
    st.number_input(
        "An engine costs, $ a year",
        *ENGINE_COSTS,
        step=10_000,
        placeholder="Your figure",
        width=185,
        **bound("engine_cost"),
    )
    if (files := popover("Your files", "case_files")).open:
        with files:
            for purpose, help in helps.items():
                show_uploader(purpose, help, closes="case_files")
            st.caption(PRIVACY)


@cache
def _named_areas() -> list[Area]:
    counties = [Area(state, county) for state, county in sorted(county_names().itertuples(index=False))]
    return [Area(), *usual_areas(None), *(Area(coordination=name) for name in AREAS), *counties]


@st.cache_resource(max_entries=6, scope="session", show_spinner="Playing the seasons")
def _kept(key: Hashable, _make: Any) -> Any:
    return _make()


def _escalation_acres(folder: Path | None) -> float:
    if folder is None:
        return LARGE_ACRES
    from core.ignitions.model import read_card

    return read_card(folder)["threshold_acres"]


def _backtest(folder: Path, records: Reading) -> Backtest:
    """Beside an agency's records it only fills gaps, which the shipped one can do for a model with none."""
    if backtest := load_backtest(folder) or (load_backtest(_SHIPPED) if records.files else None):
        return backtest
    raise UserError(f"The model {folder.name} has no backtest. Load your own records under Your files.")


def _record(boundary: Boundary, records: Reading, backtest: Backtest) -> tuple[SeasonRecord, Source]:
    if records.table is not None:
        return record_of_rows(records.table, boundary, backtest), Source("Fires", records.files[0].name)
    folder = backtest.folder.parent
    name = f"backtest of the model {folder.name}"
    if folder == _SHIPPED:
        name = "backtest of the shipped US model, from the national feed (WFIGS)"
    return record_of_counts(backtest, boundary), Source("Fires", name)


def _engines(boundary: Boundary, roster: Reading) -> tuple[pd.DataFrame, Source]:
    if roster.table is not None:
        units, name = roster.table, roster.files[0].name
    else:
        state, key = real_book().state(), boundary.area.key
        km = reach_km(chosen("drive_minutes"), agency_pace())
        units = own_units(state.units_in(key), units_of(state.listed, key).keys(), boundary, km)
        units, name = (units[:0], "as chosen") if chosen("fleet") == "none" else (units, "the board's roster")
    engines = engines_of(units)
    return engines, Source("Engines today", f"{len(engines):,}, {name}")


def _candidates(
    boundary: Boundary, record: SeasonRecord, sites: Reading, ground: Hashable
) -> tuple[pd.DataFrame, Source, str]:
    """The places beyond today's stations, where they are from, and any warning about them."""

    def source(found: pd.DataFrame, noun: str, name: str, fetched_at: datetime | None = None) -> Source:
        return Source(
            "Candidates", f"today's stations and {text.count(len(found), noun)} ({name})", fetched_at
        )

    if sites.table is not None:
        return sites.table, source(sites.table, "site", sites.files[0].name), ""
    if chosen("candidates") == "roster":
        return no_sites(), Source("Candidates", "today's stations"), ""
    lack = ""
    if chosen("candidates") == "usgs":
        area = boundary.area if boundary.area != Area() else circle_round(record.fires)
        reading = stations_near(area)
        if reading.value is None and reading.failure is None:
            _wait_for_stations(area)
            st.stop()
        lack = reading.notice(pd.Timestamp.now("UTC")) or ""
        if reading.value is not None and len(reading.value):
            found = station_sites(boundary, reading.value)
            return found, source(found, "fire station", "USGS", reading.fetched_at), lack
        lack = f"No USGS fire stations, so towns and open ground stand in. {reading.failure or ''}".strip()
    found = computed((ground, "towns"), partial(town_sites, boundary, record.fires))
    if chosen("candidates") == "towns":
        return found, source(found, "town", "GeoNames"), lack
    km = reach_km(chosen("drive_minutes"), agency_pace())
    every = with_open_ground(boundary, found, km, is_metric())
    name = "GeoNames towns"
    if in_the_open := len(every) - len(found):
        name += f", and {in_the_open:,} on open ground, which may have no road"
    return every, source(every, "place", name), lack


@st.fragment(run_every=1)
def _wait_for_stations(area: Area) -> None:
    st.info("Asking the USGS for its fire stations.")
    if (reading := stations_near(area)).value is not None or reading.failure:
        st.rerun()
