"""Our reading of shapefiles, against GDAL's."""

import geopandas
import pandas as pd
import pyogrio
import pytest
import shapely

from core.errors import UserError
from core.sources.maps.reader import read_shapes
from core.sources.maps.shapefiles import read_shapefile

BOX = shapely.box(-121, 39, -120, 40)
LAKE = BOX.difference(shapely.box(-120.8, 39.2, -120.2, 39.8))
ISLAND = shapely.box(-120.7, 39.3, -120.3, 39.7).difference(shapely.box(-120.6, 39.4, -120.4, 39.6))
PATH = shapely.LineString([(-121, 39), (-120, 40)])
SHAPES = {
    "areas": [BOX, LAKE, shapely.MultiPolygon([LAKE, ISLAND])],
    "lines": [PATH, BOX.exterior, shapely.MultiLineString([PATH, BOX.exterior])],
    "points": [shapely.Point(-121, 39)] * 3,
    "clusters": [shapely.MultiPoint(PATH.coords)] * 3,
}


def written(folder, shapes, encoding="UTF-8", **fields):
    frame = geopandas.GeoDataFrame({"name": "Cañón", **fields}, range(len(shapes)), geometry=shapes, crs=4326)
    frame.to_file(folder / "layer.shp", encoding=encoding)
    return {part.suffix[1:]: part.read_bytes() for part in folder.glob("layer.*")}


@pytest.mark.parametrize("has_height", [False, True])
@pytest.mark.parametrize("kind", SHAPES)
def test_shapes_are_gdals_to_the_vertex(tmp_path, kind, has_height):
    shapes = [None, *(shapely.force_3d(SHAPES[kind], 7) if has_height else SHAPES[kind])]
    _, ours = read_shapefile(written(tmp_path, shapes))
    assert ours.tolist() == pyogrio.read_dataframe(tmp_path / "layer.shp", force_2d=True).geometry.tolist()


def test_a_hole_that_rounding_has_pushed_over_the_edge_is_still_a_hole(tmp_path):
    hole = shapely.Polygon([(-120.8, 39.2), (-119.9999, 39.5), (-120.8, 39.8)])
    written(tmp_path, [shapely.Polygon(BOX.exterior, [hole.exterior])])
    (read,) = read_shapes(tmp_path / "layer.shp")["geometry"]
    assert read.area == pytest.approx(BOX.difference(hole).area)


def test_a_hole_that_crosses_itself_at_its_top_is_still_a_hole(tmp_path):
    hole = [(-120.8, 39.2), (-120.2, 39.2), (-120.51, 39.8), (-120.49, 39.8)]
    written(tmp_path, [shapely.Polygon(BOX.exterior, [hole])])
    (read,) = read_shapes(tmp_path / "layer.shp")["geometry"]
    assert read.area == pytest.approx(1 - 0.174, abs=0.001)


def test_text_ends_at_a_null(tmp_path):
    parts = written(tmp_path, [BOX], name="E-12 junk")
    fields, _ = read_shapefile(parts | {"dbf": parts["dbf"].replace(b" junk", b"\0junk")})
    assert fields["name"].tolist() == ["E-12"]


def test_fields_keep_their_kinds_and_a_blank_is_missing(tmp_path):
    given = {"code": ["007", None], "people": [12, 0], "homes": pd.array([3, None], "Int64")}
    given |= {"acres": [0.25, None], "open": [True, False]}
    fields, _ = read_shapefile(written(tmp_path, [BOX, BOX], **given))
    theirs = pd.DataFrame(pyogrio.read_dataframe(tmp_path / "layer.shp", read_geometry=False))
    pd.testing.assert_frame_equal(fields, theirs)


