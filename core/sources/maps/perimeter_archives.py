"""The archives that the threat model is trained on, each cleared of its own traps.

FEDS holds almost only fires that ended above 1,000 acres. FIRIS is California's, and a fire that stops is not
flown again. The saved WFIGS layer has no August to October, and most of its fires are mapped once. WFIGS's
daily perimeters are not used, as they carry a date but no time.
"""

from pathlib import Path

import pandas as pd
import shapely

from ...errors import UserError
from ...identity.shapes import final_records, link_fires
from .perimeter_series import conform_perimeters, mapping_times

SATELLITE = "FEDS"
SOURCES = (SATELLITE, "FIRIS", "WFIGS")

_OVERPASS_DELAY = pd.Timedelta(hours=1.5)  # FEDS stamps noon and midnight; VIIRS passes later
_RECORDS_END = pd.Timestamp("2025-01-01", tz="UTC")  # later WFIGS sizes are the ignition model's test


def read_archives(data: Path) -> pd.DataFrame:
    """Every perimeter of the three timed archives under `data`, with two more columns.

    `family` numbers each real fire, whichever archives hold it. `final_acres` is the size at which the
    fire ended, by a record other than its perimeters, or missing.
    """
    parts = [read(data) for read in (_read_feds, _read_firis, _read_wfigs)]
    raw = pd.concat(parts, ignore_index=True)
    raw["fire_id"] = raw["source"] + ":" + raw["fire_id"]
    perimeters = conform_perimeters(raw)
    final_acres = raw.groupby("fire_id")["final_acres"].max()
    final_acres = final_acres.fillna(_recorded_sizes(perimeters, _read_records(data)))
    return perimeters.assign(
        family=link_fires(perimeters), final_acres=perimeters["fire_id"].map(final_acres)
    )


def _read_parquet(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise UserError(
            f"{path} is missing.", advice="`second-engine train-threat --help` lists the files needed."
        )
    return pd.read_parquet(path)


def _read_shapes(data: Path, name: str, source: str) -> pd.DataFrame:
    table = _read_parquet(data / "perimeters" / f"perimeters_{name}.parquet")
    shapes = shapely.from_wkb(table["geometry"].to_numpy())
    table = table.assign(geometry=shapes, name=table["fire_name"], mapper=table.get("source"), source=source)
    return table[(shapely.area(shapes) > 0) & (shapely.bounds(shapes)[:, 1] > 10)]


def _read_feds(data: Path) -> pd.DataFrame:
    table = _read_shapes(data, "feds_2020", SATELLITE)
    return table.assign(time=table["time"] + _OVERPASS_DELAY, final_acres=table["mtbs_final_acres"])


def _read_firis(data: Path) -> pd.DataFrame:
    table = _read_shapes(data, "firis", "FIRIS")
    return table[table["mapper"] != "NIFC"]  # those are back-dated


def _read_wfigs(data: Path) -> pd.DataFrame:
    table = _read_shapes(data, "wfigs_timed", "WFIGS")
    table = table[table["incident_type"] == "WF"]
    published = table["date_current"].fillna(table["first_seen"])
    time = mapping_times(table["fire_id"], table["polygon_time"], published)
    closed = pd.Series("contained", index=table.index).where(table["percent_contained"] >= 100)
    table = table.assign(time=time, closed=closed)
    hour = pd.Timedelta(hours=1)
    table = table[~(time < table["discovery_time"] - hour) & (time <= table["first_seen"] + hour)]
    # Two scrapers saved some shapes twice, a second apart. Those are copies, not a fire at a standstill.
    table = table.assign(time=table["time"].dt.floor("min"))
    return table.assign(closed=table.groupby(["fire_id", "time"])["closed"].transform("last", skipna=False))


def _read_records(data: Path) -> pd.DataFrame:
    """Closed incidents: name, position, start and last size."""
    state = _read_parquet(data / "perimeters" / "calfire_incident_history.parquet")
    state = state.sort_values("capture_time").groupby("fire_id").last().query("percent_contained >= 100")
    started = pd.to_datetime(state["started_raw"].str[:10], utc=True, errors="coerce")
    national = _read_parquet(data / "reports" / "wfigs_first_reports.parquet")
    national = national[national["last_seen"] < _RECORDS_END]
    columns = ["name", "latitude", "longitude", "started", "acres"]
    theirs = ["last_IncidentName", "last_latitude", "last_longitude", "FireDiscoveryDateTime"]
    return pd.concat(
        [
            state.assign(started=started)[["fire_name", "lat", "lon", "started", "acres"]].set_axis(
                columns, axis=1
            ),
            national[[*theirs, "last_IncidentSize"]].set_axis(columns, axis=1),
        ],
        ignore_index=True,
    ).dropna()


def _recorded_sizes(perimeters: pd.DataFrame, records: pd.DataFrame) -> pd.Series:
    """The last size on the record that has each fire's name, place and time."""
    last = perimeters.drop_duplicates("fire_id", keep="last")
    record, fire = final_records(records, last)
    return records["acres"].iloc[record].groupby(last["fire_id"].array[fire]).max()
