"""Other programs find what a file said of itself, and read rhumb's text formats rightly. Run by `make interop-test`."""

import datetime
import io
import json

import duckdb
import geopandas
import pandas
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely
from interop_test import COUNTRIES, WAYS, refusal, rhumb

TRIANGLE = "POLYGON ((0 0, 4 0, 0 4, 0 0))"
CLOCKWISE = "POLYGON ((0 0, 0 4, 4 0, 0 0))"
CUSTOM = "+proj=aeqd +lat_0=12 +lon_0=34 +datum=WGS84"


def geo_of(path):
    """Returns the footer's metadata, which must be the stored Arrow schema's too."""
    geo = json.loads(pq.read_metadata(path).metadata[b"geo"])
    assert json.loads(pq.read_schema(path).metadata[b"geo"]) == geo
    return geo


def described(shapes, members=None, **entry):
    """Returns a table of plain binary columns, which only its schema's metadata calls geometry."""
    entry = {"encoding": "WKB", "geometry_types": [], **entry}
    geo = {"version": "1.1.0", "primary_column": list(shapes)[-1], "columns": dict.fromkeys(shapes, entry)}
    table = pa.table({name: shapely.to_wkb(shapely.from_wkt(texts)) for name, texts in shapes.items()})
    return table.replace_schema_metadata({"geo": json.dumps(geo | (members or {})), "licence": "CC0"})


def answer(sql):
    return json.loads(rhumb("query", "--format=json", sql))["rows"]


def select(columns, source, target, *flags):
    rhumb("query", "-o", target, *flags, f"SELECT {columns} FROM '{source}'")
    return target


@pytest.mark.parametrize("way", WAYS)
def test_what_still_holds_is_kept(way, tmp_path):
    kept = {"epoch": 2021.5, "orientation": "counterclockwise", "edges": "planar", "survey": {"by": "us"}}
    source = tmp_path / "in.parquet"
    pq.write_table(described({"label": ["POINT (9 9)"], "outline": [TRIANGLE]}, {"scale": 5}, **kept), source)
    rhumb("convert", source, tmp_path / "copy.arrow")
    rhumb("convert", tmp_path / "copy.arrow", tmp_path / "copy.parquet", *WAYS[way])
    for path in tmp_path / "copy.parquet", select("*", source, tmp_path / "all.parquet", *WAYS[way]):
        geo = geo_of(path)
        assert (geo["primary_column"], geo["scale"]) == ("outline", 5)
        assert geo["columns"]["outline"].items() >= kept.items()
        assert pq.read_table(path).schema.metadata[b"licence"] == b"CC0"
        assert geopandas.read_parquet(path).active_geometry_name == "outline"
    assert geopandas.read_file(select("*", source, tmp_path / "out.geojson")).geometry[0].wkt == TRIANGLE
    computed = geo_of(select("ST_Envelope(outline) AS g", source, tmp_path / "computed.parquet"))
    assert not computed["columns"]["g"].keys() & {"orientation", "survey"}


def test_the_metadata_of_pandas_is_kept_only_for_the_same_columns(tmp_path):
    frame = pandas.DataFrame({"n": pandas.array([1, None], "Int64")}, index=pandas.Index(["a", "b"], name="key"))
    frame.to_parquet(tmp_path / "in.parquet")
    same = pandas.read_parquet(select("*", tmp_path / "in.parquet", tmp_path / "same.parquet"))
    pandas.testing.assert_frame_equal(same, frame)
    other = pandas.read_parquet(select("key, n / 2e0 AS n", tmp_path / "in.parquet", tmp_path / "other.parquet"))
    assert (other["key"][0], other["n"][0]) == ("a", 0.5)


@pytest.mark.parametrize("name", ["id", None])
def test_an_index_that_pandas_stores_as_a_range(name, tmp_path):
    frame = geopandas.GeoDataFrame(
        {"n": pandas.array([1, None, 3], "Int64")},
        geometry=shapely.points([0, 90, 1], 0),
        index=pandas.RangeIndex(5, 8, name=name),
    )
    frame.to_parquet(tmp_path / "in.parquet")
    rhumb("convert", tmp_path / "in.parquet", tmp_path / "kept.parquet", "--no-sort")
    pandas.testing.assert_frame_equal(geopandas.read_parquet(tmp_path / "kept.parquet"), frame)
    rhumb("convert", tmp_path / "in.parquet", tmp_path / "sorted.parquet")
    rhumb("query", "-o", tmp_path / "ordered.parquet", f"SELECT * FROM '{tmp_path}/in.parquet' ORDER BY n")
    relabelled = frame.iloc[[0, 2, 1]].reset_index(drop=True)
    for path, want in ("sorted.parquet", frame if name else relabelled), ("ordered.parquet", relabelled):
        pandas.testing.assert_frame_equal(geopandas.read_parquet(tmp_path / path), want)


