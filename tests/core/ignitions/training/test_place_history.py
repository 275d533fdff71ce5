import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter

from core.ignitions.training.place_history import fit_place_history
from core.places.surface import Grid, pack_surface


@pytest.mark.parametrize(
    "grid",
    [Grid(30, -125, 0.1, 150, 200), Grid(38.5, -118.5, 0.1, 12, 14), Grid(0, 0, 0.1, 20, 20)],
    ids=["mostly empty", "fires on every side and beyond", "no fire on it"],
)
def test_surfaces_are_those_of_scipys_filter_over_the_whole_grid(grid):
    random = np.random.default_rng(0)
    north, east, final = random.normal(39, 1, 500), random.normal(-118, 1, 500), random.exponential(50, 500)
    unknown = dict.fromkeys(["acres", "age_hours", "percent_contained", "cause"], np.nan)
    fires = pd.DataFrame({"latitude": north, "longitude": east, "final_acres": final, **unknown})
    (surface,) = fit_place_history(fires, {"near": grid}, 100)

    def nearby(amounts):
        totals = grid.totals(grid.cells(north, east), amounts)
        return gaussian_filter(totals, 1.5, truncate=3) * np.float32(2 * np.pi * 1.5**2)

    count, layers = nearby(None), {}
    layers["past_fires_near"] = np.log(0.5 + count * 100)
    for name, trait in {"past_escalated_near": final >= 100, "past_reached_tenth_near": final >= 10}.items():
        layers[name] = np.sqrt((nearby(trait) + np.float32(trait.mean())) / (count + 1))
    expected = pack_surface(grid, layers)
    assert (surface.names, surface.low, surface.high) == (expected.names, expected.low, expected.high)
    assert np.array_equal(surface.codes, expected.codes)
