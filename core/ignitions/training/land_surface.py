"""A risk surface fitted on land cover, elevation and relief, so that scoring needs none of those layers.

It is built only where those layers lie beside the records. NASA's land-cover package could serve at run time,
but it brings about 100 dependencies.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...evaluation.network import activations, fit_network
from ...places.surface import Grid, Surface, grid_around, pack_surface
from ..inputs.families.land import TARGETS

_STEP_DEGREES = 0.05
_FOLDS = 5
_MOST_FIRES = 60_000
_FEWEST_FIRES = 1000

# Classes of the International Geosphere-Biosphere Programme, as MODIS maps them.
_COVERS = {
    "water": [0],
    "needleleaf": [1, 3],
    "broadleaf": [2, 4, 5],
    "shrub": [6, 7],
    "woody savanna": [8],
    "savanna": [9],
    "grass": [10],
    "wetland": [11],
    "crops": [12, 14],
    "urban": [13],
    "barren": [15, 16],
}


@dataclass(frozen=True)
class Land:
    """Standardised measures of the ground, one row for each cell of the grid that has any."""

    grid: Grid
    cells: NDArray[np.intp]
    measures: NDArray[np.float32]


def describe_land(land_cover: pd.DataFrame, elevation: pd.DataFrame) -> Land:
    """Cover shares, relief and height above the surroundings, each within about 5 and 20 km."""
    from scipy.ndimage import gaussian_filter

    grid = grid_around(land_cover["latitude"], land_cover["longitude"], _STEP_DEGREES)
    classes = _cell_means(grid, land_cover, "igbp_class")
    metres = _cell_means(grid, elevation, "elevation_m").astype(float)
    measures = [metres]
    for cells in (0.8, 4):
        measures += [
            gaussian_filter(np.isin(classes, codes).astype(float), cells) for codes in _COVERS.values()
        ]
        around = gaussian_filter(metres, cells)
        relief = np.sqrt(np.maximum(gaussian_filter(metres**2, cells) - around**2, 0))
        measures += [np.log1p(relief), np.arcsinh((metres - around) / 50)]
    near_land = np.flatnonzero(gaussian_filter(((classes > 0) & (metres != 0)).astype(float), 1) > 0)
    table = np.column_stack([measure.ravel()[near_land].astype(np.float32) for measure in measures])
    return Land(grid, near_land, ((table - table.mean(0)) / (table.std(0) + 1e-6)).clip(-4, 4))


def fit_terrain(land: Land, fires: pd.DataFrame, threshold_acres: float, seed: int = 0) -> list[Surface]:
    """The log odds that a fire on such ground reaches each of several sizes. Too few fires give none.

    Each 1° block takes its values from a network fitted on other blocks, with no position as an input.
    So no fire's own outcome, nor its neighbours', is in the values that it is trained with.
    """
    cells = land.grid.cells(fires["latitude"], fires["longitude"])
    fires = fires.assign(place=np.searchsorted(land.cells, cells))[np.isin(cells, land.cells)]
    if len(fires) < _FEWEST_FIRES:
        return []
    fires = fires.sample(min(len(fires), _MOST_FIRES), random_state=seed)
    final = fires["final_acres"].fillna(0) / threshold_acres
    in_summer = fires["discovered_at"].dt.month.between(6, 9)
    targets = pd.DataFrame({name: target(final, in_summer) for name, target in TARGETS.items()}).astype(float)
    targets = targets.loc[:, targets.count() >= _FEWEST_FIRES / 2]

    latitude, longitude = (centre[land.cells] for centre in land.grid.centres())
    fold = (2 * np.floor(latitude) + np.floor(longitude)) % _FOLDS
    place = fires["place"].to_numpy()
    if np.unique(fold[place]).size < _FOLDS:
        return []
    log_odds = np.full((len(targets.columns), np.prod(land.grid.shape)), np.nan, np.float32)
    for held_out in range(_FOLDS):
        fitted, own = fold[place] != held_out, fold == held_out
        network = fit_network(
            land.measures[place[fitted]],
            targets.to_numpy()[fitted],
            [True] * len(targets.columns),
            auxiliary_weight=1,
            hidden=(24,),
            epochs=6,
            decay=0.3,
            seed=seed,
        )
        log_odds[:, land.cells[own]] = activations(network.layers, land.measures[own])[-1].T
    return [pack_surface(land.grid, dict(zip(targets, log_odds.clip(-9, 2), strict=True)))]


def _cell_means(grid: Grid, layer: pd.DataFrame, column: str) -> NDArray[np.floating]:
    cells = grid.cells(layer["latitude"], layer["longitude"])
    return grid.totals(cells, layer[column]) / np.maximum(grid.totals(cells), 1)
