"""Other programs read what rhumb writes, and rhumb reads what they write. Run by `make interop-test`."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import duckdb
import duckdb_extension_spatial
import geopandas
import jsonschema
import pyarrow
import pyarrow.feather
import pyarrow.parquet
import pyproj
import pytest
import referencing
import sedonadb
import shapely

ROOT = Path(__file__).parent.parent
COUNTRIES = ROOT / "examples/countries_small.geojson"
WAYS = {"1.1": [], "1.0": ["--geoparquet=1.0"], "2.0": ["--geoparquet=2.0"], "native": ["--encoding=native"]}
WKB_WAYS = ["1.1", "1.0", "2.0"]
REGION = "POLYGON ((2 44, 9 44, 9 49, 2 49, 2 44))"


def rhumb(*args):
    return subprocess.run([ROOT / "bin/rhumb", *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def refusal(*args):
    ended = subprocess.run([ROOT / "bin/rhumb", *args], check=False, capture_output=True, text=True)
    assert ended.returncode == 1
    return ended.stderr


def shapes_of(frame):
    return dict(zip(frame["name"], frame.geometry, strict=True))


def shapes_in_rhumb(path):
    csv.field_size_limit(2**30)
    rows = csv.DictReader(io.StringIO(rhumb("query", "--format=csv", f"SELECT name, geometry FROM '{path}'")))
    return {row["name"]: shapely.from_wkt(row["geometry"]) for row in rows}


def promoted(shapes):
    return {name: shapely.MultiPolygon([g]) if g.geom_type == "Polygon" else g for name, g in shapes.items()}


@pytest.fixture(scope="module")
def countries():
    return geopandas.read_file(COUNTRIES)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    paths = {way: tmp_path_factory.mktemp("written") / "countries.parquet" for way in WAYS}
    for way, flags in WAYS.items():
        rhumb("convert", COUNTRIES, paths[way], "--row-group-rows=20", *flags)
    return paths


@pytest.fixture(scope="module")
def duck():
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    extension = next(Path(duckdb_extension_spatial.__file__).parent.rglob("spatial.duckdb_extension"))
    connection.load_extension(str(extension))
    return connection


def in_region(countries):
    return sorted(countries["name"][countries.intersects(shapely.from_wkt(REGION))])


@pytest.mark.parametrize("way", WAYS)
def test_geopandas_reads(way, written, countries):
    read = geopandas.read_parquet(written[way])
    assert read.crs == "OGC:CRS84"
    assert shapes_of(read) == (promoted(shapes_of(countries)) if way == "native" else shapes_of(countries))


def test_geopandas_filters_by_the_covering(written, countries):
    region = shapely.from_wkt(REGION)
    read = geopandas.read_parquet(written["1.1"], bbox=region.bounds)
    assert sorted(read["name"]) == sorted(countries["name"][countries.envelope.intersects(region)])


@pytest.mark.parametrize("way", WKB_WAYS)
def test_duckdb_reads(way, written, countries, duck):
    rows = duck.sql(f"SELECT name, ST_AsWKB(geometry) FROM '{written[way]}'").fetchall()
    assert {name: shapely.from_wkb(wkb) for name, wkb in rows} == shapes_of(countries)
    near = duck.sql(f"SELECT name FROM '{written[way]}' WHERE ST_Intersects(geometry, ST_GeomFromText('{REGION}'))")
    assert sorted(name for (name,) in near.fetchall()) == in_region(countries)


@pytest.mark.parametrize("way", WKB_WAYS)
def test_sedonadb_reads(way, written, countries):
    sedona = sedonadb.connect()
    sedona.read_parquet(str(written[way])).to_view("t")
    assert shapes_of(sedona.sql("SELECT name, geometry FROM t").to_pandas()) == shapes_of(countries)
    near = sedona.sql(f"SELECT name FROM t WHERE ST_Intersects(geometry, ST_GeomFromText('{REGION}', 4326))")
    assert sorted(near.to_pandas()["name"]) == in_region(countries)


@pytest.mark.parametrize("way", WKB_WAYS)
def test_all_read_a_query_result_with_nulls_empties_and_no_crs(way, tmp_path, duck):
    path, texts = tmp_path / "odd.parquet", ["POINT (1 2)", None, "POLYGON EMPTY", "GEOMETRYCOLLECTION (POINT (3 4))"]
    values = ", ".join(f"'{text}'" if text else "NULL" for text in texts)
    rhumb("query", "-o", path, *WAYS[way], f"SELECT ST_GeometryFromText(t) AS g FROM (VALUES {values}) v (t)")
    shapes = list(shapely.from_wkt(texts))
    assert list(geopandas.read_parquet(path)["g"]) == shapes
    assert list(sedonadb.connect().read_parquet(str(path)).to_pandas()["g"]) == shapes
    assert [shapely.from_wkb(wkb) for (wkb,) in duck.sql(f"SELECT ST_AsWKB(g) FROM '{path}'").fetchall()] == shapes


@pytest.mark.parametrize("way", WAYS)
def test_a_projected_crs_survives(way, tmp_path, countries):
    countries.head(3).to_crs(3857).to_parquet(tmp_path / "in.parquet")
    rhumb("convert", tmp_path / "in.parquet", tmp_path / "out.parquet", *WAYS[way])
    assert geopandas.read_parquet(tmp_path / "out.parquet").crs == "EPSG:3857"


@pytest.mark.parametrize(
    ("way", "folder"), [("1.0", "v1.0.0"), ("1.1", "v1.1.0"), ("native", "v1.1.0"), ("2.0", "v2.0-dev")]
)
def test_metadata_satisfies_the_published_schema(way, folder, written, tmp_path, countries):
    if "RHUMB_TEST_DATA" not in os.environ:
        pytest.skip("RHUMB_TEST_DATA is not set")
    schema = json.loads(Path(os.environ["RHUMB_TEST_DATA"], "public/geoparquet", folder, "schema.json").read_text())
    if way == "2.0":
        schema["properties"]["version"]["const"] = "2.0.0"  # all that the draft's successor calls differently
    # The schema refers to PROJJSON's, of which pyproj has a copy.
    projjson = json.loads(Path(pyproj.datadir.get_data_dir(), "projjson.schema.json").read_text())
    registry = referencing.Registry(retrieve=lambda _: referencing.Resource.from_contents(projjson))
    countries.head(3).to_crs(3857).to_parquet(tmp_path / "in.parquet")
    rhumb("convert", tmp_path / "in.parquet", tmp_path / "projected.parquet", *WAYS[way])
    sphere = "SELECT to_spherical_geography(ST_Point(1, 2)) AS a, ST_GeometryFromText('POINT EMPTY') AS b"
    rhumb("query", "-o", tmp_path / "odd.parquet", *WAYS[way], sphere)
    for path in written[way], tmp_path / "projected.parquet", tmp_path / "odd.parquet":
        geo = json.loads(pyarrow.parquet.read_metadata(path).metadata[b"geo"])
        jsonschema.validate(geo, schema, registry=registry)


def test_rhumb_reads_what_they_write(tmp_path, countries, duck):
    countries.to_parquet(tmp_path / "wkb.parquet", write_covering_bbox=True)
    countries.to_parquet(tmp_path / "native.parquet", geometry_encoding="geoarrow")
    countries.to_feather(tmp_path / "wkb.feather")
    duck.sql(f"COPY (FROM '{tmp_path}/wkb.parquet') TO '{tmp_path}/duck.parquet'")
    duck.sql(f"COPY (FROM '{tmp_path}/wkb.parquet') TO '{tmp_path}/duck2.parquet' (GEOPARQUET_VERSION V2)")
    duck.sql(f"COPY (FROM '{tmp_path}/wkb.parquet') TO '{tmp_path}/hive' (FORMAT parquet, PARTITION_BY continent)")
    sedonadb.connect().create_data_frame(countries).to_parquet(tmp_path / "sedona.parquet")
    for name in "wkb.parquet", "wkb.feather", "duck.parquet", "duck2.parquet", "hive", "sedona.parquet":
        assert shapes_in_rhumb(tmp_path / name) == shapes_of(countries), name
    assert shapes_in_rhumb(tmp_path / "native.parquet") == promoted(shapes_of(countries))


def test_geopandas_reads_arrow(tmp_path, countries):
    rhumb("convert", COUNTRIES, tmp_path / "t.arrow")
    table = pyarrow.feather.read_table(tmp_path / "t.arrow")
    assert shapes_of(geopandas.GeoDataFrame.from_arrow(table)) == shapes_of(countries)


def test_intervals_are_durations_and_months(tmp_path):
    rhumb("query", "-o", tmp_path / "out.parquet", "SELECT INTERVAL '-90' MINUTE AS d, INTERVAL '14' MONTH AS m")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    assert table.schema.types == [pyarrow.duration("ms"), pyarrow.int32()]
    assert (table["d"][0].value, table["m"][0].as_py()) == (-5_400_000, 14)
