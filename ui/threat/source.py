"""The perimeters and zones that this tab sees: its own uploads, or those that go with its fires."""

import pandas as pd
import streamlit as st

from core.errors import UserError
from core.sources.feeds.census import census_path, download_census, saved_census
from core.sources.maps.reader import SUFFIXES
from core.sources.perimeters import read_perimeters
from core.sources.shelf import every_one, newest_of_each_name
from core.sources.uploads import Purpose
from core.sources.zones import read_zones
from core.watch.service import running_watch
from core.watch.threat import build_threat
from core.zones.forecaster import ThreatForecaster
from core.zones.model import SHIPPED, available_threat_models
from core.zones.threat import DEFAULT_RADIUS_KM

from ..shell.account import show_account
from ..shell.choices import chosen, chosen_model, require
from ..shell.fires import chosen_fires
from ..shell.frame import plain_errors
from ..shell.upload import PRIVACY, reading_of, show_uploader, use
from .kept import show_kept_zones

RADII_KM = (1.0, 1.609344, 3.0, 5.0, 8.04672, 10.0)

_FORMATS = "GeoJSON, zipped shapefile, KML, KMZ, GeoPackage or GeoParquet, in any declared coordinate system."

_TIMES = ("time_zone", "day_first", "decimal")
PERIMETER_FILES = Purpose(
    "perimeters",
    "Perimeters",
    read_perimeters,
    every_one,
    SUFFIXES,
    (*_TIMES, "midnight_is_date", "containment_unit"),
)
ZONE_FILES = Purpose("zones", "Evacuation zones", read_zones, newest_of_each_name, SUFFIXES, _TIMES)
_HELP = {
    PERIMETER_FILES: "Needs a time for each; fire_id and name help. A new file adds to the earlier ones.",
    ZONE_FILES: "zone_id, name, population and official status are read if present. A new file adds to the "
    "earlier ones, or replaces one of the same name.",
}


def session_forecaster() -> ThreatForecaster:
    """For this tab's fires, and its own perimeters and zones if it uses any."""
    perimeters, zones = readings = reading_of(PERIMETER_FILES), reading_of(ZONE_FILES)
    if any(reading.fault for reading in readings):
        raise UserError("A file of perimeters or zones is not read yet: see the Threat page.")
    with st.spinner("Reading perimeters and zones"):
        census = _census() if census_path().is_file() else None
        return build_threat(
            running_watch(),
            chosen_fires(),
            perimeters.table,
            zones.table,
            census,
            available_threat_models().get(chosen("threat_model"), SHIPPED),
            chosen_model(),
        )


def show_map_accounts() -> bool:
    """Returns whether every file is read."""
    with st.container(key="account_of_maps", horizontal=True):  # side by side, to keep the map on the screen
        faults = [show_account(purpose).fault for purpose in (PERIMETER_FILES, ZONE_FILES)]
    return not any(faults)


def map_doubts() -> tuple[str, ...]:
    """What `show_map_accounts` warns of, for paper."""
    return (*reading_of(PERIMETER_FILES).doubts, *reading_of(ZONE_FILES).doubts)


def chosen_radius_km() -> float:
    require("radius_km", chosen("radius_km") in RADII_KM)
    return chosen("radius_km") or DEFAULT_RADIUS_KM


def show_files_button() -> None:
    with st.popover("Perimeters and zones", key="threat-files"):
        for purpose, columns in _HELP.items():
            show_uploader(purpose, f"{_FORMATS} {columns}")
        st.caption(PRIVACY)
        show_kept_zones(reading_of(ZONE_FILES).table, on_kept=lambda: use(ZONE_FILES, False))
        if not census_path().is_file():
            st.caption("Zones with no population of their own can be estimated from the 2020 census.")
            if st.button("Download the census (11 MB)"):
                with plain_errors(), st.spinner("Downloading from the Census Bureau"):
                    download_census()


@st.cache_resource(show_spinner=False, max_entries=1)
def _census() -> pd.DataFrame | None:
    return saved_census()
