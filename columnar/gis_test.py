"""GeoPandas reads the GIS files that rhumb writes, and rhumb reads GeoPandas's. Run by `make interop-test`."""

import datetime
import decimal
import json
import shutil
import sqlite3
import struct
import subprocess
import zipfile
from pathlib import Path

import geopandas
import numpy
import pandas
import pyarrow
import pyarrow.parquet
import pyogrio
import pyproj
import pytest
import shapely

ROOT = Path(__file__).parent.parent
FORMATS = ["shp", "gpkg", "fgb"]
WRITTEN = ["gpkg", "fgb"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="module")
def sound_flatgeobuf_stream():
    """To read NULL geometry, pyogrio's GDAL needs the setting that rhumb's has."""
    pyogrio.set_gdal_config_options({"OGR_FLATGEOBUF_STREAM_BASE_IMPL": True})


def run(*args):
    return subprocess.run([ROOT / "bin/rhumb", *args], capture_output=True, text=True, check=False)


def rhumb(*args):
    end = run(*args)
    assert (end.returncode, end.stderr) == (0, "")
    return end.stdout


def refusal(*args):
    end = run(*args)
    assert end.returncode == 1
    return end.stderr


def answer(sql):
    return json.loads(rhumb("query", "--format=json", "--stats", sql))


def read(path):
    """Returns a file as rhumb reads it."""
    Path("read.parquet").unlink(missing_ok=True)
    rhumb("convert", path, "read.parquet", "--no-sort", "--geoparquet=1.0")
    return pyarrow.parquet.read_table("read.parquet")


def texts(shapes):
    return list(shapely.to_wkt(shapely.from_wkb(shapes), output_dimension=4))


def towns(names=("Oslo", "Lima"), crs=27700):
    return geopandas.GeoDataFrame({"name": names}, geometry=shapely.points(range(len(names)), 2), crs=crs)


def attributes(**more):
    return {
        "flag": pyarrow.array([True, None, False]),
        "small": pyarrow.array([-32768, None, 7], pyarrow.int16()),
        "int": pyarrow.array([-(2**31), None, 7], pyarrow.int32()),
        "big": pyarrow.array([2**63 - 1, None, -(2**53) - 1]),
        "real": pyarrow.array([0.1, None, float("inf")], pyarrow.float32()),
        "double": pyarrow.array([0.1 + 0.2, None, 1e300]),
        'odd "name" é': pyarrow.array(["Tromsø 東京", None, ""]),
        "bytes": pyarrow.array([b"\0\xff", None, b"a"]),
        "naive": pyarrow.array([None, -1001, 1709251199999], pyarrow.timestamp("ms")),
        "zoned": pyarrow.array([None, -1001, 1709251199999], pyarrow.timestamp("ms", "UTC")),
        **more,
    }


def with_geometry(columns, shapes, crs=27700):
    frame = geopandas.GeoDataFrame(geometry=shapely.from_wkt(shapes), crs=crs)
    wkb = pyarrow.array(shapely.to_wkb(frame.geometry.array, flavor="iso", output_dimension=4))
    field = pyarrow.table(frame.iloc[:0].to_arrow()).schema.field("geometry")
    # The field has an extension type once another test's library has registered GeoArrow's.
    return pyarrow.table({**columns, "row": range(len(shapes))}).append_column(field, wkb.cast(field.type))


def store(table, path="in.arrow"):
    with pyarrow.ipc.new_file(path, table.schema) as file:
        file.write(table)
    return path


@pytest.mark.parametrize("extension", FORMATS)
def test_countries_are_read_as_geopandas_reads_them(extension):
    path = f"countries.{extension}"
    geopandas.read_file(ROOT / "examples/countries_small.geojson").cx[:, 0:80].to_crs(3035).to_file(path)
    read(path)
    ours, theirs = geopandas.read_parquet("read.parquet"), geopandas.read_file(path)
    assert list(ours.columns) == list(theirs.columns)
    assert ours.drop(columns="geometry").to_dict() == theirs.drop(columns="geometry").to_dict()
    assert shapely.equals_identical(ours.geometry.array, theirs.geometry.array).all()
    assert ours.crs.to_epsg() == 3035


