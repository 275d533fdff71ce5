"""One parser for each map format. None follows a link, runs a query or opens a file that the data names.

GDAL picks its driver from a file's content, and some drivers fetch whatever that content asks for. So it
sees only the tables of file geodatabases, checked by their first bytes and copied alone into an empty folder.
"""

import html
import json
import re
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree import ElementTree

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import shapely

from ...errors import UserError
from ...extras import lacking_extra
from ..feeds.arcgis import error_in, has_more
from ..tables.json_records import feature_table
from ..tables.limits import MB, refuse_past, refuse_past_bytes
from .shapes import MAX_VERTICES, refuse_past_vertices, shapes_from_esri, shapes_from_geojson, shapes_from_wkb

MAX_MAP_BYTES = 400 * MB  # unpacked; California's 26,000 zones are about 150 MB of GeoJSON
MAX_SHAPES = 500_000
GEODATABASE_TABLE = re.compile(r"a[0-9a-f]{8}\.gdbtabl[ex]")

_MAX_OBJECTS = 10 * MAX_SHAPES  # counted before parsing, which takes far more memory than the text
_SHAPEFILE_MARK = b"\x00\x00\x27\x0a"
_GEODATABASE_MARKS = (b"\x03\0\0\0", b"\x04\0\0\0")
_GEOPACKAGE_ENVELOPE_BYTES = (0, 32, 48, 48, 64)
_FIRST_ESRI_CODE = 32_768
_NAN = re.compile(r'(":\s?|[\[,]\s*)(?:NaN|-?Infinity)(?=\s*[,\]}])')
_DESCRIPTION_ROW = re.compile(r"<t[dh]\b[^<>]*>([^<]+)</t[dh]>\s*<td\b[^<>]*>([^<]*)</td>", re.I)


@dataclass(frozen=True)
class MapLayer:
    name: str
    fields: pd.DataFrame
    shapes: np.ndarray  # None where a shape is absent or unreadable
    crs: str | None = None


class _GeoJsonFeature(msgspec.Struct, gc=False):
    properties: dict[str, Any] | None = None
    geometry: msgspec.Raw = msgspec.Raw(b"null")
    id: Any = None
    attributes: dict[str, Any] | None = None  # Esri's name for the properties


class _GeoJsonCollection(_GeoJsonFeature):
    features: list[_GeoJsonFeature] | None = None
    coordinates: msgspec.Raw = msgspec.Raw(b"")  # a bare geometry is GeoJSON too
    crs: dict[str, Any] | None = None
    spatialReference: dict[str, Any] | None = None
    error: Any = None
    exceededTransferLimit: bool = False


def parse_json(data: bytes) -> MapLayer:
    """GeoJSON, or the Esri JSON that ArcGIS services and tools write."""
    refuse_past(data.count(b"{"), _MAX_OBJECTS, "JSON objects")
    refuse_past(data.count(b"["), MAX_VERTICES + _MAX_OBJECTS, "JSON lists")
    text = data.decode(json.detect_encoding(data))
    # Python's own writer leaves NaN and Infinity, which JSON does not have.
    document = msgspec.json.decode(
        _NAN.sub(r"\1null", text) if "NaN" in text or "Infinity" in text else text, type=_GeoJsonCollection
    )
    if fault := error_in({"error": document.error}):
        raise UserError(f"it holds a service's error, not data: {fault}")
    if has_more(msgspec.structs.asdict(document)):
        raise UserError("it is only the first page of a longer reply. Download the whole layer.")
    match document.crs:
        case None:
            crs = None
        case {"properties": {"name": str(crs)}}:
            pass
        case _:
            raise UserError("its coordinate system is a link, which we do not follow. Save it in WGS 84.")
    if len(document.coordinates):
        document.geometry = msgspec.Raw(text.encode())
    features = [document] if document.features is None else document.features
    refuse_past(len(features), MAX_SHAPES, "shapes")
    texts = [bytes(feature.geometry) for feature in features]
    refuse_past_vertices(np.array([text.count(b"[") for text in texts]))
    if document.spatialReference or any(feature.attributes is not None for feature in features):
        records = [{"properties": feature.attributes or {}} for feature in features]
        shapes, reference = shapes_from_esri(texts)
        return MapLayer("", feature_table(records), shapes, _esri_crs(document.spatialReference or reference))
    ids = [{} if feature.id is None else {"feature_id": feature.id} for feature in features]
    records = [{"properties": id_ | (one.properties or {})} for id_, one in zip(ids, features, strict=True)]
    return MapLayer("", feature_table(records), shapes_from_geojson(texts), crs)