@pytest.mark.parametrize("more", [1, 32, 263])
def test_a_header_that_goes_on_after_its_fields_is_read_as_gdal_reads_it(tmp_path, more):
    parts = written(tmp_path, [BOX, LAKE], people=[12, 340])
    dbf, length = parts["dbf"], int.from_bytes(parts["dbf"][8:10], "little")
    dbf = b"\x30" + dbf[1:8] + (length + more).to_bytes(2, "little") + dbf[10:length] + bytes(more)
    (tmp_path / "layer.dbf").write_bytes(dbf := dbf + parts["dbf"][length:])
    theirs = pd.DataFrame(pyogrio.read_dataframe(tmp_path / "layer.shp", read_geometry=False))
    assert theirs["people"].tolist() == [12, 340]
    pd.testing.assert_frame_equal(read_shapefile(parts | {"dbf": dbf})[0], theirs)


def test_a_comma_is_a_decimal_mark_only_in_a_field_with_decimals(tmp_path):
    parts = written(tmp_path, [BOX], acres=120.5, people=1250)
    fields, _ = read_shapefile(
        parts | {"dbf": parts["dbf"].replace(b"120.5", b"120,5").replace(b" 1250", b"1,250")}
    )
    assert fields.loc[0, ["acres", "people"]].tolist() == [120.5, 1250]


@pytest.mark.parametrize("at", [108, 144, 148], ids=["kind", "parts", "points"])
def test_one_damaged_shape_loses_no_other(tmp_path, at):
    parts = written(tmp_path, [BOX, LAKE])
    _, shapes = read_shapefile(parts | {"shp": parts["shp"][:at] + b"\x63\0\1\0" + parts["shp"][at + 4 :]})
    assert shapes[0] is None
    assert shapes[1].equals(LAKE)


def test_a_date_is_a_date(tmp_path):
    days = pd.to_datetime(["2025-01-22", None]).to_numpy("datetime64[D]")
    about = {"geometry_type": "Polygon", "crs": "EPSG:4326"}
    pyogrio.raw.write(tmp_path / "a.shp", shapely.to_wkb([BOX, BOX]), [days], ["day"], **about)
    assert read_shapes(tmp_path / "a.shp")["day"].tolist() == [pd.Timestamp("2025-01-22"), pd.NaT]


@pytest.mark.parametrize(
    ("encoding", "named", "byte_29"),
    [
        ("UTF-8", b"utf8\r\n", 0),
        ("UTF-8", b"65001", 0),
        ("cp850", b"OEM 850", 0),
        ("cp850", b"", 2),
        ("cp1252", b"ANSI 1252", 0),
        ("ISO-8859-1", b"88591", 0),
        ("ISO-8859-1", b"", 87),
        ("ISO-8859-1", b"hex", 0),
    ],
)
def test_text_is_read_in_the_encoding_that_the_files_name(tmp_path, encoding, named, byte_29):
    parts = written(tmp_path, [BOX], encoding)
    parts |= {"cpg": named, "dbf": parts["dbf"][:29] + bytes([byte_29]) + parts["dbf"][30:]}
    assert read_shapefile(parts)[0]["name"].tolist() == ["Cañón"]


def test_a_deleted_record_takes_its_own_shape_with_it(tmp_path):
    parts = written(tmp_path, SHAPES["areas"], name=["a", "gone", "c"])
    fields, shapes = read_shapefile(parts | {"dbf": parts["dbf"].replace(b" gone", b"*gone")})
    assert fields["name"].tolist() == ["a", "c"]
    assert shapely.equals(shapes, SHAPES["areas"][::2]).all()


def test_fields_of_another_shapefile_are_refused(tmp_path):
    with pytest.raises(UserError, match="3 shapes, but fields for 1"):
        read_shapefile(written(tmp_path, SHAPES["areas"]) | {"dbf": written(tmp_path, [BOX])["dbf"]})


@pytest.mark.parametrize("suffix", ["shp", "shx", "dbf"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, suffix):
    whole = written(tmp_path, SHAPES["areas"])[suffix]
    for length in range(0, len(whole) - 1, 4):
        (tmp_path / f"layer.{suffix}").write_bytes(whole[:length])
        with pytest.raises(UserError):
            read_shapes(tmp_path / "layer.shp")