@pytest.mark.parametrize("extension", WRITTEN)
def test_every_type_is_kept(extension):
    days = {"day": [datetime.date(1, 1, 1), None, datetime.date(2024, 2, 29)]} if extension == "gpkg" else {}
    given = with_geometry(attributes(**days, fid=[5, 5, None], OGC_FID=[9, 8, 8]), ["POINT (3 4)", None, "POINT (1 2)"])
    rhumb("convert", store(given), f"out.{extension}")
    assert read(f"out.{extension}").equals(given)
    facts, theirs = pyogrio.read_arrow(f"out.{extension}", datetime_as_string=True)
    assert (facts["crs"], facts["geometry_type"]) == ("EPSG:27700", "Point")
    assert theirs["naive"].to_pylist() == [None, "1969-12-31T23:59:58.999", "2024-02-29T23:59:59.999"]
    assert theirs["zoned"].to_pylist() == [None, "1969-12-31T23:59:58.999Z", "2024-02-29T23:59:59.999Z"]
    for name in set(given.column_names) - {"naive", "zoned", "geometry"}:
        assert theirs[name].equals(given[name]), name


@pytest.mark.parametrize("extension", WRITTEN)
def test_every_type_is_read(extension):
    given = with_geometry(attributes(), ["POINT (3 4)", None, "POINT (1 2)"])
    pyogrio.write_arrow(given, f"in.{extension}", geometry_type="Point", crs="EPSG:27700", spatial_index=False)
    assert read(f"in.{extension}").equals(given)


@pytest.mark.parametrize("extension", WRITTEN)
def test_offsets_of_times_are_applied(extension):
    frame = towns()
    frame["at"] = pandas.to_datetime(["2024-01-01 12:00", "2024-07-01 12:00"]).tz_localize("Europe/Oslo")
    frame.to_file(f"in.{extension}", spatial_index=False)
    assert read(f"in.{extension}")["at"].to_pylist() == list(frame["at"])


SHAPES = {
    "kinds": ["MULTIPOINT (1 2)", "POLYGON ((0 0, 0 1, 1 1, 0 0))", None, "GEOMETRYCOLLECTION (POINT (1 2))"],
    "single and multi": ["POLYGON ((0 0, 1 1, 0 1, 0 0))", "MULTIPOLYGON (((0 0, 0 1, 1 1, 0 0)))"],
    "z": ["LINESTRING Z (0 0 1, 1 1 2)", "LINESTRING Z (0 0 3, 1 1 4)"],
    "m": ["LINESTRING M (0 0 1, 1 1 2)"],
    "zm": ["POINT ZM (1 2 3 4)", None],
    "no rows": [],
    "some z": ["LINESTRING Z (0 0 1, 1 1 2)", "POINT (1 2)", "POINT Z (1 2 3)", "POINT M (1 2 3)"],
    "empty": ["POINT EMPTY", "POLYGON EMPTY", None, "GEOMETRYCOLLECTION EMPTY"],
    "empty part": ["MULTILINESTRING (EMPTY, (0 0, 1 1))"],
    "empty member": ["GEOMETRYCOLLECTION (POINT EMPTY, POINT (1 2))"],
}
NOT_IN_FLATGEOBUF = {
    "some z": "Z and M must be in all rows",
    "empty": "row 1",
    "empty part": "empty",
    "empty member": "empty",
}


@pytest.mark.parametrize("extension", WRITTEN)
@pytest.mark.parametrize("case", SHAPES)
def test_geometry_is_kept_or_refused(extension, case):
    Path("in.csv").write_text(
        "row,geometry\n"
        + "".join(f'{i},"{s}"\n' if s else f"{i},\n" for i, s in enumerate(SHAPES[case] or ["POINT (1 2)"]))
    )
    command = ["query", "-o", f"out.{extension}", f"SELECT * FROM 'in.csv' LIMIT {len(SHAPES[case])}"]
    if extension == "fgb" and case in NOT_IN_FLATGEOBUF:
        assert NOT_IN_FLATGEOBUF[case] in refusal(*command)
        assert [path.name for path in Path().iterdir()] == ["in.csv"]
        return
    rhumb(*command)
    wanted = texts(shapely.to_wkb(shapely.from_wkt(SHAPES[case]), output_dimension=4))
    assert texts(read(f"out.{extension}")["geometry"]) == wanted
    facts, theirs = pyogrio.read_arrow(f"out.{extension}")
    assert (texts(theirs.columns[-1]), facts["crs"]) == (wanted, None)


