"""What a statement only passes along comes back as it went in."""

import datetime
import json
from decimal import Decimal

import duckdb
import every_type
import geopandas
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from every_type import STATEMENTS, assert_same

import rhumb


@pytest.mark.parametrize("sql", STATEMENTS.values(), ids=STATEMENTS)
def test_every_arrow_type(sql):
    table = every_type.table_of(every_type.in_parquet() | every_type.only_in_arrow())
    assert_same(rhumb.query(sql, t=table), table)


def test_a_geodataframe():
    frame = geopandas.GeoDataFrame(
        {
            "id": [0, 1],
            "size": pandas.Categorical(["large", "small"], ["small", "medium", "large"], ordered=True),
            "at": pandas.to_datetime([1, 2], unit="ns", utc=True).tz_convert("Europe/Oslo"),
            "price": [Decimal("123456789012.123456"), Decimal("123456789012.123457")],
            "took": pandas.to_timedelta([1, 2], unit="us"),
        },
        geometry=shapely.from_wkt(["POLYGON Z ((0 0 1, 1 0 2, 0 1 3, 0 0 1))", "POINT (1 2)"]),
        crs=3857,
    )
    back = geopandas.GeoDataFrame.from_arrow(rhumb.query(STATEMENTS["join"], t=frame))
    pandas.testing.assert_frame_equal(back.to_wkt(), frame.to_wkt())
    assert back.crs == frame.crs


def test_a_table_whose_geo_metadata_is_on_its_schema(tmp_path):
    def table_in(crs):
        geopandas.GeoDataFrame(geometry=[shapely.Point(1, 2)], crs=crs).to_parquet(tmp_path / "t.parquet")
        read = pq.read_table(tmp_path / "t.parquet")
        return pa.table({"geometry": read["geometry"]}, metadata=read.schema.metadata)

    metres = table_in(3857)
    join = "SELECT * FROM a JOIN b ON ST_Intersects(ST_GeomFromBinary(a.geometry), b.geometry)"
    with pytest.raises(rhumb.Error, match="different coordinate reference systems"):
        rhumb.query(join, a=metres, b=table_in(4326))
    result = rhumb.query(join, a=metres, b=metres)
    assert list(json.loads(result.schema.metadata[b"geo"])["columns"]) == ["geometry", "geometry_2"]
    pq.write_table(result, tmp_path / "out.parquet")
    assert geopandas.read_parquet(tmp_path / "out.parquet").crs == "EPSG:3857"


def test_duckdb_and_polars():
    theirs = duckdb.sql("""SELECT 0 AS id, 1.50 AS d, 18446744073709551615::ubigint AS u,
        INTERVAL '1 month 1 second' AS i, MAP {'a': 1} AS m, TIME '10:00:00.000001' AS t,
        'b'::enum('a', 'b') AS e, [1, 2]::int[2] AS pair""")
    ours = duckdb.from_arrow(rhumb.query(STATEMENTS["sort"], t=theirs))
    assert ours.fetchall() == theirs.fetchall()

    frame = polars.DataFrame(
        {"id": [0, 1], "text": ["a", "longer than a view holds"], "kind": ["y", "x"], "size": ["large", "small"]},
        schema_overrides={"id": polars.UInt64, "kind": polars.Categorical, "size": polars.Enum(["small", "large"])},
    )
    back = polars.DataFrame(rhumb.query(STATEMENTS["sort"], t=frame))
    assert (back.schema, back.rows()) == (frame.schema, frame.rows())


def test_a_large_dictionary_is_not_repeated_for_each_batch():
    names = pa.array([f"name {i}" for i in range(100_000)]).dictionary_encode()
    result = rhumb.query("SELECT name FROM t", t=pa.table({"name": names}))["name"]
    assert result.to_pylist() == names.to_pylist()
    assert result.nbytes < 3 * names.nbytes


def test_computed_values_have_real_types():
    result = rhumb.query(
        "SELECT DECIMAL '1.5' * 1.1, ARRAY[TIMESTAMP '2024-03-01 08:00 +01:00'], MAP(ARRAY[1], ARRAY[TIME '10:00'])"
    )
    assert [column[0].as_py() for column in result.columns] == [
        Decimal("1.65"),
        [datetime.datetime(2024, 3, 1, 7, tzinfo=datetime.UTC)],
        [(1, datetime.time(10))],
    ]