@pytest.mark.parametrize("way", WAYS)
def test_a_second_geometry_column_brings_no_other(way, tmp_path):
    points = geopandas.GeoSeries(shapely.points([1, 2], 3), crs=3857)
    frame = geopandas.GeoDataFrame({"label": points, "geometry": points.to_crs(4326)})
    frame.to_parquet(tmp_path / "in.parquet")
    rhumb("convert", tmp_path / "in.parquet", tmp_path / "out.parquet", "--no-sort", *WAYS[way])
    pandas.testing.assert_frame_equal(geopandas.read_parquet(tmp_path / "out.parquet"), frame)


def test_an_epoch_goes_with_the_coordinates(tmp_path):
    for name, epoch in ("a", 2020.5), ("b", 2010):
        pq.write_table(described({"g": [TRIANGLE]}, epoch=epoch), tmp_path / f"{name}.parquet")
    other = f"(SELECT g FROM '{tmp_path}/b.parquet')"
    epochs = {"ST_Centroid(g)": 2020.5, "ST_Union(g, ST_Point(1, 9))": 2020.5, f"ST_Union(g, {other})": None}
    for shape, epoch in (epochs | {"ST_Transform(g, 3857)": None}).items():
        out = select(f"{shape} AS g", tmp_path / "a.parquet", tmp_path / "out.parquet")
        assert geo_of(out)["columns"]["g"].get("epoch") == epoch


def test_edges_on_the_ellipsoid_keep_their_name(tmp_path):
    pq.write_table(described({"g": [TRIANGLE]}, {"version": "2.0.0"}, edges="karney"), tmp_path / "in.parquet")
    newer = select("*", tmp_path / "in.parquet", tmp_path / "2.parquet", *WAYS["2.0"])
    assert geo_of(newer)["columns"]["g"]["edges"] == "karney"
    assert "karney" in str(pq.read_metadata(newer).schema.column(0).logical_type)
    older = select("*", newer, tmp_path / "1.parquet")
    assert geo_of(older)["columns"]["g"].items() >= {"edges": "spherical", "algorithm": "karney"}.items()
    field = pyarrow.feather.read_table(select("*", older, tmp_path / "out.arrow")).field("g")
    is_registered = isinstance(field.type, pa.ExtensionType)  # by another test's library
    extension = field.type.__arrow_ext_serialize__() if is_registered else field.metadata[b"ARROW:extension:metadata"]
    assert json.loads(extension)["edges"] == "karney"


def test_more_than_a_hemisphere_is_refused(tmp_path):
    southern_cap = "POLYGON ((0 -10, -120 -10, 120 -10, 0 -10))"
    all_but_it = "POLYGON ((0 -10, 120 -10, -120 -10, 0 -10))"
    for shape, is_large in (TRIANGLE, False), (southern_cap, False), (CLOCKWISE, True), (all_but_it, True):
        table = described({"g": [TRIANGLE, shape]}, edges="spherical", orientation="counterclockwise")
        pq.write_table(table, tmp_path / "in.parquet")
        sql = f"SELECT ST_Area(g) < 2.55e14 FROM '{tmp_path}/in.parquet'"
        if is_large:
            assert "row 2, column g: by the declared counterclockwise" in refusal("query", sql)
        else:
            assert answer(sql) == [[True], [True]]


@pytest.mark.parametrize("encoding", ["wkb", "native"])
def test_feather_and_a_rewrite_by_pyarrow_keep_the_geometry(encoding, tmp_path):
    frame = geopandas.GeoDataFrame(geometry=shapely.from_wkt([TRIANGLE]), crs=3857).rename_geometry("shape")
    frame.to_parquet(tmp_path / "in.parquet")
    feather = select("*", tmp_path / "in.parquet", tmp_path / "out.feather", f"--encoding={encoding}")
    pq.write_table(
        pq.read_table(select("*", feather, tmp_path / "out.parquet", f"--encoding={encoding}")),
        tmp_path / "again.parquet",
    )
    for read in geopandas.read_feather(feather), geopandas.read_parquet(tmp_path / "again.parquet"):
        assert (read.crs, list(read["shape"])) == (frame.crs, list(frame["shape"]))


