"""The ground that a model knows, and the regions that are ranked apart."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..places.counties import locate
from ..places.surface import KM_PER_DEGREE, Grid, Surface, grid_around, pack_surface

ALASKA = "Alaska"
_STEP_DEGREES = 0.1
_NATIONAL_STATES = 12  # records that draw on this many states stand for the nation


def region_of(latitude: ArrayLike, longitude: ArrayLike) -> pd.Series:
    """Alaska, where many fires are left to burn; missing everywhere else."""
    north, east = np.asarray(latitude, float), np.asarray(longitude, float)
    is_alaska = (north > 51) & ((east < -141) | (east > 172))
    by_canada = np.flatnonzero((north > 54) & (east >= -141) & (east < -129.9))
    if len(by_canada):
        is_alaska[by_canada] = locate(north[by_canada], east[by_canada])["state"] == "AK"
    return pd.Series(ALASKA, range(len(north)), dtype="str").where(is_alaska)


def fit_ground(fires: pd.DataFrame) -> Surface:
    """One layer, `known`, that has a value on ground like that of the training fires.

    For US records that is the states that they come from, within 300 km of 5 fires. For others it is
    anywhere within 60 km of 3. Either way, a few mistyped positions claim no ground.
    """
    from scipy.ndimage import binary_dilation

    grid = grid_around(fires["latitude"], fires["longitude"], _STEP_DEGREES, margin=3)
    counts = grid.totals(grid.cells(fires["latitude"], fires["longitude"]))
    latitude, longitude = grid.centres()
    candidates = np.flatnonzero(_fires_within(grid, counts, 300) >= 5)
    burned = candidates[counts.ravel()[candidates] > 0]
    in_states = burned[locate(latitude[burned], longitude[burned])["state"].notna()]
    if counts.ravel()[in_states].sum() >= 0.95 * len(fires):
        states = locate(latitude[candidates], longitude[candidates])["state"]
        known = np.zeros(grid.shape, bool)
        own = _states_of(fires)
        known.flat[candidates[states.notna() if len(own) >= _NATIONAL_STATES else states.isin(own)]] = True
        known = binary_dilation(known, np.ones((3, 3), bool))
    else:
        known = _fires_within(grid, counts, 60) >= 3
    return pack_surface(grid, {"known": np.where(known, 1.0, np.nan)})


def is_known_ground(ground: Surface, latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.bool_]:
    return np.isfinite(ground.at(latitude, longitude)["known"])


def _states_of(fires: pd.DataFrame) -> set[str]:
    """The states that hold 1% of the fires or more."""
    sample = fires.sample(min(len(fires), 20_000), random_state=0)
    shares = locate(sample["latitude"], sample["longitude"])["state"].value_counts(normalize=True)
    return set(shares.index[shares >= 0.01])


def _fires_within(grid: Grid, counts: NDArray[np.float32], km: float) -> NDArray[np.float64]:
    """Fires in the square of cells that reaches about `km` north and south."""
    from scipy.ndimage import uniform_filter

    width = 2 * max(round(km / KM_PER_DEGREE / grid.step), 1) + 1
    return np.rint(uniform_filter(counts.astype(float), width, mode="constant") * width**2)
