"""Reads evacuation zones: our own columns, or those of the CAL FIRE and Cal OES layers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from ..errors import UserError
from .account import count_rows, log_account
from .columns.evacuation_words import NO_STATUS, OFFICIAL_STATUSES
from .maps.map_fields import Field, MapFields, account_of, left_out
from .maps.reader import read_all_shapes
from .maps.static_layers import as_list
from .maps.zone_pieces import with_own_ids
from .official import OFFICIAL_COLUMNS
from .options import ReadOptions, options_for
from .schema import TIME
from .tables.reader import Source
from .tables.values import is_blank

LONGEST_CLEARANCE_MINUTES = 72 * 60

ZONE_COLUMNS = {
    "zone_id": "str",  # never missing, never repeated
    "name": "str",
    "geometry": "object",  # in longitude and latitude
    "population": "float64",  # missing is unknown, not zero
    "is_estimate": "bool",  # the population is ours, not the zone's own
    "clearance_minutes": "float64",  # from the decision until the last person is out; missing if not given
    **OFFICIAL_COLUMNS,
    "is_town": "bool",  # a circle that stands for a town
}

FIELDS = {
    "zone_id": Field("Zone id", "zone_id zone zone_code zone_number evac_zone geoid id", "id"),
    "name": Field(
        "Zone name",
        "name zone_name known_as community order_alert_name evac_area_name area_name placemark",
        "zone_name",
    ),
    "population": Field(
        "Population", "population est_population est_popula pop total_population pop2020 people residents"
    ),
    "clearance_minutes": Field(
        "Clearance time, minutes",
        "clearance_minutes clearance_min clearance_mins clearance_time_minutes clearance_time_min clear_min "
        "evac_minutes evac_min evacuation_minutes evacuation_time_minutes ete_minutes ete_min",
    ),
    "clearance_hours": Field(
        "Clearance time, hours",
        "clearance_hours clearance_hrs clearance_hr clearance_h clearance_time_hours clearance_time_h "
        "clear_hrs clear_h evac_hours evac_hrs evacuation_hours evacuation_time_hours ete_hours ete_hrs",
    ),
    # A shapefile cuts every name to ten letters, and with them its unit.
    "clearance": Field(
        "Clearance time, unit in each cell", "clearance clearance_time evacuation_time evac_time ete"
    ),
    "official": Field(
        "Evacuation status",
        "official_status zone_status zone_statu evacuation_status evac_status evac_statu evacuation_level "
        "evac_level fire_evacuation_level order_alert_status status",
        "official_status zone_status status",
    ),
    "official_since": Field("Date of the status", "official_since last_updated EDIT_DATE last_edited_date"),
    "official_cause": Field(
        "Cause of the status",
        "official_cause zone_status_reason status_reason reason event_type HazardType notes",
    ),
    "county": Field("County", "county county_name"),
    "number": Field("Number, for want of an id or a name", "feature_id objectid fid"),
}

_SHORTEST_CLEARANCE_MINUTES = 5
_LONGEST_LABEL = 60
_GENASYS_PREFIX = r"^US-[A-Z]{2}-X\w\w-"


def read_zones(sources: Source | Sequence[Source], options: ReadOptions | None = None) -> pd.DataFrame:
    """The zones in one or more map files, as `ZONE_COLUMNS`.

    `attrs["account"]` says how each file was read, and `attrs["notices"]` names what was left out.
    """
    options, tables = options or ReadOptions(), read_all_shapes(sources, ("zone", "evac"))
    layers = [
        zone_rows(table, options_for(source, options))
        for source, table in zip(as_list(sources), tables, strict=True)
    ]
    account = account_of(layers, FIELDS, options)
    layers, notices = with_own_ids(layers)
    zones = join_zones(layers)
    if zones.empty:
        raise UserError(" ".join(["No zone could be read.", *zones.attrs["notices"]]))
    zones.attrs["notices"] += notices
    zones.attrs |= {"source": ", ".join(table.attrs["source"] for table in tables), "account": account}
    log_account(account)
    return zones


def zone_rows(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """One row for each feature of one layer, usable or not, with the layer's `attrs["account"]`."""
    fields = MapFields(table, "zones", FIELDS, options)
    status, words = fields.words("official", "evacuation"), fields.text("official")
    official = {
        "official": status.mask(status == NO_STATUS),
        "official_unknown": words.where(status.isna() & ~is_blank(words)),
    }
    is_said = official["official"].notna() | official["official_unknown"].notna()
    with fields.draft.asking():
        population = fields.counts("population")
        clearance = clearance_minutes(fields)
        since = fields.stamps("official_since") if is_said.any() else pd.NaT
    rows = {
        "zone_id": fields.text(
            "zone_id" if fields.columns("zone_id") or fields.columns("name") else "number"
        ),
        "name": fields.text("name"),
        "geometry": table["geometry"],
        "population": population.where(population >= 0),
        "clearance_minutes": clearance,
        **official,
        "official_since": since,
        "official_cause": fields.text("official_cause").where(is_said),
        "official_source": pd.Series(fields.source, index=table.index).where(is_said),
        "county": fields.text("county"),
    }
    fields.point_out("official", "evacuation", OFFICIAL_STATUSES)
    return fields.accounted(rows)


