"""Fits the surfaces of past fires and reporting habits, as they stood at each time."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csc_array

from ...evaluation.tally import Floats
from ...places.surface import Grid, Surface, grid_around, pack_surface
from ..inputs.families.past_fires import DENSITY, OF_FINAL_SIZE, OF_GROWTH, SCALES
from ..inputs.families.reporting_habits import HABITS

_SMOOTHING_CELLS = 1.5  # of each scale
_REACH_CELLS = 5  # three times that, rounded up
# A place with few fires leans toward the average. The lean grows with the records, so that a value means
# the same in the first year of training as in service.
_PRIOR_SHARE_OF_FIRES = 1 / 3000
_PRIOR_FIRES_BOUNDS = (1, 100)
_FEWEST_FIRES = 200
_MOST_CUTOFFS = 60
_MEASURES = OF_FINAL_SIZE | OF_GROWTH | HABITS


def fit_place_history(fires: pd.DataFrame, grids: dict[str, Grid], threshold_acres: float) -> list[Surface]:
    """Surfaces from the first reports of fires that have ended. Too few fires give none."""
    return _fit_surfaces(_places(fires, grids), _traits(fires, threshold_acres), grids)


def _fit_surfaces(places: NDArray[np.intp], traits: pd.DataFrame, grids: dict[str, Grid]) -> list[Surface]:
    fires = len(traits)
    if fires < _FEWEST_FIRES:
        return []
    measured = {
        name: traits[name].to_numpy() for name in (OF_FINAL_SIZE if traits["habit_unsized"].all() else traits)
    }
    varied = {
        name: trait for name, trait in measured.items() if np.fmin.reduce(trait) < np.fmax.reduce(trait)
    }
    prior = float(np.clip(fires * _PRIOR_SHARE_OF_FIRES, *_PRIOR_FIRES_BOUNDS))
    surfaces = []
    for (scale, grid), cells in zip(grids.items(), places, strict=True):
        slots, (count, *sums) = _nearby_totals(grid, cells, [np.ones(fires), *varied.values()])
        layers = {f"{DENSITY}_{scale}": np.log(0.5 + count * (50_000 / fires))}
        for (name, trait), total in zip(varied.items(), sums, strict=True):
            mean = (total + np.float32(prior * trait.mean())) / (count + prior)
            layers[f"{name}_{scale}"] = np.sqrt(mean)  # spends the few steps on small shares
        packed = pack_surface(grid, layers)
        surfaces.append(replace(packed, codes=packed.codes.take(slots, axis=1)))
    return surfaces


def _nearby_totals(
    grid: Grid, cells: NDArray[np.intp], amounts: list[Floats]
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Gaussian-weighted totals of each amount, and each cell's slot among them.

    As `scipy.ndimage.gaussian_filter` gives them, but most of a grid is far from any fire, and shares a slot.
    """
    size, is_inside = grid.rows * grid.columns, cells >= 0
    cells, own = np.unique(cells[is_inside], return_inverse=True)
    totals = np.column_stack([np.bincount(own, amount[is_inside]) for amount in amounts]).astype(np.float32)
    offsets = np.arange(-_REACH_CELLS, _REACH_CELLS + 1)
    weights = np.exp(-0.5 / _SMOOTHING_CELLS**2 * offsets**2)
    for length, stride in ((grid.rows, grid.columns), (grid.columns, 1)):
        mirrored = np.pad(np.arange(length), _REACH_CELLS, "symmetric")
        moves = (sliding_window_view(mirrored, len(offsets)) - np.arange(length)[:, None]) * stride
        reached = (cells[:, None] + moves[cells // stride % length]).ravel()
        is_reached = np.zeros(size, bool)
        is_reached[reached] = True
        cells = np.flatnonzero(is_reached)
        slots = np.full(size, len(cells))
        slots[cells] = np.arange(len(cells))
        spread = csc_array(
            (
                np.tile(weights / weights.sum(), len(totals)),
                slots[reached],
                np.arange(len(totals) + 1) * len(offsets),
            ),
            (min(len(cells) + 1, size), len(totals)),
        )
        by_slot = (spread @ totals).astype(np.float32)
        totals = by_slot[: len(cells)]
    return slots, np.ascontiguousarray(by_slot.T) * np.float32(2 * np.pi * _SMOOTHING_CELLS**2)


def history_grids(fires: pd.DataFrame) -> dict[str, Grid]:
    return {
        scale: grid_around(fires["latitude"], fires["longitude"], step, margin=3)
        for scale, step in SCALES.items()
    }


def history_known_then(
    rows: pd.DataFrame, fires: pd.DataFrame, grids: dict[str, Grid], threshold_acres: float
) -> pd.DataFrame:
    """Each training row's place history, from fires that had ended before its own was discovered.

    Surfaces are refitted each month (less often in long records), and a row takes the last before it.
    """
    places, traits = _places(fires, grids), _traits(fires, threshold_acres)
    north, east = rows["latitude"].to_numpy(), rows["longitude"].to_numpy()
    discovered = rows["discovered_at"]
    months = pd.date_range(discovered.min().normalize(), discovered.max(), freq="MS")
    cutoffs = months[:: -(-len(months) // _MOST_CUTOFFS) or 1]
    period = cutoffs.searchsorted(discovered, side="right") - 1
    columns: dict[str, NDArray[np.float32]] = defaultdict(lambda: np.full(len(rows), np.nan, np.float32))
    for number, cutoff in enumerate(cutoffs):
        own, has_ended = period == number, (fires["ended_at"] < cutoff).to_numpy()
        for surface in _fit_surfaces(places[:, has_ended], traits[has_ended], grids):
            for name, values in surface.at(north[own], east[own]).items():
                columns[name][own] = values
    return pd.DataFrame(columns, index=rows.index)


def _places(fires: pd.DataFrame, grids: dict[str, Grid]) -> NDArray[np.intp]:
    return np.array([grid.cells(fires["latitude"], fires["longitude"]) for grid in grids.values()])


def _traits(fires: pd.DataFrame, threshold_acres: float) -> pd.DataFrame:
    return pd.DataFrame({name: of(fires, threshold_acres).to_numpy(float) for name, of in _MEASURES.items()})
