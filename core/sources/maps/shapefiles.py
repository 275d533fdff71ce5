"""A shapefile's shapes and fields, from the content of its files."""

import codecs
import io
import re
import struct
import warnings
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain

import numpy as np
import pandas as pd
import shapefile
import shapely

from ...errors import UserError
from .shapes import from_rings

# A .dbf may name its code page in byte 29, as dBASE numbered them.
_CODE_PAGES = {1: 437, 2: 850, 3: 1252, 0x1B: 437, 0x1D: 850, 0x37: 850, 0x58: 1252, 0x59: 1252}
_CODE_PAGES |= {0x13: 932, 0x4D: 936, 0x4E: 949, 0x4F: 950, 0x64: 852, 0x65: 866, 0x7C: 874}
_CODE_PAGES |= {0xC8: 1250, 0xC9: 1251, 0xCA: 1254, 0xCB: 1253, 0xCC: 1257}
_NUMBERS = ("N", "F")
_DAMAGED = "its shapefile is damaged, or of a kind that we cannot read."


def read_shapefile(parts: Mapping[str, bytes]) -> tuple[pd.DataFrame, np.ndarray]:
    """`parts` holds each file's content by its suffix. A record marked as deleted is left out."""
    places = 2 * np.frombuffer(parts["shx"], ">u4", offset=100).astype(np.int64).reshape(-1, 2)
    if (places.sum(axis=1) + 8 > len(parts["shp"])).any():
        raise UserError("its .shp file is cut short.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="shapefile")  # of padding and other harmless habits
            table = shapefile.DbfReader(
                io.BytesIO(_plain_table(parts["dbf"])), encoding=_encoding(parts), encodingErrors="replace"
            )
            if len(table) != len(places):
                raise UserError(f"its shapefile has {len(places):,} shapes, but fields for {len(table):,}.")
            # Numbers are taken as text, since PyShp would make one with a decimal comma missing.
            declared, text = list(table.data_fields), shapefile.FieldType.C
            table.data_fields[:] = [
                field._replace(field_type=text) if field.field_type in _NUMBERS else field
                for field in declared
            ]
            records = table.records(deleted_as_None=True)
            drawn = shapefile.ShpReader(io.BytesIO(parts["shp"]))
            shapes = [
                _shape(_record(drawn, row, place))
                for row, place in enumerate(places.tolist())
                if records[row] is not None
            ]
    except (shapefile.ShapefileException, struct.error, MemoryError) as error:
        raise UserError(_DAMAGED) from error
    kept = [record for record in records if record is not None]
    fields = {
        field.name: _column(field, [record[at] for record in kept]) for at, field in enumerate(declared)
    }
    return pd.DataFrame(fields, index=range(len(kept))), np.array(shapes, dtype=object)


def _plain_table(dbf: bytes) -> bytes:
    """Without what FoxPro and others write after the list of fields, which PyShp would take for more."""
    length = int.from_bytes(dbf[8:10], "little")
    if (fields := dbf[32:length:32].find(b"\r")) < 0:
        return dbf
    end = 32 + 32 * fields + 1
    return dbf[:8] + end.to_bytes(2, "little") + dbf[10:end] + dbf[length:]


def _encoding(parts: Mapping[str, bytes]) -> str:
    """By the .cpg file, which may say "UTF-8", "ANSI 1252" or "88591"; else by the .dbf; else Latin-1."""
    named = parts.get("cpg", b"").decode("ascii", "ignore").strip()
    named = re.sub(r"^(ANSI |OEM )?(?=\d)", "cp", re.sub(r"^8859-?", "iso8859-", named), flags=re.I)
    with suppress(LookupError, ValueError):
        b" ".decode(named, "replace")  # which refuses a codec that is not for text
        return codecs.lookup(named).name
    page = _CODE_PAGES.get(int.from_bytes(parts["dbf"][29:30]))
    return f"cp{page}" if page else "latin-1"


def _column(field: shapefile.Field, values: list) -> np.ndarray:
    if field.field_type == "D":
        return pd.to_datetime(pd.Series(values, dtype=object), errors="coerce").to_numpy("datetime64[s]")
    if field.field_type == "L":
        return np.array(values, float if None in values else None)
    texts = np.array([value.partition("\0")[0].strip(" ") or None for value in values], dtype=object)
    if field.field_type in _NUMBERS:
        comma = "." if field.decimal else ""
        return pd.to_numeric([text and text.replace(",", comma) for text in texts], errors="coerce")
    return texts


def _record(drawn: shapefile.ShpReader, row: int, place: list[int]) -> shapefile.Shape | None:
    """A damaged record has no shape, so that it is named and the rest are kept."""
    with suppress(shapefile.ShapefileException, struct.error, KeyError, ValueError, EOFError, MemoryError):
        return drawn.shape(row, *place)
    return None


def _shape(drawn: shapefile.Shape | None) -> shapely.Geometry | None:
    if drawn is None or not drawn.points:
        return None
    kind = drawn.shapeTypeName.rstrip("ZM")
    points = np.fromiter(chain.from_iterable(drawn.points), float).reshape(len(drawn.points), -1)[:, :2]
    if kind in ("POINT", "MULTIPOINT"):
        return shapely.Point(points[0]) if kind == "POINT" else shapely.multipoints(points)
    paths = np.split(points, drawn.parts[1:])
    with suppress(ValueError, IndexError, shapely.GEOSException):
        if kind == "POLYLINE":
            whole = shapely.multilinestrings([shapely.linestrings(path) for path in paths if len(path) > 1])
        elif len(paths) == 1:
            return shapely.polygons(points)
        else:
            whole = from_rings([shapely.linearrings(path) for path in paths if len(path) > 2])
        return whole.geoms[0] if len(whole.geoms) == 1 else whole
    return None
