"""The Census Bureau's 2020 centers of population by block group: an optional download of about 11 MB."""

import io
import uuid
from pathlib import Path

import pandas as pd

from ...errors import FeedError, UserError
from ...settings import feed_url, home
from ..tables.reader import Source, find_column, read_table, source_name
from ..tables.values import parse_numbers
from .web import get_bytes, host_of

CENSUS_URL = "https://www2.census.gov/geo/docs/reference/cenpop2020/blkgrp/CenPop2020_Mean_BG.txt"

_SPELLINGS = {
    "population": ("population",),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon"),
}


def read_census(source: Source) -> pd.DataFrame:
    """`population`, `latitude` and `longitude` of each block group, from the Bureau's file or one like it."""

    def choose(header: list[str]) -> list[str]:
        return [name for spellings in _SPELLINGS.values() if (name := find_column(header, *spellings))]

    table = read_table(source, choose)
    groups = {}
    for ours, spellings in _SPELLINGS.items():
        if (column := find_column(table.columns, *spellings)) is None:
            raise UserError(f"{source_name(source)} has no {ours} column, so it is not a census file.")
        groups[ours] = parse_numbers(table[column], has_thousands=ours == "population")
    return pd.DataFrame(groups).dropna().reset_index(drop=True)


def census_path() -> Path:
    return home() / "census" / "block_groups_2020.parquet"


def saved_census() -> pd.DataFrame | None:
    """The downloaded census, if there is one."""
    return read_census(census_path()) if census_path().is_file() else None


def download_census() -> pd.DataFrame:
    """Fetch the census once, and keep it for every later run."""
    groups = _fetch()
    census_path().parent.mkdir(parents=True, exist_ok=True)
    draft = census_path().with_suffix(f".{uuid.uuid4().hex}.tmp")
    groups.to_parquet(draft)
    draft.replace(census_path())
    return groups


def census_url() -> str:
    return feed_url("census", CENSUS_URL)


def probe_census() -> str:
    """Once it is kept, the Census Bureau is never asked again."""
    groups = saved_census()
    source = "kept on this server" if groups is not None else "to be had, but not yet downloaded"
    groups = _fetch() if groups is None else groups
    return f"{len(groups):,} block groups with {groups['population'].sum():,.0f} people, {source}."


def _fetch() -> pd.DataFrame:
    """What is kept is kept for good, so an error page or a file with no rows must not pass."""
    if (url := census_url()).lower() == "off":
        raise FeedError("This server is set to go without the census.")
    content, refusal = get_bytes(url, seconds=180), f"{host_of(url)} did not send the census's block groups."
    try:
        groups = read_census(io.BytesIO(content))
    except UserError as error:
        raise FeedError(refusal) from error
    if groups.empty:
        raise FeedError(refusal)
    return groups