def join_zones(layers: list[pd.DataFrame]) -> pd.DataFrame:
    """`zone_rows` of several layers as one table. Rows with one id are one zone, with its gravest status.

    A zone with no status takes that of an official area with no id that covers it, as Los Angeles drew
    them for the Palisades and Eaton fires.
    """
    rows = pd.concat([conform_zones(layer) for layer in layers], ignore_index=True)
    label = rows["zone_id"].fillna(rows["name"]).fillna(rows["place"])
    notices = left_out(label[rows["geometry"].isna()], "zone", "with no readable outline")
    rows = rows[rows["geometry"].notna()]
    rows = rows.assign(rank=rows["official"].map(OFFICIAL_STATUSES.index, na_action="ignore").astype(float))
    rows = rows.sort_values("rank", kind="stable", ignore_index=True)
    rows = _with_status_of_areas(rows, rows[rows["zone_id"].isna() & rows["official"].notna()])
    rows = rows.assign(zone_id=_zone_ids(rows))
    zones = rows.groupby("zone_id", as_index=False).first()
    split = rows[rows["zone_id"].duplicated(keep=False)].groupby("zone_id")
    if len(split):
        zones = zones.set_index("zone_id")
        joined = split["geometry"].agg(lambda pieces: shapely.union_all(pieces.to_numpy()))
        # Pieces of an exploded zone each repeat its whole population.
        people = split["population"].agg(lambda counts: counts.drop_duplicates().sum(min_count=1))
        zones.loc[joined.index, "geometry"], zones.loc[people.index, "population"] = joined, people
        zones.loc[joined.index, "clearance_minutes"] = split["clearance_minutes"].max()
        zones = zones.reset_index()
    zones = conform_zones(zones)[list(ZONE_COLUMNS)]
    zones.attrs = {"notices": notices}
    return zones


def zone_labels(zones: pd.DataFrame) -> pd.Series:
    """A zone's name, or else its id as the county posts it: `CAS-RIDGE`, not `US-CA-XLA-CAS-RIDGE`.

    A long one is cut. Two zones that would then read alike keep their whole names or ids.
    """
    whole = zones["name"].fillna(zones["zone_id"]).astype("str")
    bare = whole.str.replace(_GENASYS_PREFIX, "", regex=True).str[:_LONGEST_LABEL]
    is_shared = whole.groupby(bare.to_numpy()).transform("nunique") > 1
    return bare.mask(is_shared, whole)


def conform_zones(zones: pd.DataFrame) -> pd.DataFrame:
    """Give clean values the declared columns and types, with a fresh index."""
    zones = zones.reset_index(drop=True)
    absent = {
        name: False if dtype == "bool" else pd.Series(index=zones.index, dtype=dtype)
        for name, dtype in ZONE_COLUMNS.items()
        if name not in zones or (dtype == TIME and zones[name].isna().all())
    }
    return zones.assign(**absent).astype(ZONE_COLUMNS)


def clearance_minutes(fields: MapFields) -> pd.Series:
    """Map programs fill an empty field with 0, and no zone clears in no time."""
    minutes = fields.minutes(("clearance_minutes", 1), ("clearance_hours", 60), ("clearance", None))
    is_odd = minutes.notna() & ~minutes.between(_SHORTEST_CLEARANCE_MINUTES, LONGEST_CLEARANCE_MINUTES)
    if is_odd.any():
        fields.draft.assume(
            f"A clearance time under {_SHORTEST_CLEARANCE_MINUTES} minutes or over "
            f"{LONGEST_CLEARANCE_MINUTES // 60} hours is taken as not given, in "
            f"{count_rows(int(is_odd.sum()))}. "
            f"Feature {is_odd.idxmax()}: {minutes[is_odd].iloc[0]:g} minutes."
        )
    return minutes.mask(is_odd)


def _zone_ids(rows: pd.DataFrame) -> pd.Series:
    """Cal OES puts state and county before the id that CAL FIRE gives bare; the bare one wins if both occur.

    Two counties may both have a "Zone 1", and two unnamed areas are told apart by where they are.
    """
    given = rows["zone_id"]
    bare = given.str.replace(_GENASYS_PREFIX, "", regex=True)
    ids = bare.where(bare.astype(object).isin(given.astype(object)), given).astype("str")
    county = rows["county"].astype("str").str.title()
    ids = ids.mask(county.groupby(ids).transform("nunique") > 1, county.str.cat(ids, " ").fillna(ids))
    names = rows["name"].mask(
        rows["name"].duplicated(keep=False) | rows["name"].astype(object).isin(ids.astype(object))
    )
    ids = ids.fillna(names)
    middles = shapely.get_coordinates(shapely.centroid(rows["geometry"][ids.isna()].to_numpy()))
    places = [f" at {north:.4f} {east:.4f}" for east, north in middles]
    unnamed = rows["name"][ids.isna()].fillna("Area")
    return ids.fillna(pd.Series(map(str.__add__, unnamed, places), index=unnamed.index, dtype="str"))


def _with_status_of_areas(rows: pd.DataFrame, areas: pd.DataFrame) -> pd.DataFrame:
    if areas.empty:
        return rows
    bare = np.flatnonzero(rows["official"].isna())
    middles = shapely.point_on_surface(rows["geometry"].to_numpy()[bare])
    area, zone = shapely.STRtree(middles).query(areas["geometry"].to_numpy(), predicate="contains")
    taken = areas.iloc[area].set_axis(bare[zone])[["official", "official_since"]]
    return rows.fillna(taken[~taken.index.duplicated()])
