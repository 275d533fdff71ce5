"""NOAA's ABI-L2-FDCC files: their names, their fire pixels, and the thinning that all heat goes through.

The mask's codes, the units and the fill values are those that the files declare in their own attributes.
"""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import UserError
from ...heat.record import PIXEL_COLUMNS, SCAN_COLUMNS, Heat, Sky
from ...heat.satellites import HEIGHT_M, is_western, projection
from .goes_sky import ScanGrid, sky_of_mask

if TYPE_CHECKING:
    import h5py

SCAN_EVERY = timedelta(minutes=5)
TIERS = {10: "good", 11: "saturated", 13: "high", 14: "medium"}  # 20 more is the same, and seen before
PIXEL = np.dtype(
    [("latitude", "<f8"), ("longitude", "<f8"), ("frp_mw", "<f8"), ("temp_k", "<f8"), ("code", "u1")]
)
MAX_FIRE_PIXELS = 20_000  # in one scan; more is a fault of the instrument

_MAX_GRID_PIXELS = 2 * 1500 * 2500
_CELL_DEGREES = 0.03
_UPLOAD = timedelta(seconds=30)  # allowed between a file's creation and its being public
_NAME = re.compile(r"ABI-L2-FDCC-M\d_(G1[6-9])_s(\d{13})\d_e\d{14}_c(\d{13})\d[^/.]*\.nc4?$", re.IGNORECASE)


class ScanError(UserError):
    """One file cannot be read. Others may be."""


@dataclass(frozen=True)
class ScanFile:
    key: str  # in its bucket or folder
    satellite: str
    time: datetime  # when the scan began, to the minute
    first_seen: datetime


@dataclass(frozen=True, eq=False)
class Scan:
    file: ScanFile
    pixels: NDArray[np.void]  # of PIXEL, before thinning
    sky: Sky


def scan_file(key: str) -> ScanFile | None:
    """What a name says, if it is that of a fire file. The time inside a file has been wrong."""
    if not (name := _NAME.search(key)):
        return None
    try:
        start, created = (_stamped(stamp) for stamp in name.group(2, 3))
    except ValueError:
        return None
    return ScanFile(key, name[1].upper(), start.replace(second=0), max(start, created) + _UPLOAD)


def one_for_each_scan(files: Iterable[ScanFile]) -> list[ScanFile]:
    """In order of time. Of a scan that was issued twice, the first stands."""
    latest_first = sorted(files, key=lambda file: (file.time, file.first_seen, file.satellite), reverse=True)
    return list({(file.satellite, file.time): file for file in latest_first}.values())[::-1]


def read_scan(file: ScanFile, content: bytes) -> Scan:
    import h5py

    name = file.key.rpartition("/")[2]
    try:
        with h5py.File(io.BytesIO(content)) as data:
            if data["Mask"].size > _MAX_GRID_PIXELS:
                raise ScanError(f"{name} is larger than a scan of the lower 48.")
            mask, x, y = data["Mask"][:], _unpacked(data["x"], slice(None)), _unpacked(data["y"], slice(None))
            rows, columns = np.divmod(np.flatnonzero(mask < 35), mask.shape[1])
            is_kept = np.isin(mask[rows, columns], [*TIERS, *(code + 20 for code in TIERS)])
            rows, columns = rows[is_kept], columns[is_kept]
            if len(rows) > MAX_FIRE_PIXELS:
                raise ScanError(f"{name} shows {len(rows):,} fires, which is a fault of the satellite.")
            above = data["goes_imager_projection"].attrs["longitude_of_projection_origin"].item()
            pixels = np.empty(len(rows), PIXEL)
            for ours, theirs in (("frp_mw", "Power"), ("temp_k", "Temp")):
                pixels[ours] = _at_pixels(data[theirs], rows, columns).round(1)
        east, north = projection(above)(x[columns] * HEIGHT_M, y[rows] * HEIGHT_M, inverse=True)
        pixels["latitude"], pixels["longitude"] = north.round(4), east.round(4)
        pixels["code"] = mask[rows, columns] % 20
        steps = ((axis[-1] - axis[0]) / (len(axis) - 1) for axis in (x, y))
        sky = sky_of_mask(mask, ScanGrid(above, x[0], y[0], *steps))
    except (OSError, KeyError, ValueError, IndexError, RuntimeError) as error:
        raise ScanError(f"{name} is cut short, or is not a GOES fire file.") from error
    return Scan(file, pixels[np.isfinite(north)], sky)