@pytest.mark.parametrize("extension", WRITTEN)
@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:31467", "+proj=laea +lat_0=10 +lon_0=20 +ellps=GRS80"])
def test_the_crs_is_kept_with_x_first(extension, crs):
    towns(crs=crs).to_parquet("in.parquet")
    rhumb("convert", "in.parquet", f"out.{extension}")
    read(f"out.{extension}")
    for frame in geopandas.read_file(f"out.{extension}"), geopandas.read_parquet("read.parquet"):
        assert frame.crs.equals(pyproj.CRS(crs), ignore_axis_order=True)
        assert list(frame.geometry) == list(towns().geometry)

    same = f"SELECT count(*) FROM 'in.parquet' a JOIN 'out.{extension}' b ON ST_Equals(a.geometry, b.geometry)"
    assert answer(same)["rows"] == [[2]]


def test_values_that_fit_another_type_are_converted():
    exact = [decimal.Decimal("1234567.10"), decimal.Decimal("0.00")]
    columns = {
        "price": exact,
        "at": pyarrow.array([1000, 2000], pyarrow.timestamp("us")),
        "tiny": pyarrow.array([1, 2], "int8"),
    }
    end = run("convert", store(with_geometry(columns, ["POINT (1 2)"] * 2)), "out.gpkg")
    assert "column price is written as double" in end.stderr
    assert answer("SELECT price, at, tiny FROM 'out.gpkg'")["rows"] == [
        [1234567.1, "1970-01-01 00:00:00.001", 1],
        [0, "1970-01-01 00:00:00.002", 2],
    ]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("nan()", "row 1, column v: NaN would become NULL"),
        ("ARRAY[1]", "no type for column v, which is array(integer)"),
        ("DECIMAL '0.12345678901234567890'", "too many digits"),
        ("DECIMAL '12345678901234567890'", "too large"),
        ("CAST('2020-01-01 00:00:00.000001' AS timestamp(6))", "finer than milliseconds"),
        ("(SELECT t FROM '../zero.geojson')", "zero character"),
        ("ST_Point(1, 2)", "one geometry column, not both v and geometry"),
    ],
)
def test_what_would_be_lost_is_refused(value, message):
    Path("../zero.geojson").write_text('{"type": "Feature", "properties": {"t": "a\\u0000b"}, "geometry": null}')
    assert message in refusal("query", "-o", "out.gpkg", f"SELECT {value} AS v, ST_Point(1, 2) AS geometry")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Москва"), ("cp932", "東京"), ("cp1252", "Tromsø €"), ("utf-8", "Łódź")]
)
def test_a_zipped_shapefile_is_read_in_its_code_page(encoding, name):
    towns([name]).to_file("a.shp", encoding=encoding)
    with zipfile.ZipFile("all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for part in Path().glob("a.*"):
            archive.write(part, f"data/{part.name.upper()}")
        archive.writestr("__MACOSX/data/._A.SHP", "")
    assert answer("SELECT name FROM 'all.zip'")["rows"] == answer("SELECT name FROM 'a.shp'")["rows"] == [[name]]
    assert "EPSG:27700" in rhumb("info", "all.zip")


def test_text_in_no_declared_code_page_is_utf8_or_western():
    for encoding in "utf-8", "cp1252":
        towns(["Tromsø"]).to_file(f"{encoding}.shp", encoding=encoding)
        Path(f"{encoding}.cpg").unlink()
        end = run("query", "-f", "csv", f"SELECT name FROM '{encoding}.shp'")
        assert (end.stdout, "Windows-1252" in end.stderr) == ("name\nTromsø\n", encoding == "cp1252")
    Path("cp1252.cpg").write_text("Klingon")
    assert '"Klingon" in its .cpg is unknown' in refusal("info", "cp1252.shp")


def patch(path, old, new):
    content = Path(path).read_bytes()
    assert old in content and len(old) == len(new)
    Path(path).write_bytes(content.replace(old, new))


@pytest.mark.parametrize(
    ("encoding", "written", "name"),
    [
        ("cp1252", "ANSI 1252", "a€"),
        ("cp1251", "\ufeffCP1251\r\n", "Москва"),
        ("cp866", "OEM 866", "Москва"),
        ("iso8859-2", "ISO 88592", "Łódź"),
        ("iso8859-15", "28605", "œ€"),
        ("utf-8", "System", "Łódź"),
        ("utf-8", "65001", "Łódź"),
    ],
)
def test_a_cpg_is_read_as_programs_write_it(encoding, written, name):
    towns([name]).to_file("a.shp", encoding=encoding)
    Path("a.cpg").write_text(written)
    assert answer("SELECT name FROM 'a.shp'")["rows"] == [[name]]


@pytest.mark.parametrize(
    ("encoding", "number", "name"), [("cp1252", 87, "“€”"), ("utf-8", 87, "Łódź"), ("cp1251", 201, "Москва")]
)
def test_a_dbf_names_its_code_page_by_a_number(encoding, number, name):
    towns([name]).to_file("a.shp", encoding=encoding)
    Path("a.cpg").unlink()
    with open("a.dbf", "r+b") as dbf:
        dbf.seek(29)
        dbf.write(bytes([number]))
    assert answer("SELECT name FROM 'a.shp'")["rows"] == [[name]]


def test_text_that_is_not_the_utf8_it_claims_never_passes():
    towns(["aéé"]).to_file("a.shp")
    patch("a.dbf", "éé".encode(), b"\xc3\xa9\xc3 ")
    end = run("query", "-f", "csv", "SELECT name FROM 'a.shp'")
    assert (end.stdout, "ends within a character" in end.stderr) == ("name\naé\ufffd\n", True)
    patch("a.dbf", b"\xc3\xa9\xc3", b"\xe9bc")
    assert 'column name has "a\\xe9bc", which is not UTF-8' in refusal("convert", "a.shp", "a.parquet")


def test_a_prj_that_is_not_understood_is_named():
    towns().to_file("a.shp")
    Path("a.prj").write_text(Path("a.prj").read_text(), "utf-16")
    assert "its .prj is not understood" in run("info", "a.shp").stderr


def test_a_shapefiles_long_integers_keep_their_digits():
    given = with_geometry({"id": [2**63 - 1, None, -(2**53) - 1]}, ["POINT (1 2)"] * 3)
    pyogrio.write_arrow(given, "a.shp", geometry_type="Point", crs="EPSG:27700")
    assert read("a.shp")["id"].equals(given["id"])
    patch("a.dbf", b"-9007199254740993", b"              1.5")
    end = run("query", "-f", "csv", "SELECT min(id) AS id FROM 'a.shp'")
    assert (end.stdout, "column id is read as double" in end.stderr) == ("id\n1.5\n", True)


def shapefile_with(column, text):
    """Makes a.shp, whose last row has the text in one of the columns."""
    last = {"whole": 67890, "real": 1.25, "day": datetime.date(2024, 2, 29), "flag": True}
    first = {"whole": 1, "real": 2.0, "day": datetime.date(2000, 1, 1), "flag": False}
    columns = {name: [first[name]] * 2999 + [last[name]] for name in last}
    given = with_geometry({"name": ["a"] * 3000, **columns}, [f"POINT ({i} 2)" for i in range(3000)])
    pyogrio.write_arrow(given, "a.shp", geometry_type="Point", crs="EPSG:27700")
    old = {"whole": b"67890", "real": b"1.250000000000000".rjust(24), "day": b"20240229", "flag": b"0229T"}[column]
    patch("a.dbf", old, b"0229" + text.encode() if column == "flag" else text.encode().rjust(len(old)))


@pytest.mark.parametrize(
    ("column", "text"),
    [("whole", text) for text in ("67x90", "1,5", "1.5", "1e3", "1 2", "-")]
    + [("real", text) for text in ("1,5", "67x90", "n/a", "0x1p2", "1e999")]
    + [("day", "20240230"), ("day", "2024-2-1"), ("flag", "x")],
)
def test_junk_in_a_dbf_is_an_error(column, text):
    shapefile_with(column, text)
    for where in "true", "ST_Intersects(geometry, ST_Point(2999, 2))":
        message = refusal("query", f"SELECT max({column}) FROM 'a.shp' WHERE {where}")
        assert f'a.shp: row 3000, column {column} has "{text}", which is no ' in message
    assert answer("SELECT count(name), max(row) FROM 'a.shp'")["rows"] == [[3000, 2999]]


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("whole", "+12.0", 12),
        ("whole", "", None),
        ("real", "*" * 24, None),
        ("real", "-.5E+01\0\0", -5),
        ("real", "-1.#INF00", "-Infinity"),
        ("day", "00000000", None),
        ("day", "", None),
        ("flag", "y", True),
        ("flag", "?", None),
        ("flag", " ", None),
    ],
)
def test_a_dbfs_values_are_read_as_programs_write_them(column, text, value):
    shapefile_with(column, text)
    end = run("query", "-f", "json", f"SELECT {column} FROM 'a.shp' WHERE row = 2999")
    assert json.loads(end.stdout)["rows"] == [[value]]


