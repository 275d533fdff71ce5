"""Layers as KML 2.2 (OGC 07-147r2), for Google Earth, TAK and ArcGIS.

Times are fields and not `TimeStamp`s, which would bring up Google Earth's time slider and hide features.
The text is joined from strings, as a tree of elements takes seconds on a busy day. Every value that is not
our own goes through `_text`.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import shapely

from ..zones.colors import FIRE_ON_LIGHT, OFFICIAL, RISK_ON_LIGHT, ZONE_STEPS
from ..zones.geometry import Shapes
from .tables import REFRESH_SECONDS, TITLES, Layer

MEDIA_TYPE = "application/vnd.google-earth.kml+xml"

_NAMESPACE = "http://www.opengis.net/kml/2.2"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A viewer reads names and fields as HTML once it has undone the XML's escapes.
_NO_MARKUP = str.maketrans("<>", "\u2039\u203a")
_GRAY = "#8a9491"
_LABELED_RANKS = 10

Row = dict[str, Any]


def network_link(address: str) -> bytes:
    """A small file that has a viewer fetch `address` again and again."""
    link = _element("Link", href=address, refreshMode="onInterval", refreshInterval=REFRESH_SECONDS)
    return _document(_element("NetworkLink", link, name="Second Engine"))


def to_kml(layers: Iterable[Layer]) -> bytes:
    """A folder for each layer, whose name gives its time and says if it is stale."""
    styles, folders = dict[str, str](), []
    for layer in layers:
        rows = json.loads(layer.table.to_json(orient="records", date_format="iso", date_unit="s"))
        marks, field = [], cache(_field)  # most of a layer's fields repeat from row to row
        for row, shape in zip(rows, _shapes(layer.shapes), strict=True):
            look = _look(layer.name, row)
            key = "s" + "-".join(look)
            if key not in styles:
                styles[key] = _style(key, *look)
            label = "STALE " * row["is_stale"] + _label(layer.name, row)
            fields = (
                field(name, str(value).lower() if isinstance(value, bool) else str(value))
                for name, value in row.items()
                if value is not None and name != "name"
            )
            inner = _element("ExtendedData", *fields), shape
            marks.append(_element("Placemark", *inner, name=label, styleUrl=f"#{key}"))
        folders.append(_element("Folder", *marks, name=_title(layer)))
    return _document(*styles.values(), *folders)


def _title(layer: Layer) -> str:
    title = f"{TITLES[layer.name]}, {layer.as_of:%d %b %H:%M} UTC"
    if not layer.stale_sources:
        return title
    return f"{'UNKNOWN' if layer.is_unknown else 'STALE'} {title} (lacks: {', '.join(layer.stale_sources)})"


def _label(layer: str, row: Row) -> str:
    if layer == "ranked":
        return f"{row['rank']}. " * bool(row["rank"]) + (row["name"] or row["fire_id"])
    if layer == "zones":
        return row["zone_name"] or row["zone_id"]
    if layer == "scenario":
        return f"{row['fire_name']}: scenario, {row['hours']:g} h"
    return row["fire_name"] or "Heat with no report yet"


def _look(layer: str, row: Row) -> tuple[str, str, str]:
    """The colors of outline and fill, and the size of the label."""
    if layer == "ranked":
        is_grave = row["group"] in ("already_large", "flagged")
        color = FIRE_ON_LIGHT if is_grave else RISK_ON_LIGHT[2] if row["rank"] else _GRAY
        is_labeled = is_grave or (row["rank"] or _LABELED_RANKS + 1) <= _LABELED_RANKS
        return _color(color), _color(color), str(int(is_labeled))
    if layer == "zones":
        outline, chance = _color(OFFICIAL.get(row["official_status"], _GRAY)), row["prob_24h"]
        fill = _GRAY if chance is None else RISK_ON_LIGHT[bisect_right(ZONE_STEPS, chance)]
        return outline, _color(FIRE_ON_LIGHT, 0.3) if row["status"] == "within" else _color(fill, 0.5), "0"
    if layer == "scenario":
        return _color("#ffffff"), _color("#ffffff", 0), "0"
    return _color(FIRE_ON_LIGHT), _color(FIRE_ON_LIGHT, 0.8 if layer == "fires" else 0.45), "0"


def _color(color: str, opacity: float = 1) -> str:
    """KML writes opacity, blue, green, red."""
    return bytes([round(255 * opacity), *bytes.fromhex(color[1:])[::-1]]).hex()


def _style(key: str, outline: str, fill: str, label_size: str) -> str:
    parts = (
        _element("IconStyle", color=fill),
        _element("LabelStyle", scale=label_size),
        _element("LineStyle", color=outline, width=2),
        _element("PolyStyle", color=fill),
    )
    return f'<Style id="{key}">{"".join(parts)}</Style>'


def _field(name: str, value: str) -> str:
    return f'<Data name="{name}"><value>{_text(value)}</value></Data>'


def _shapes(shapes: Shapes) -> list[str]:
    """Each point or area as its element. A missing shape has none."""
    is_point = shapely.get_type_id(shapes) == shapely.GeometryType.POINT
    areas = shapely.orient_polygons(np.where(is_point, np.array(None), shapes))
    parts, owners = shapely.get_parts(areas, return_index=True)
    rings, part_of = shapely.get_rings(parts, return_index=True)
    edges, polygons = [list[str]() for _ in parts], [list[str]() for _ in shapes]
    for part, coordinates in zip(part_of, _coordinates(rings), strict=True):
        side = "innerBoundaryIs" if edges[part] else "outerBoundaryIs"
        edges[part].append(_element(side, _element("LinearRing", coordinates)))
    for owner, own in zip(owners, edges, strict=True):
        polygons[owner].append(_element("Polygon", *own))
    written = [
        "" if area is None else _element("MultiGeometry", *own)
        for area, own in zip(areas, polygons, strict=True)
    ]
    for row, coordinates in zip(np.flatnonzero(is_point), _coordinates(shapes[is_point]), strict=True):
        written[row] = _element("Point", coordinates)
    return written


def _coordinates(shapes: Shapes) -> list[str]:
    counts, numbers = shapely.get_num_coordinates(shapes), shapely.get_coordinates(shapes)
    return [
        _element(
            "coordinates", " ".join(["%.5f,%.5f"] * count) % (*numbers[end - count : end].ravel().tolist(),)
        )
        for count, end in zip(counts, counts.cumsum(), strict=True)
    ]


def _document(*inner: str) -> bytes:
    document = _element("Document", *inner, name="Second Engine")
    return f"<?xml version='1.0' encoding='utf-8'?>\n<kml xmlns=\"{_NAMESPACE}\">{document}</kml>".encode()


def _element(tag: str, *inner: str, **values: object) -> str:
    """With a child for each of `values`, and then the `inner` elements."""
    children = "".join(f"<{name}>{_text(value)}</{name}>" for name, value in values.items())
    return f"<{tag}>{children}{''.join(inner)}</{tag}>"


def _text(value: object) -> str:
    return escape(_NOT_XML.sub(" ", str(value)).translate(_NO_MARKUP))