def test_feather_with_only_geo_metadata_is_read(tmp_path):
    table = described({"g": [TRIANGLE]}, crs=pyproj.CRS(3857).to_json_dict())
    pyarrow.feather.write_feather(table, tmp_path / "in.feather")
    assert answer(f"SELECT ST_Area(g) FROM '{tmp_path}/in.feather'") == [[8]]
    assert geopandas.read_parquet(select("*", tmp_path / "in.feather", tmp_path / "out.parquet")).crs == "EPSG:3857"


def test_a_box_column_serves_again_if_it_holds(tmp_path):
    countries = geopandas.read_file(COUNTRIES)
    countries.to_parquet(tmp_path / "0.parquet", write_covering_bbox=True)
    for i in range(2):
        last = select("*", tmp_path / f"{i}.parquet", tmp_path / f"{i + 1}.parquet")
    assert pq.read_table(last).equals(pq.read_table(tmp_path / "0.parquet"))
    assert geo_of(last)["columns"]["geometry"]["covering"]["bbox"]["xmin"] == ["bbox", "xmin"]

    grown = select("name, ST_Buffer(geometry, 1) AS geometry, bbox", last, tmp_path / "grown.parquet")
    assert geo_of(grown)["columns"]["geometry"]["covering"]["bbox"]["xmin"] == ["geometry_bbox", "xmin"]
    assert pq.read_schema(select("*", grown, tmp_path / "again.parquet")).names == pq.read_schema(grown).names

    moved = f"SELECT geometry, bbox FROM '{last}' UNION ALL SELECT ST_Buffer(geometry, 1), bbox FROM '{last}'"
    rhumb("query", "--threads=1", "-o", tmp_path / "moved.parquet", moved)
    assert "covering" not in geo_of(tmp_path / "moved.parquet")["columns"]["geometry"]


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326", "ESRI:54009", pyproj.CRS(CUSTOM).to_wkt()])
def test_version_2_has_projjson_in_both_places(crs, tmp_path):
    metadata = {"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": json.dumps({"crs": crs})}
    table = pa.table([[shapely.Point(1, 2, 3).wkb]], pa.schema([pa.field("g", pa.binary(), metadata=metadata)]))
    pyarrow.feather.write_feather(table, tmp_path / "in.arrow")
    out = select("*", tmp_path / "in.arrow", tmp_path / "out.parquet", *WAYS["2.0"])
    entry = geo_of(out)["columns"]["g"]
    assert json.loads(pq.read_metadata(out).schema.column(0).logical_type.to_json()).get("crs") == (
        json.dumps(entry["crs"], separators=(",", ":"), ensure_ascii=False) if crs != "EPSG:4326" else None
    )
    assert entry["bbox"] == [1, 2, 3, 1, 2, 3]
    assert geopandas.read_parquet(out).crs.equals(crs, ignore_axis_order=True)


@pytest.mark.parametrize("crs", ["EPSG:3857", "ESRI:54009", CUSTOM])
def test_a_projected_column_is_never_read_back_as_degrees(crs, tmp_path):
    source = tmp_path / "in.parquet"
    geopandas.GeoDataFrame(geometry=shapely.from_wkt([TRIANGLE]), crs=crs).to_parquet(source)
    for name in "out.csv", "out.geojson":
        out = select("*", source, tmp_path / name)
        join = f"SELECT count(*) FROM '{out}' a JOIN '{{}}' b ON ST_Intersects(a.geometry, b.geometry)"
        assert answer(join.format(source)) == [[1]]
        assert "different coordinate reference systems" in refusal("query", join.format(COUNTRIES))
    assert geopandas.read_file(tmp_path / "out.geojson").crs.equals(crs)
    assert "ST_Transform" in refusal("convert", source, tmp_path / "out.geojsonl")


def test_a_geography_is_read_back_as_one_and_cut_in_geojson(tmp_path):
    places = "(VALUES (179.9, -17), (-180, 65), (30, 89.9), (0, -90), (10, 10)) v(x, y)"
    source = tmp_path / "in.parquet"
    rhumb("query", "-o", source, f"SELECT x, y, ST_Buffer(to_spherical_geography(ST_Point(x, y)), 5e4) g FROM {places}")
    areas = answer(f"SELECT round(ST_Area(g) / 1e3) FROM '{source}'")
    for name, column in ("out.csv", "g"), ("out.geojson", "geometry"), ("out.geojsonl", "geometry"):
        assert answer(f"SELECT round(ST_Area({column}) / 1e3) FROM '{select('*', source, tmp_path / name)}'") == areas
    read = geopandas.read_file(tmp_path / "out.geojson")
    assert list(read.geom_type) == ["MultiPolygon"] * 2 + ["Polygon"] * 3
    assert read.is_valid.all()
    assert read.intersects(geopandas.GeoSeries.from_xy(read["x"], read["y"], crs=read.crs)).all()
    assert list(read.to_crs("ESRI:54034").area) == pytest.approx([1e3 * area for (area,) in areas], rel=0.02)