@pytest.mark.parametrize(("extension", "place"), [("shp", "row 3"), ("fgb", "row 3"), ("gpkg", "fid 30")])
def test_a_bad_geometry_is_named_alike_under_a_box(extension, place):
    shapes = ["POINT (0 0)", "POINT (1 1)", "POINT (50 50)"]
    table = with_geometry({"fid": [10, 20, 30]}, shapes).drop_columns("geometry")
    bad = struct.pack("<BII6d", 1, 8, 3, 50, 50, 51, 51, 52, 50)  # a CircularString
    good = [shapely.from_wkt(shape).wkb for shape in shapes[:2]]
    if extension == "shp":  # which has no curves, but has a TIN
        corners = [[x, x, 0, x + 1, x, 0, x, x + 1, 0, x, x, 0] for x in (0, 1, 50)]
        *good, bad = [struct.pack("<BIIBIII12d", 1, 1016, 1, 1, 1017, 1, 4, *ring) for ring in corners]
    table = table.append_column("geometry", pyarrow.array([*good, bad]))
    options = {"spatial_index": False} if extension == "fgb" else {}
    path = f"a.{extension}"
    pyogrio.write_arrow(table, path, geometry_name="geometry", geometry_type="Unknown", crs="EPSG:27700", **options)
    near = "ST_Intersects(geometry, ST_MakeEnvelope(49, 49, 53, 53))"
    for where in "fid = 30", near:
        assert f"{path}: {place}, " in refusal("query", f"SELECT geometry FROM '{path}' WHERE {where}")