def _esri_crs(reference: dict[str, Any] | None) -> str | None:
    match reference:
        case {"latestWkid": int(code)} | {"wkid": int(code)}:
            return f"{'EPSG' if code < _FIRST_ESRI_CODE else 'ESRI'}:{code}"
        case {"wkt": str(definition)}:
            return definition
    return None


def parse_kml(data: bytes) -> MapLayer:
    class Builder(ElementTree.TreeBuilder):
        def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
            raise UserError("it declares a document type, which KML never needs.")

    refuse_past(data.count(b"<"), 2 * _MAX_OBJECTS, "XML tags")
    root = ElementTree.fromstring(data, ElementTree.XMLParser(target=Builder()))
    marks = root.findall(".//{*}Placemark")
    if not marks:
        is_link = root.find(".//{*}NetworkLink") is not None
        raise UserError(
            "it holds only a link to a map elsewhere, which we do not follow. Save that map itself."
            if is_link
            else "it is XML, but not KML with placemarks."
        )
    refuse_past(len(marks), MAX_SHAPES, "shapes")
    if any(mark.find(".//{*}Placemark") is not None for mark in marks):
        raise UserError("it has placemarks inside placemarks, which KML does not allow.")
    commas = [
        sum((part.text or "").count(",") for part in mark.iterfind(".//{*}coordinates")) for mark in marks
    ]
    refuse_past_vertices(np.array(commas) // 2)
    shapes = np.array([_placemark_shape(mark) for mark in marks], dtype=object)
    return MapLayer("", feature_table([{"properties": _placemark_fields(mark)} for mark in marks]), shapes)


def _placemark_fields(mark: ElementTree.Element) -> dict[str, str | None]:
    """From ExtendedData, or from the table that ArcGIS writes into the description."""
    rows = _DESCRIPTION_ROW.findall(mark.findtext("{*}description") or "")
    fields: dict[str, str | None] = {html.unescape(key).strip(): html.unescape(value) for key, value in rows}
    fields |= {data.get("name", ""): data.findtext("{*}value") for data in mark.iterfind(".//{*}Data")}
    fields |= {data.get("name", ""): data.text for data in mark.iterfind(".//{*}SimpleData")}
    time = mark.findtext("{*}TimeStamp/{*}when") or mark.findtext("{*}TimeSpan/{*}begin")
    own = {"placemark": mark.findtext("{*}name"), "placemark_time": time}
    return fields | {name: text for name, text in own.items() if text}


def _placemark_shape(mark: ElementTree.Element) -> shapely.Geometry | None:
    def paths(parent: ElementTree.Element, where: str) -> list[list[list[float]]]:
        texts = (found.text or "" for found in parent.iterfind(f"{where}/{{*}}coordinates"))
        points = (re.sub(r" ?, ?", ",", " ".join(text.split())).split() for text in texts)
        return [[[float(value) for value in point.split(",")[:2]] for point in path] for path in points]

    try:
        parts = [
            shapely.Polygon(paths(polygon, "{*}outerBoundaryIs/*")[0], paths(polygon, "{*}innerBoundaryIs/*"))
            for polygon in mark.iterfind(".//{*}Polygon")
        ]
        parts = parts or [shapely.LineString(path) for path in paths(mark, ".//{*}LineString")]
        parts = parts or [shapely.MultiPoint(path) for path in paths(mark, ".//{*}Point")]
    except (ValueError, IndexError, shapely.GEOSException):
        return None
    return parts[0] if len(parts) == 1 else shapely.GeometryCollection(parts)


def parse_geoparquet(data: bytes) -> MapLayer:
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    if b"geo" not in (about.metadata or {}):
        raise UserError("it is Parquet with no shapes, not GeoParquet.")
    refuse_past(about.num_rows, MAX_SHAPES, "shapes")
    geo = json.loads(about.metadata[b"geo"])
    column = geo["primary_column"]
    if geo["columns"][column]["encoding"].upper() != "WKB":
        raise UserError("its shapes are not stored as WKB. Save it with GeoParquet's default encoding.")
    unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    refuse_past_bytes(unpacked, MAX_MAP_BYTES, "unpacked")
    # One value can stand for any number of rows, so the stated size proves little until they are read.
    batches, unpacked = [], 0
    names = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    for batch in file.iter_batches(batch_size=64, columns=names):
        batches.append(batch)
        refuse_past_bytes(unpacked := unpacked + batch.nbytes, MAX_MAP_BYTES, "unpacked")
    if not batches:
        return MapLayer("", pd.DataFrame(), np.empty(0, dtype=object))
    table = pa.Table.from_batches(batches).to_pandas(ignore_metadata=True)
    match geo["columns"][column].get("crs"):
        case {"id": {"authority": authority, "code": code}}:
            crs = f"{authority}:{code}"
        case dict(definition):
            crs = json.dumps(definition, ensure_ascii=False)
        case other:
            crs = other
    return MapLayer("", table.drop(columns=column), shapes_from_wkb(table[column].tolist()), crs)


def parse_geopackage(data: bytes) -> list[MapLayer]:
    """Plain tables only: a view or a computed column is a query that the file's author wrote."""
    with closing(sqlite3.connect(":memory:")) as database:
        # Bytes 18 and 19 mark a write-ahead log, which a database in memory cannot have.
        database.deserialize(data[:18] + b"\x01\x01" + data[20:])
        database.execute("PRAGMA trusted_schema = OFF")
        tables = {
            name
            for (name,) in database.execute("SELECT name FROM pragma_table_list WHERE type = 'table'")
            if not database.execute("SELECT 1 FROM pragma_table_xinfo(?) WHERE hidden", [name]).fetchone()
        }
        if not tables >= {"gpkg_geometry_columns", "gpkg_spatial_ref_sys"}:
            raise UserError("it is a database, but not a GeoPackage with shapes.")
        listed = database.execute(
            "SELECT table_name, column_name, organization, organization_coordsys_id, definition "
            "FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id) LIMIT 1000"
        )
        layers = []
        for name, (column, authority, code, definition) in {row[0]: row[1:] for row in listed}.items():
            if name not in tables:
                continue
            quoted = name.replace('"', '""')
            table = pd.read_sql(f'SELECT * FROM "{quoted}" LIMIT {MAX_SHAPES + 1}', database)
            refuse_past(len(table), MAX_SHAPES, "shapes")
            blobs = [_without_header(blob) for blob in table.pop(column)]
            is_coded = authority.upper() in ("EPSG", "ESRI")
            crs = f"{authority}:{code}" if is_coded else None if code <= 0 else definition
            layers.append(MapLayer(name, table, shapes_from_wkb(blobs), crs))
        return layers


def _without_header(blob: Any) -> bytes | None:
    if not isinstance(blob, bytes):
        return None
    return blob[8 + _GEOPACKAGE_ENVELOPE_BYTES[blob[3] >> 1 & 7] :]


def parse_shapefile(name: str, parts: Mapping[str, bytes]) -> list[MapLayer]:
    """`parts` holds the content of each file by its suffix, such as "shp"."""
    from .shapefiles import read_shapefile

    if missing := [f".{suffix}" for suffix in ("shx", "dbf") if suffix not in parts]:
        raise UserError(f"its shapefile has no {' or '.join(missing)} file. Zip all of its files together.")
    if not parts["shp"].startswith(_SHAPEFILE_MARK):
        raise UserError("its .shp file is not a shapefile.")
    # The index gives each record's length in 2-byte words, and a vertex takes 16 bytes or more.
    words = np.frombuffer(parts["shx"], ">u4", offset=100)[1::2].astype(np.int64)
    refuse_past(len(words), MAX_SHAPES, "shapes")
    refuse_past_vertices(words // 8)
    return [MapLayer(name, *read_shapefile(parts), parts.get("prj", b"").decode("utf-8-sig", "replace"))]


def parse_geodatabase(parts: Mapping[str, bytes]) -> list[MapLayer]:
    """`parts` holds the content of each of a .gdb folder's `GEODATABASE_TABLE` files, by its name."""
    if not all(content.startswith(_GEODATABASE_MARKS) for content in parts.values()):
        raise UserError("its geodatabase is damaged.")
    if lacking := lacking_extra("geodatabase", "reading it as it is"):
        raise UserError(f"it is a geodatabase. Export it as a GeoPackage or a shapefile, since {lacking}")
    with TemporaryDirectory(suffix=".gdb") as folder:
        for name, content in parts.items():
            Path(folder, name).write_bytes(content)
        return _read_with_gdal(Path(folder))


def _read_with_gdal(path: Path) -> list[MapLayer]:
    from pyogrio import list_layers
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import read

    layers, vertices = [], 0
    try:
        for name in (name for name, shape_type in list_layers(path) if shape_type):
            about, _, blobs, columns = read(path, layer=name, force_2d=True, datetime_as_string=True)
            refuse_past(len(blobs), MAX_SHAPES, "shapes")
            fields = pd.DataFrame(dict(zip(about["fields"], columns, strict=True)), index=range(len(blobs)))
            layers.append(MapLayer(name, fields, shapes_from_wkb(blobs), about["crs"]))
            vertices += shapely.get_num_coordinates(layers[-1].shapes).sum()
            refuse_past(vertices, MAX_VERTICES, "vertices")
    except (DataLayerError, DataSourceError) as error:
        raise UserError("its geodatabase is damaged, or of a kind that we cannot read.") from error
    return layers