def test_a_feature_keeps_its_id_and_its_nested_properties(tmp_path):
    point = {"type": "Point", "coordinates": [1, 2]}
    properties = [
        {"tags": {"a": [1, None]}, "either": "text", "alike": "[1]", "text": "[1]"},
        {"tags": ["x", {"y": 1.5}], "either": [2], "alike": [1], "text": "{}"},
    ]
    features = [
        {"type": "Feature", "id": key, "properties": own, "geometry": point}
        for key, own in zip(["way/7", 8], properties, strict=True)
    ]
    source = tmp_path / "in.geojson"
    source.write_text(json.dumps({"type": "FeatureCollection", "features": features}, indent=1))
    rhumb("convert", source, tmp_path / "stay.parquet")
    assert list(geopandas.read_parquet(tmp_path / "stay.parquet")["id"]) == ["way/7", "8"]
    for i, path in enumerate([source, tmp_path / "stay.parquet"]):
        rhumb("convert", path, tmp_path / f"{i}.geojsonl")
        assert [json.loads(line) for line in (tmp_path / f"{i}.geojsonl").read_text().splitlines()] == features
    out = select("*", source, tmp_path / "out.geojson")
    assert json.loads(out.read_text())["features"] == features
    assert geopandas.read_file(out, columns=["id"])["id"][0] == "way/7"


def test_times_are_iso_8601_and_nested_values_json(tmp_path):
    sql = """SELECT CAST('2024-03-01 08:00:00.000001 Asia/Kathmandu' AS timestamp(6) with time zone) AS zoned,
        TIMESTAMP '2024-03-01 08:00' AS t, ST_Point(1, 2) AS g, MAP(ARRAY['a, "b"'],
        ARRAY[CAST(ROW(ARRAY['x', NULL], DATE '2024-03-01') AS row(l array(varchar), d date))]) AS m"""
    moment = datetime.datetime.fromisoformat("2024-03-01T08:00:00.000001+05:45")
    nested = {'a, "b"': {"l": ["x", None], "d": "2024-03-01"}}
    row = pandas.read_csv(io.StringIO(rhumb("query", "--format=csv", sql))).iloc[0]
    assert (row["zoned"], row["t"], json.loads(row["m"])) == (moment.isoformat(), "2024-03-01T08:00:00.000", nested)
    rhumb("query", "-o", tmp_path / "out.csv", sql)
    assert duckdb.sql(f"SELECT epoch(zoned) FROM '{tmp_path}/out.csv'").fetchall() == [(moment.timestamp(),)]
    rhumb("query", "-o", tmp_path / "out.geojson", sql)
    properties = json.loads((tmp_path / "out.geojson").read_text())["features"][0]["properties"]
    assert properties == {"zoned": moment.isoformat(), "t": "2024-03-01T08:00:00.000", "m": nested}
    assert geopandas.read_file(tmp_path / "out.geojson")["zoned"][0] == moment.replace(microsecond=0)


def test_repeated_names_are_numbered_in_every_format(tmp_path):
    side = "(SELECT 1 AS n, ST_Point(1, 2) AS geometry)"
    sql = f"SELECT *, 3 AS n_2 FROM {side} a JOIN {side} b ON ST_Intersects(a.geometry, b.geometry)"
    readers = {
        "parquet": geopandas.read_parquet,
        "feather": geopandas.read_feather,
        "geojson": geopandas.read_file,
        "csv": pandas.read_csv,
    }
    for extension, read in readers.items():
        rhumb("query", "-o", tmp_path / f"out.{extension}", sql)
        frame = read(tmp_path / f"out.{extension}")
        assert sorted(frame.columns) == ["geometry", "geometry_2", "n", "n_2", "n_3"]
        assert frame["n_2"][0] == 3
    for extension in "gpkg", "fgb":
        rhumb("query", "-o", tmp_path / f"out.{extension}", "SELECT 1 AS N, 2 AS n, ST_Point(1, 2) AS geometry")
        assert list(geopandas.read_file(tmp_path / f"out.{extension}").columns) == ["N", "n_2", "geometry"]