def heat_of_scans(scans: Iterable[Scan]) -> Heat:
    by_file = {scan.file: scan for scan in scans}
    ordered = [by_file[file] for file in one_for_each_scan(by_file)]
    rows = [(scan.file.time, scan.file.first_seen, scan.file.satellite, scan.sky) for scan in ordered]
    table = pd.DataFrame(rows, columns=list(SCAN_COLUMNS)).astype(SCAN_COLUMNS)
    found = pd.DataFrame(np.frombuffer(b"".join(scan.pixels.tobytes() for scan in ordered), PIXEL))
    of_scan = table.drop(columns="sky").iloc[table.index.repeat([len(scan.pixels) for scan in ordered])]
    pixels = of_scan.reset_index(drop=True).join(found).assign(tier=found["code"].map(TIERS))
    return Heat(thin(pixels[list(PIXEL_COLUMNS)].astype(PIXEL_COLUMNS)), table)


def thin(pixels: pd.DataFrame) -> pd.DataFrame:
    """As the training table was: both satellites pooled, and the highest power kept in each cell of a scan.

    A tie goes to the East. A saturated pixel has no power, so it loses to any other in its cell.
    """
    order = pd.DataFrame(
        {
            "slot": pixels["time"].dt.floor(SCAN_EVERY).array,
            "row": np.rint(pixels["latitude"].to_numpy() / _CELL_DEGREES),
            "column": np.rint(pixels["longitude"].to_numpy() / _CELL_DEGREES),
        }
    )
    ranked = np.lexsort((is_western(pixels["satellite"]), -pixels["frp_mw"].fillna(0).to_numpy()))
    kept = ranked[~order.iloc[ranked].duplicated().to_numpy()]
    return pixels.iloc[np.sort(kept)].reset_index(drop=True)


def _stamped(stamp: str) -> datetime:
    """From `YYYYDDDHHMMSS`."""
    hour, minute, second = (int(stamp[start : start + 2]) for start in (7, 9, 11))
    if not 1 <= (day := int(stamp[4:7])) <= 366:
        raise ValueError(stamp)
    return datetime(int(stamp[:4]), 1, 1, hour, minute, second, tzinfo=UTC) + timedelta(days=day - 1)


def _at_pixels(variable: "h5py.Dataset", rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray:
    """Only the chunks that hold a fire are unpacked."""
    height, width = variable.chunks or variable.shape
    values = np.empty(len(rows))
    for top, left in np.unique(np.c_[rows // height * height, columns // width * width], axis=0):
        own = (rows >= top) & (rows < top + height) & (columns >= left) & (columns < left + width)
        chunk = _unpacked(variable, np.s_[top : top + height, left : left + width])
        values[own] = chunk[rows[own] - top, columns[own] - left]
    return values


def _unpacked(variable: "h5py.Dataset", part: slice | tuple[slice, ...]) -> NDArray[np.float64]:
    """By netCDF's conventions for fill, sign and scale."""
    stored, notes = variable[part], variable.attrs
    is_fill = stored == notes.get("_FillValue", np.nan)
    if "_Unsigned" in notes and stored.dtype.kind == "i":
        stored = stored.view(f"u{stored.itemsize}")
    scaled = stored.astype(float) * notes.get("scale_factor", 1) + notes.get("add_offset", 0)
    return np.where(is_fill, np.nan, scaled)
