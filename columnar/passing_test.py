"""What rhumb only passes along looks the same to pyarrow, DuckDB and GeoPandas. Run by `make interop-test`."""

import datetime
import json

import duckdb
import every_type
import geopandas
import pandas
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import shapely
from every_type import STATEMENTS, assert_same
from interop_test import WAYS, rhumb

PASSINGS = ["convert", *STATEMENTS]


def passed(way, source, target, *flags):
    if way == "convert":
        rhumb("convert", source, target, *flags)
    else:
        rhumb("query", "--table", f"t={source}", "-o", target, *flags, STATEMENTS[way])
    return target


def as_duckdb_reads(path):
    return duckdb.sql(f"DESCRIBE FROM '{path}'").fetchall(), duckdb.sql(
        f"SELECT CAST(COLUMNS(*) AS varchar) FROM '{path}' ORDER BY id"
    ).fetchall()


@pytest.mark.parametrize("way", PASSINGS)
def test_parquet_to_parquet_and_arrow(way, tmp_path):
    source = tmp_path / "in.parquet"
    pq.write_table(every_type.table_of(every_type.in_parquet()), source)
    assert_same(pq.read_table(passed(way, source, tmp_path / "out.parquet")), pq.read_table(source))
    assert_same(pyarrow.feather.read_table(passed(way, source, tmp_path / "out.arrow")), pq.read_table(source))


@pytest.mark.parametrize("way", PASSINGS)
def test_arrow_to_arrow_and_parquet(way, tmp_path):
    source, table = tmp_path / "in.arrow", every_type.table_of(every_type.in_parquet() | every_type.only_in_arrow())
    pyarrow.feather.write_feather(table, source)
    assert_same(pyarrow.feather.read_table(passed(way, source, tmp_path / "out.arrow")), table)
    assert_same(pa.ipc.open_stream(passed(way, source, tmp_path / "out.arrows")).read_all(), table)

    written = pq.read_table(passed(way, source, tmp_path / "out.parquet"))
    pq.write_table(table.select(["id", *every_type.in_parquet()]), tmp_path / "theirs.parquet")
    theirs = pq.read_table(tmp_path / "theirs.parquet")
    assert_same(written.select(theirs.column_names), theirs)
    for name in "hundreds", "runs", "numbers", "null_fixed_list":
        assert written[name].to_pylist() == table[name].to_pylist()


@pytest.mark.parametrize("way", PASSINGS)
def test_duckdb_finds_its_own_types(way, tmp_path):
    source = tmp_path / "in.parquet"
    duckdb.sql(f"""COPY (SELECT id, CAST(id / 7 AS decimal(4, 3)) AS small, CAST(id / 7 AS decimal(38, 30)) AS large,
        18446744073709551615::ubigint - id::ubigint AS unsigned, TIMESTAMP 'infinity' AS never,
        TIMESTAMPTZ '2024-03-01 08:00:00.000001+00' AS zoned, TIMESTAMP_NS '2024-03-01 08:00:00.000000001' AS fine,
        TIME '24:00:00' AS midnight, TIMETZ '10:00:00+00' AS clock, INTERVAL '1 month 2 days 3 seconds' AS span,
        '0197e5c8-0000-7000-8000-00000000002a'::uuid AS uuid, '{{"a": 1}}'::json AS json, 'b'::enum('a', 'b') AS choice,
        MAP {{'k': [uuid]}} AS tags, {{'doc': json, 'span': span}} AS parts
        FROM range(3) t(id)) TO '{source}'""")
    assert as_duckdb_reads(passed(way, source, tmp_path / "out.parquet")) == as_duckdb_reads(source)


