"""The places, beyond today's stations, where a case may stand an engine: each a `name` and a position."""

import pandas as pd

from .case_boundary import SPOT, Boundary, inside_or_all, open_sites

_COLUMNS = ["name", *SPOT]


def no_sites() -> pd.DataFrame:
    return pd.DataFrame(columns=_COLUMNS)


def station_sites(boundary: Boundary, stations: pd.DataFrame) -> pd.DataFrame:
    """From a list of fire stations, each with its `station` and position."""
    return inside_or_all(boundary, stations.rename(columns={"station": "name"})[_COLUMNS])


def with_open_ground(
    boundary: Boundary, towns: pd.DataFrame, reach_km: float, is_metric: bool
) -> pd.DataFrame:
    """`town_sites`, and then a grid over the ground that none of them can reach."""
    return pd.concat([towns, open_sites(boundary, towns, reach_km, is_metric)])