@pytest.mark.parametrize("second", [b"aa", b"AA"])
def test_columns_that_gdal_cannot_tell_apart_keep_their_values(second):
    towns(["Oslo"]).assign(aa=1, bb=2, OGR_STYLE="thin").to_file("a.shp")
    patch("a.dbf", b"bb\0", second + b"\0")
    for column, value in {"aa": "1", "aa_2": "2", "name": "Oslo", "ogr_style": "thin", "count(*)": "1"}.items():
        assert run("query", "-f", "csv", f"SELECT {column} AS v FROM 'a.shp'").stdout == f"v\n{value}\n"


def edited(*statements):
    """Makes a.gpkg, with the table t, and returns the connection that has changed it."""
    towns().to_file("a.gpkg", layer="t", spatial_index=False)
    database = sqlite3.connect("a.gpkg")
    database.executescript(";".join(statements))
    return database


@pytest.mark.parametrize(
    ("kind", "value"),
    [("INTEGER", "''"), ("INTEGER", "1.5"), ("MEDIUMINT", "5000000000"), ("REAL", "'n/a'"), ("BOOLEAN", "'true'")],
)
def test_a_value_that_is_not_of_its_columns_type_is_an_error(kind, value):
    edited(f"ALTER TABLE t ADD n {kind}", f"UPDATE t SET n = {value} WHERE fid = 2").close()
    assert f"a.gpkg: fid 2, column n has {value}, which is no " in refusal("query", "SELECT max(n) FROM 'a.gpkg'")
    assert answer("SELECT name FROM 'a.gpkg'")["rows"] == [["Oslo"], ["Lima"]]