@pytest.mark.parametrize("nullable", [False, True])
def test_every_type_within_structs_that_are_null(nullable, tmp_path):
    columns, missing = {}, pa.array([True, False, False, True, False, False])
    for name, values in every_type.in_parquet().items():
        if name != "null":
            parts = pa.concat_arrays([values[:3]] * 2)
            inner = pa.StructArray.from_arrays([parts], fields=[pa.field("v", parts.type, nullable)])
            outer = pa.StructArray.from_arrays([inner], fields=[pa.field("s", inner.type, nullable)], mask=missing)
            columns |= {name: outer[:3], f"{name}_list": pa.ListArray.from_arrays([0, 2, 4, 6], outer)}
    pyarrow.feather.write_feather(pa.table(columns), tmp_path / "in.arrow")
    beyond_pyarrow = "fixed_list", "tensor", "ordered", "unordered", "string_view", "binary_view"  # under a NULL
    kept = [name for name in columns if not name.startswith(beyond_pyarrow)]
    pq.write_table(pa.table(columns).select(kept), tmp_path / "theirs.parquet")
    ours = pq.read_table(passed("convert", tmp_path / "in.arrow", tmp_path / "out.parquet"), columns=kept)
    theirs = pq.read_table(tmp_path / "theirs.parquet")
    assert [name for name in kept if not ours[name].equals(theirs[name])] == []


def test_a_variant_stays_one_or_keeps_its_bytes(tmp_path):
    source = tmp_path / "in.parquet"
    duckdb.sql(
        f"COPY (SELECT id, id::variant AS v, {{'n': id}}::variant AS shredded FROM range(3) t(id)) TO '{source}'"
    )
    out = passed("sort", source, tmp_path / "out.parquet")
    assert duckdb.sql(f"SELECT v, typeof(v) FROM '{out}'").fetchall() == [(i, "VARIANT") for i in range(3)]
    assert pq.read_table(out).to_pylist() == pq.read_table(source).to_pylist()


