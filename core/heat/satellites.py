"""Where GOES East and West stand, and what each can see. Figures are from the product's own files."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..places.sphere import to_points_km
from ..units import EARTH_RADIUS_KM

if TYPE_CHECKING:
    from pyproj import Proj

HEIGHT_M = 35_786_023
_WESTERN = ("G17", "G18")
_NORTHWARD_RADIANS = (0.04424, 0.12824)
_STEEPEST_DEGREES = 80  # from the zenith; the product looks for no fire beyond


@cache
def projection(longitude: float) -> "Proj":
    """To the scan angles of a satellite over that longitude, times its height."""
    from pyproj import Proj

    return Proj(proj="geos", sweep="x", h=HEIGHT_M, lon_0=longitude, ellps="GRS80")


@dataclass(frozen=True)
class Post:
    longitude: float
    eastward_radians: tuple[float, float]  # the edges of its sector

    @property
    def projection(self) -> "Proj":
        return projection(self.longitude)

    def sees(self, latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.bool_]:
        x, y = np.array(self.projection(np.asarray(longitude, float), np.asarray(latitude, float))) / HEIGHT_M
        (west, east), (south, north) = self.eastward_radians, _NORTHWARD_RADIANS
        slant = np.linalg.norm(lean(to_points_km(latitude, longitude), self.longitude), axis=-1)
        is_steep = slant < np.tan(np.radians(_STEEPEST_DEGREES))
        return (x > west) & (x < east) & (y > south) & (y < north) & is_steep


EAST, WEST = Post(-75.0, (-0.10136, 0.03864)), Post(-137.0, (-0.07, 0.07))


def is_western(satellite: pd.Series) -> NDArray[np.bool_]:
    return satellite.isin(_WESTERN).to_numpy()


def lean(points_km: NDArray[np.float64], satellite_longitude: ArrayLike) -> NDArray[np.float64]:
    """How far the line of sight moves toward the satellite, over the ground, for each km that it climbs."""
    satellite = to_points_km(0, satellite_longitude) * (1 + HEIGHT_M / 1000 / EARTH_RADIUS_KM)
    up, sight = points_km / EARTH_RADIUS_KM, satellite - points_km
    return sight / (sight * up).sum(axis=-1, keepdims=True) - up