def test_columns_of_types_that_geopackage_lacks_are_named():
    edited("ALTER TABLE t ADD v VARCHAR(9)", "ALTER TABLE t ADD b BIGINT").close()
    [warning] = run("query", "SELECT * FROM 'a.gpkg'").stderr.splitlines()
    assert warning.endswith("left out, since GeoPackage has no such types: v VARCHAR(9), b BIGINT")


def test_a_field_domain_leaves_the_codes():
    edited(
        "ALTER TABLE t ADD k MEDIUMINT; UPDATE t SET k = fid * fid",
        "CREATE TABLE gpkg_data_columns (table_name, column_name, name, title, description, mime_type, "
        "constraint_name)",
        "INSERT INTO gpkg_data_columns (table_name, column_name, constraint_name) VALUES ('t', 'k', 'd')",
        "CREATE TABLE gpkg_data_column_constraints (constraint_name TEXT, constraint_type TEXT, value TEXT, "
        "min NUMERIC, min_is_inclusive BOOLEAN, max NUMERIC, max_is_inclusive BOOLEAN, description TEXT)",
        "INSERT INTO gpkg_data_column_constraints VALUES ('d', 'enum', '1', NULL, NULL, NULL, NULL, 'road')",
    ).close()
    assert pyarrow.types.is_dictionary(pyogrio.read_arrow("a.gpkg")[1]["k"].type)
    assert answer("SELECT k FROM 'a.gpkg'")["rows"] == [[1], [4]]


def test_a_geopackages_log_is_read_and_left_alone():
    database = edited("PRAGMA journal_mode = WAL", "UPDATE t SET name = 'new'")
    Path("crashed").mkdir()
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in "a.gpkg", "a.gpkg-wal":
            shutil.copy(name, "crashed")
            archive.write(name)
    before = {path: path.read_bytes() for path in Path("crashed").iterdir()}
    for path in "a.gpkg", "a.zip", "crashed":
        assert answer(f"SELECT DISTINCT name FROM '{path}'")["rows"] == [["new"]]
    assert "a.gpkg-wal lies beside it" in refusal("query", "-o", "crashed/a.gpkg", "SELECT 1")
    assert {path: path.read_bytes() for path in Path("crashed").iterdir()} == before
    database.close()


def test_the_advice_on_layers_works_in_a_zip_and_on_standard_input():
    for layer in "north", "south":
        towns([layer]).to_file("a.gpkg", layer=layer)
    towns().to_file("b.fgb")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("a.gpkg")
        archive.write("b.fgb")
    assert "as in 'a.zip#a#north'" in refusal("info", "a.zip#a")
    assert answer("SELECT name FROM 'a.zip#a#south'")["rows"] == [["south"]]
    for path, wanted in ("-", b"as in '-#north'"), ("-#south", b"south"):
        command = [ROOT / "bin/rhumb", "query", f"SELECT name FROM '{path}'"]
        end = subprocess.run(command, input=Path("a.gpkg").read_bytes(), capture_output=True, check=False)
        assert wanted in (end.stderr if path == "-" else end.stdout)


def test_layers_are_chosen():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for layer, name in ("north", "Oslo"), ("far south", "Lima"):
            towns([name]).to_file("a.gpkg", layer=layer)
            towns([name]).to_file(f"{layer}.shp")
            for part in Path().glob(f"{layer}.*"):
                archive.write(part)
    for path in "a.gpkg", "a.zip":
        assert f"2 layers (north, far south); choose one, as in '{path}#north'" in refusal("info", path)
        assert answer(f"SELECT name FROM '{path}#Far South'")["rows"] == [["Lima"]]
        assert 'no layer "west"' in refusal("info", f"{path}#west")