def test_duckdb_reads_what_pyarrow_wrote_alike(tmp_path):
    columns = every_type.in_parquet()
    del columns["timestamp_ms"]  # which is beyond its range
    pq.write_table(every_type.table_of(columns), tmp_path / "in.parquet")
    out = passed("sort", tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert as_duckdb_reads(out) == as_duckdb_reads(tmp_path / "in.parquet")


def test_categories_of_several_files_and_row_groups_are_all_kept(tmp_path):
    def part(prefix):
        return pa.Table.from_pandas(pandas.DataFrame({"c": pandas.Categorical([f"{prefix}{i}" for i in range(100)])}))

    (tmp_path / "in").mkdir()
    pq.write_table(part("a"), tmp_path / "in/a.parquet")
    with pq.ParquetWriter(tmp_path / "in/b.parquet", part("b").schema) as writer:
        writer.write_table(part("b"))
        writer.write_table(part("c"))
    for index in "int8", "int32":
        schema = pa.schema({"c": pa.dictionary(index, "string")})
        with pa.ipc.new_stream(tmp_path / f"{index}.arrows", schema) as writer:
            for prefix in "abc":
                writer.write_table(part(prefix).cast(schema))
    for source in "in", "int8.arrows", "int32.arrows":
        for name, read in ("out.parquet", pq.read_table), ("out.arrow", pyarrow.feather.read_table):
            values = read(passed("select", tmp_path / source, tmp_path / f"{source}-{name}"))["c"]
            assert pa.types.is_dictionary(values.type)
            assert values.to_pylist() == [f"{prefix}{i}" for prefix in "abc" for i in range(100)]


def test_a_far_int96_date_is_converted_wherever_it_comes(tmp_path):
    times = [datetime.datetime(2024, 3, 1, 8, 0, 0, 1)] * 5000 + [datetime.datetime(9999, 12, 31)]
    (tmp_path / "parts").mkdir()
    for name, part in {"whole": times, "parts/a": times[:-1], "parts/b": times[-1:]}.items():
        pq.write_table(pa.table({"t": part}), tmp_path / f"{name}.parquet", use_deprecated_int96_timestamps=True)
    for source in "whole.parquet", "parts":
        out = passed("convert", tmp_path / source, tmp_path / "out.parquet", "--overwrite")
        assert pq.read_table(out)["t"].to_pylist() == times


def test_a_computed_zoned_timestamp_is_a_timestamp(tmp_path):
    rhumb(
        "query",
        "-o",
        tmp_path / "t.parquet",
        "SELECT t, ARRAY[t] AS a FROM (VALUES TIMESTAMP '2024-03-01 08:00 Asia/Tokyo') v(t)",
    )
    moment = datetime.datetime(2024, 2, 29, 23, tzinfo=datetime.UTC)
    assert pq.read_table(tmp_path / "t.parquet").to_pylist() == [{"t": moment, "a": [moment]}]
    assert duckdb.sql(f"SELECT epoch(t), typeof(t) FROM '{tmp_path}/t.parquet'").fetchall() == [
        (moment.timestamp(), "TIMESTAMP WITH TIME ZONE")
    ]


SHAPES = {
    "z": [
        "POLYGON Z ((0 0 1, 4 0 2, 0 4 3, 0 0 1))",
        "POLYGON Z ((0 0 1, 0 4 2, 4 0 3, 0 0 1))",
        "MULTIPOLYGON Z (((5 5 1, 6 5 2, 5 6 3, 5 5 1)))",
    ],
    "mixed": ["POINT (1 2)", "POINT Z (1 2 3)", "GEOMETRYCOLLECTION Z (LINESTRING Z (0 0 1, 1 1 2), POINT Z (1 2 3))"],
    "m": ["POINT M (1 2 3)", "LINESTRING ZM (0 0 1 2, 1 1 3 4)", "POINT ZM EMPTY"],
}


def stored_shapes(name, path):
    wkb = shapely.to_wkb(shapely.from_wkt(SHAPES[name]), flavor="iso")
    pq.write_table(pa.table({"id": range(len(wkb)), "geometry": wkb}), path)
    return path


@pytest.mark.parametrize("version", ["1.0", "1.1", "2.0"])
@pytest.mark.parametrize("way", ["convert", "sort", "join"])
@pytest.mark.parametrize("name", SHAPES)
def test_z_m_and_winding_survive_in_geoparquet(name, way, version, tmp_path):
    out = passed(way, stored_shapes(name, tmp_path / "in.parquet"), tmp_path / "out.parquet", *WAYS[version])
    assert list(geopandas.read_parquet(out).sort_values("id").geometry.to_wkt()) == SHAPES[name]
    assert [text for (text,) in duckdb.sql(f"SELECT geometry::varchar FROM '{out}' ORDER BY id").fetchall()] == SHAPES[
        name
    ]
    declared = json.loads(pq.read_metadata(out).metadata[b"geo"])["columns"]["geometry"]["geometry_types"]
    assert (
        sorted(declared)
        == {
            "z": ["MultiPolygon Z", "Polygon Z"],
            "mixed": ["GeometryCollection Z", "Point", "Point Z"],
            "m": ["LineString ZM", "Point M", "Point ZM"] if version == "2.0" else [],
        }[name]
    )


def test_z_survives_natively_and_in_text(tmp_path):
    source, shapes = stored_shapes("z", tmp_path / "in.parquet"), shapely.from_wkt(SHAPES["z"])
    multis = [g if g.geom_type == "MultiPolygon" else shapely.MultiPolygon([g]) for g in shapes]
    native = passed("sort", source, tmp_path / "native.parquet", *WAYS["native"])
    assert list(geopandas.read_parquet(native).geometry.to_wkt()) == [g.wkt for g in multis]
    assert list(pandas.read_csv(passed("sort", source, tmp_path / "out.csv"))["geometry"]) == SHAPES["z"]
    read = geopandas.read_file(passed("sort", source, tmp_path / "out.geojson"))
    assert list(read.geometry.to_wkt()) == [g.wkt for g in shapely.orient_polygons(shapes)]

    frame = geopandas.GeoDataFrame({"id": range(len(multis))}, geometry=multis)
    for interleaved in True, False:
        table = pa.table(frame.to_arrow(geometry_encoding="geoarrow", interleaved=interleaved))
        for write in pyarrow.feather.write_feather, pq.write_table:
            theirs = tmp_path / f"{interleaved}-{write.__name__}.{'parquet' if write is pq.write_table else 'arrow'}"
            write(table, theirs)
            out = passed("sort", theirs, theirs.with_suffix(".out.arrow"), "--encoding=native")
            back = geopandas.GeoDataFrame.from_arrow(pyarrow.feather.read_table(out))
            assert list(back.geometry.to_wkt()) == [g.wkt for g in multis]
