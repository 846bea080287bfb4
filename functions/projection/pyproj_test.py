"""Projections and geodesics agree with pyproj's, and other programs read the CRS. Run by `make interop-test`."""

import json
import os
import subprocess
from pathlib import Path

import geopandas
import numpy
import pyarrow.parquet
import pyproj
import pytest
import shapely

ROOT = Path(__file__).parents[2]
COUNTRIES = ROOT / "examples/countries_small.geojson"
MILLIMETRE, MILLIMETRE_IN_DEGREES = 1e-3, 1e-8

# Each has a box of longitudes and latitudes. Among them are shifts of datum, feet, and axes declared north first.
TARGETS = {
    "EPSG:3857": (-180, -85, 180, 85),
    "EPSG:27700": (-6, 50.5, 1, 58),
    "EPSG:32618": (-80, 0, -70, 80),
    "EPSG:2263": (-74.2, 40.5, -72, 41.2),
    "EPSG:3035": (-10, 36, 30, 70),
    "EPSG:31467": (7.6, 48, 10.4, 54),
    "EPSG:2193": (167, -47, 178, -35),
    "EPSG:3031": (-180, -90, 180, -60),
    "EPSG:4277": (-6, 50.5, 1, 58),
    "ESRI:54009": (-179, -80, 179, 80),
    "+proj=laea +lat_0=10 +lon_0=20 +datum=WGS84": (-20, -30, 60, 50),
}


def query(sql: str, output: Path) -> Path:
    # Settings that are meant for another PROJ must not matter.
    env = os.environ | {"PROJ_DATA": str(output.parent), "PROJ_LIB": str(output.parent)}
    subprocess.run([ROOT / "bin/rhumb", "query", "--output", output, sql], check=True, env=env)
    return output


def distance(a: geopandas.GeoSeries, b: geopandas.GeoSeries) -> float:
    return float(numpy.hypot(*(shapely.get_coordinates(a) - shapely.get_coordinates(b)).T).max())


@pytest.mark.parametrize("target", TARGETS)
def test_points_go_where_pyproj_puts_them_and_back(target: str, tmp_path: Path) -> None:
    west, south, east, north = TARGETS[target]
    random = numpy.random.default_rng(1)
    points = geopandas.points_from_xy(random.uniform(west, east, 5000), random.uniform(south, north, 5000), crs=4326)
    source = geopandas.GeoDataFrame(geometry=points)
    source.to_parquet(tmp_path / "in.parquet")

    sql = f"SELECT ST_Transform(geometry, '{target}') AS geometry FROM '{tmp_path}/in.parquet'"
    ours = geopandas.read_parquet(query(sql, tmp_path / "there.parquet"))
    assert ours.crs.equals(target)
    tolerance = MILLIMETRE_IN_DEGREES if ours.crs.is_geographic else MILLIMETRE
    assert distance(ours.geometry, source.to_crs(target).geometry) < tolerance

    sql = f"SELECT ST_Transform(geometry, 4326) AS geometry FROM '{tmp_path}/there.parquet'"
    back = geopandas.read_parquet(query(sql, tmp_path / "back.parquet"))
    assert back.crs.to_epsg() == 4326
    # The PROJ in pyproj's wheel is older, and its inverse of an equal-area projection is off by over a millimetre.
    expected = source if "laea" in target else ours.to_crs(4326)
    assert distance(back.geometry, expected.geometry) < MILLIMETRE_IN_DEGREES


def test_every_kind_keeps_its_form_and_the_crs_is_projjson(tmp_path: Path) -> None:
    texts = [
        "MULTIPOINT (1 2, 3 4)",
        "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3, 4 5))",
        "POLYGON EMPTY",
        "MULTIPOLYGON (((0 0, 9 0, 0 9, 0 0), (1 1, 1 2, 2 1, 1 1)), ((20 0, 29 0, 20 9, 20 0)))",
        "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING EMPTY, GEOMETRYCOLLECTION (LINESTRING (0 0, 1 1)), POINT (5 6))",
    ]
    source = geopandas.GeoDataFrame(geometry=[*shapely.from_wkt(texts), None], crs=4326)
    source.to_parquet(tmp_path / "in.parquet")
    path = query(
        f"SELECT ST_Transform(geometry, 3857) AS geometry FROM '{tmp_path}/in.parquet'", tmp_path / "o.parquet"
    )
    ours, theirs = geopandas.read_parquet(path).geometry, source.to_crs(3857).geometry
    assert ours.normalize().geom_equals_exact(theirs.normalize(), MILLIMETRE).tolist() == [True] * len(texts) + [False]
    assert ours.iloc[-1] is None
    geo = json.loads(pyarrow.parquet.read_metadata(path).metadata[b"geo"])
    assert geo["columns"]["geometry"]["crs"]["id"] == {"authority": "EPSG", "code": 3857}


def test_measures_on_the_ellipsoid(tmp_path: Path) -> None:
    sql = f"""SELECT geometry, ST_AreaSpheroid(geometry) AS area, ST_LengthSpheroid(geometry) AS length,
        ST_X(p) AS x, ST_Y(p) AS y, ST_DistanceSpheroid(p, ST_Point(174.8, -41.3)) AS distance
        FROM (SELECT geometry, ST_Centroid(geometry) AS p FROM '{COUNTRIES}')"""
    rows = geopandas.read_parquet(query(sql, tmp_path / "out.parquet"))
    geod = pyproj.Geod(ellps="WGS84")
    assert len(rows) > 100
    for row in rows.itertuples():
        area, _ = geod.geometry_area_perimeter(shapely.orient_polygons(row.geometry))
        assert row.area == pytest.approx(area, rel=1e-9)
        assert row.length == pytest.approx(geod.geometry_length(row.geometry.boundary), abs=MILLIMETRE)
        assert row.distance == pytest.approx(geod.inv(row.x, row.y, 174.8, -41.3)[2], abs=MILLIMETRE)