def test_a_key_is_a_column_unless_it_only_numbers_the_rows():
    towns().to_file("plain.gpkg")
    towns().assign(fid=[10, 20]).to_file("own.gpkg")
    assert read("plain.gpkg").column_names == ["name", "geometry"]
    assert read("own.gpkg")["fid"].to_pylist() == [10, 20]
    assert answer("SELECT fid FROM 'own.gpkg' WHERE ST_Intersects(geometry, ST_Point(1, 2))")["rows"] == [[20]]


@pytest.mark.parametrize("extension", FORMATS)
def test_a_box_reads_few_rows_and_keeps_their_order(extension):
    x, y = numpy.random.default_rng(1).uniform(0, 100, (2, 20000))
    lines = shapely.linestrings(numpy.stack([x, y, x + 1, y + 1], axis=1).reshape(-1, 2, 2))
    geopandas.GeoDataFrame({"n": range(len(x))}, geometry=lines, crs=27700).to_file(f"a.{extension}")
    frame = geopandas.read_file(f"a.{extension}")
    assert answer(f"SELECT count(*) FROM 'a.{extension}'")["rows"] == [[len(frame)]]
    assert read(f"a.{extension}")["n"].to_pylist() == list(frame["n"])
    for region in shapely.box(10, 10, 20, 20), shapely.Point(x[7], y[7]):
        found = answer(
            f"SELECT n FROM 'a.{extension}' WHERE ST_Intersects(geometry, ST_GeometryFromText('{region.wkt}'))"
        )
        assert [n for (n,) in found["rows"]] == list(frame["n"][frame.intersects(region)]) != []
        assert found["stats"]["rows_read"] < len(frame) / 50


@pytest.mark.parametrize("part", ["a.shp", "a.shx", "a.dbf", "a.gpkg", "a.fgb"])
@pytest.mark.parametrize("share", [0, 0.7, 0.999])
def test_a_file_that_is_cut_short_is_an_error(part, share):
    path = part if part in ("a.gpkg", "a.fgb") else "a.shp"
    towns([f"town {i}" for i in range(3000)]).to_file(path)
    content = Path(part).read_bytes()
    Path(part).write_bytes(content[: int(len(content) * share)])
    end = run("query", "-f", "csv", f"SELECT count(name) AS names, count(geometry) AS shapes FROM '{path}'")
    # A GeoPackage ends with its index, which this statement does not read.
    assert end.stderr.startswith(f"rhumb: {path}: ") or (part, end.stdout) == ("a.gpkg", "names,shapes\n3000,3000\n")


@pytest.mark.parametrize("extension", WRITTEN)
def test_a_full_temporary_directory_is_named_and_leaves_no_file(extension):
    Path("temporary").mkdir()
    convert = [ROOT / "bin/rhumb", "convert", ROOT / "examples/countries_small.geojson", f"a.{extension}"]
    limited = ["sh", "-c", 'ulimit -f 100; trap "" XFSZ; TMPDIR=temporary exec "$@"', "sh", *convert]
    end = subprocess.run(limited, capture_output=True, text=True, check=False)
    assert "in temporary, which TMPDIR can change" in end.stderr
    assert list(Path().rglob("*")) == [Path("temporary")]


def test_other_drivers_are_not_tried():
    towns().to_file("a.geojson")
    Path("a.geojson").rename("a.gpkg")
    assert "a.gpkg: it is not a GeoPackage" in refusal("info", "a.gpkg")


def test_a_geopackage_passes_sqlites_checks_and_has_an_index():
    rhumb("convert", ROOT / "examples/cities_small.csv", "cities.gpkg")
    with sqlite3.connect("cities.gpkg") as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        counts = [database.execute(f"SELECT count(*) FROM {t}").fetchone() for t in ("cities", "rtree_cities_geometry")]
        assert counts[0] == counts[1] > (100,)
