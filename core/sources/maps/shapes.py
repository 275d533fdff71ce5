"""Shapes from GeoJSON, Esri JSON or WKB, within limits of size and depth. An unreadable one is None."""

import struct
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import shapely

from ..tables.limits import refuse_past

MAX_VERTICES = 15_000_000
MAX_SHAPE_VERTICES = 1_000_000

_DEEPEST = 8


def shapes_from_geojson(texts: list[bytes]) -> np.ndarray:
    # The reader recurses into collections, so one of absurd depth is left unread.
    texts = [text if text.count(b"{") < 1_000 else b"null" for text in texts]
    shapes = shapely.from_geojson(np.array(texts, dtype=object), on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(shapes)):
        match msgspec.json.decode(texts[row]):
            case {"type": "Polygon" | "MultiPolygon", "coordinates": _} as unclosed:
                with suppress(ValueError, TypeError, IndexError, KeyError, shapely.GEOSException):
                    shapes[row] = shapely.geometry.shape(unclosed)
    return shapes


def shapes_from_esri(texts: list[bytes]) -> tuple[np.ndarray, dict[str, Any] | None]:
    """The shapes, and the spatial reference that any of them gives."""
    shapes, reference = np.full(len(texts), None), None
    for row, text in enumerate(texts):
        with suppress(ValueError, TypeError, IndexError, AttributeError, shapely.GEOSException):
            geometry = msgspec.json.decode(text)
            reference = reference or geometry.get("spatialReference")
            shapes[row] = _esri_shape(geometry)
    return shapes, reference


def _esri_shape(geometry: dict[str, Any]) -> shapely.Geometry | None:
    def flat(path: list[list[float]]) -> list[list[float]]:
        return [point[:2] for point in path]

    match geometry:
        case {"rings": list(rings)}:
            return from_rings([shapely.LinearRing(flat(ring)) for ring in rings])
        case {"paths": list(paths)}:
            return shapely.MultiLineString([flat(path) for path in paths])
        case {"points": list(points)}:
            return shapely.MultiPoint(flat(points))
        case {"x": int(x) | float(x), "y": int(y) | float(y)}:
            return shapely.Point(x, y)
    return None


def from_rings(rings: list[shapely.LinearRing]) -> shapely.Geometry:
    """Outer rings run clockwise. Any other is a hole in the smallest of them round it, if there is one.

    One point inside a hole places it, since rounding may push its edge over the outer ring's.
    """
    areas = shapely.polygons(rings)
    edges = shapely.get_exterior_ring(areas)
    is_inner = _runs_counterclockwise(edges)
    inner, outer = np.flatnonzero(is_inner), np.flatnonzero(~is_inner)
    sizes, spots = shapely.area(areas), shapely.STRtree(shapely.point_on_surface(areas[inner]))
    outer = outer[np.argsort(sizes[outer], kind="stable")]
    around, held = spots.query(areas[outer], predicate="intersects")
    fits = sizes[inner[held]] < sizes[outer[around]]  # not so for an island in the hole
    shell_of = dict(zip(inner[held[fits]][::-1], outer[around[fits]][::-1], strict=True))
    shell = np.array([shell_of.get(ring, ring) for ring in range(len(edges))])
    order = np.lexsort((shell != np.arange(len(edges)), shell))
    return shapely.multipolygons(
        shapely.polygons(edges[order], indices=np.unique(shell[order], return_inverse=True)[1])
    )


def _runs_counterclockwise(rings: np.ndarray) -> np.ndarray:
    """By signed area. `shapely.is_ccw` asks one corner, which misleads where a ring crosses itself."""
    points, ring = shapely.get_coordinates(rings, return_index=True)
    under_sides = np.diff(points[:, 0]) * (points[1:, 1] + points[:-1, 1]) * (np.diff(ring) == 0)
    return np.bincount(ring[1:], under_sides, len(rings)) < 0


def shapes_from_wkb(blobs: Any) -> np.ndarray:
    blobs = [blob if isinstance(blob, bytes) else None for blob in blobs]
    refuse_past_vertices(np.array([len(blob or b"") // 16 for blob in blobs]))
    blobs = [blob if blob and _is_shallow(blob) else None for blob in blobs]
    return shapely.from_wkb(np.array(blobs, dtype=object), on_invalid="fix")


def _is_shallow(blob: bytes) -> bool:
    """Whether WKB is of straight-sided shapes, nested no deeper than real ones. GEOS crashes on deep ones."""
    at, unread = 0, [1]  # at each level, the shapes still to come
    with suppress(struct.error, IndexError):
        while unread and len(unread) <= _DEEPEST:
            if not unread[-1]:
                unread.pop()
                continue
            unread[-1] -= 1
            integer = struct.Struct((">I", "<I")[blob[at]]).unpack_from
            (code,) = integer(blob, at + 1)
            extra, kind = divmod(code & 0xFFFF, 1000)  # ISO counts Z and M in thousands, PostGIS in flags
            if extra > 3 or not 1 <= kind <= 7:
                return False
            vertex_bytes = 8 * (2 + (extra & 1 | code >> 31) + (extra >> 1 | code >> 30 & 1))
            at += 5 + 4 * (code >> 29 & 1)
            if kind == 1:
                at += vertex_bytes
                continue
            (count,) = integer(blob, at)
            at += 4
            if kind == 2:
                at += count * vertex_bytes
            elif kind == 3:
                for _ in range(count):
                    at += 4 + integer(blob, at)[0] * vertex_bytes
            else:
                unread.append(count)
    return not unread


def refuse_past_vertices(counts: np.ndarray) -> None:
    refuse_past(counts.max(initial=0), MAX_SHAPE_VERTICES, "vertices in one shape")
    refuse_past(counts.sum(), MAX_VERTICES, "vertices")
