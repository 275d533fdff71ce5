"""Coasts and borders for a map with no network, from GSHHG (Wessel and Smith), under the LGPL."""

from functools import cache

import numpy as np
import shapely

from .counties import county_lines
from .tables import open_table

_KINDS = ("coast", "country", "state")
_COUNTIES_UNDER_DEGREES = 16
_STEPS_ACROSS = 1500  # finer detail than this is under a pixel


@cache
def _lines(kind: str, detail: str) -> shapely.STRtree:
    table = open_table("borders")
    row = table.select(["kind", "detail"]).to_pylist().index({"kind": kind, "detail": detail})
    counts = np.frombuffer(table["counts"][row].as_buffer(), "<i4")
    points = np.frombuffer(table["points"][row].as_buffer(), "<f4").reshape(-1, 2)
    return shapely.STRtree(shapely.linestrings(points, indices=np.repeat(np.arange(len(counts)), counts)))


def border_lines(bounds: tuple[float, float, float, float]) -> dict[str, list[list[list[float]]]]:
    """Paths of [longitude, latitude] within (west, south, east, north): coast, country, state, county."""
    west, south, east, north = bounds
    span = max(east - west, north - south)
    is_close = span < _COUNTIES_UNDER_DEGREES
    trees = {kind: _lines(kind, "i" if is_close else "l") for kind in _KINDS}
    kinds = {kind: tree.geometries[np.sort(tree.query(shapely.box(*bounds)))] for kind, tree in trees.items()}
    kinds["county"] = county_lines(bounds) if is_close else np.empty(0, dtype=object)
    return {kind: _paths(lines, bounds, span / _STEPS_ACROSS) for kind, lines in kinds.items()}


def _paths(
    lines: np.ndarray, bounds: tuple[float, float, float, float], step: float
) -> list[list[list[float]]]:
    parts = shapely.get_parts(shapely.clip_by_rect(lines, *bounds))
    visible = shapely.simplify(parts[shapely.length(parts) > 8 * step], step, preserve_topology=False)
    return [shapely.get_coordinates(line).round(3).tolist() for line in visible]
