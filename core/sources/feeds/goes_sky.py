"""Where one GOES scan could have shown a fire, from the product's `Mask`."""

import struct
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from ...heat.satellites import HEIGHT_M, projection

_BLOCK = 2  # pixels on a side: 4 km or more. Parallax moves no ground further than one block.
_SEARCHED = (100, 10, 11, 13, 14, 30, 31, 33, 34)  # no fire, or a fire that we keep
_NEVER_SEARCHED = (40, 150, 151, 152, 153)  # space, water, coast and bright desert
_BLIND, _HIDDEN = 1, 2
_KINDS = np.full(256, _HIDDEN, np.uint8)  # cloud, glint, bad input, and a fire too doubtful to keep
_KINDS[list(_SEARCHED)], _KINDS[list(_NEVER_SEARCHED)] = 0, _BLIND
_OUTSIDE = 2**32 - 1
_HEADER = struct.Struct("<5d2I")


@dataclass(frozen=True)
class ScanGrid:
    longitude: float  # of the satellite
    first_x: float  # scan angles in radians, at the center of the first pixel
    first_y: float
    step_x: float
    step_y: float


@dataclass(frozen=True, eq=False)
class MaskSky:
    """The runs of clear blocks, row after row. They are unpacked when first asked about."""

    packed: bytes

    def is_clear(self, latitude: NDArray[np.float64], longitude: NDArray[np.float64]) -> NDArray[np.bool_]:
        blocks = _blocks_at(self.packed[: _HEADER.size], np.array([longitude, latitude], float).tobytes())
        return (self._edges.searchsorted(blocks, "right") & 1).astype(bool) & (blocks != _OUTSIDE)

    @cached_property
    def _edges(self) -> NDArray[np.uint32]:
        return np.frombuffer(zlib.decompress(self.packed[_HEADER.size :]), "<u4").cumsum(dtype=np.uint32)


class UnknownSky:
    """Of a scan whose cloud is no longer held. Its fires count, and it clears no ground."""

    def is_clear(self, latitude: NDArray[np.float64], longitude: NDArray[np.float64]) -> NDArray[np.bool_]:
        return np.zeros(len(latitude), dtype=bool)


UNKNOWN_SKY = UnknownSky()


def sky_of_mask(mask: NDArray[np.int16], grid: ScanGrid) -> MaskSky:
    """A block is clear if all of it was searched, and nothing hid it or a block beside it."""
    rows, columns = (size // _BLOCK for size in mask.shape)
    codes = mask[: rows * _BLOCK, : columns * _BLOCK].astype(np.uint8).tobytes()
    kinds = np.frombuffer(codes.translate(_KINDS.tobytes()), np.uint8).reshape(rows, _BLOCK, -1).max(axis=1)
    blocks = reduce(np.maximum, (kinds[:, start::_BLOCK] for start in range(_BLOCK)))
    hidden = np.pad(blocks == _HIDDEN, 1)
    hidden = hidden[:-2] | hidden[1:-1] | hidden[2:]
    is_clear = (blocks == 0) & ~(hidden[:, :-2] | hidden[:, 1:-1] | hidden[:, 2:])
    edges = np.flatnonzero(np.diff(is_clear.ravel(), prepend=False))
    header = _HEADER.pack(grid.longitude, grid.first_x, grid.first_y, grid.step_x, grid.step_y, rows, columns)
    return MaskSky(header + zlib.compress(np.diff(edges, prepend=0).astype("<u4").tobytes()))


@lru_cache(maxsize=4)
def _blocks_at(header: bytes, places: bytes) -> NDArray[np.uint32]:
    """Remembered, since places under cloud are asked about in scan after scan."""
    above, first_x, first_y, step_x, step_y, rows, columns = _HEADER.unpack(header)
    x, y = projection(above)(*np.frombuffer(places).reshape(2, -1))
    column = np.floor(((x / HEIGHT_M - first_x) / step_x + 0.5) / _BLOCK).clip(-1, columns)
    row = np.floor(((y / HEIGHT_M - first_y) / step_y + 0.5) / _BLOCK).clip(-1, rows)
    is_inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    return np.where(is_inside, row * columns + column, _OUTSIDE).astype(np.uint32)
