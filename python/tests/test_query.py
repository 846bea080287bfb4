import datetime
import gc
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import geopandas
import polars
import pyarrow as pa
import pytest
import shapely

import rhumb

SITES = {"name": ["well", "mill", "buoy", None], "x": [1.0, 7.0, 20.0, None]}
IN_ZONES = "SELECT s.name, z.zone FROM sites s JOIN zones z ON ST_Contains(z.geometry, ST_Point(s.x, 1)) ORDER BY 1"
PAIRS = {"name": ["mill", "well"], "zone": ["east", "west"]}


@pytest.fixture
def zones():
    boxes = [shapely.box(0, 0, 5, 5), shapely.box(5, 0, 10, 5), None]
    return geopandas.GeoDataFrame({"zone": ["west", "east", "nowhere"]}, geometry=boxes, crs="EPSG:3857")


def python(script):
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    "make",
    [
        pa.table,
        pa.record_batch,
        lambda columns: pa.table(columns).to_reader(max_chunksize=1),
        lambda columns: pa.table(columns).to_pandas(),
        lambda columns: duckdb.from_arrow(pa.table(columns)),
        polars.DataFrame,
    ],
    ids=["table", "batch", "reader", "pandas", "duckdb", "polars"],
)
def test_takes_any_arrow_stream(make, zones):
    assert rhumb.query(IN_ZONES, sites=make(SITES), zones=zones).to_pydict() == PAIRS


def test_takes_two_relations_of_one_duckdb_connection():
    connection = duckdb.connect()
    a, b = connection.sql("FROM range(300000) t(i)"), connection.sql("FROM range(0, 300000, 3) t(i)")
    assert rhumb.query("SELECT count(*) FROM a JOIN b ON a.i = b.i", a=a, b=b)[0].to_pylist() == [100000]


def test_takes_duckdb_geometry():
    shapes = duckdb.sql("SELECT 'LINESTRING (0 0, 3 4)'::GEOMETRY AS g")
    assert rhumb.query("SELECT ST_Length(g) FROM t", t=shapes)[0].to_pylist() == [5]


def test_takes_native_geoarrow(zones):
    native = zones.to_arrow(geometry_encoding="geoarrow")
    assert rhumb.query(IN_ZONES, sites=pa.table(SITES), zones=native).to_pydict() == PAIRS


def test_result_is_geoarrow_with_the_crs(zones):
    result = rhumb.query("SELECT zone, ST_Centroid(geometry) AS middle FROM zones ORDER BY zone", zones=zones)
    assert result.field("middle").metadata[b"ARROW:extension:name"] == b"geoarrow.wkb"
    frame = geopandas.GeoDataFrame.from_arrow(result)
    assert frame.crs == zones.crs
    assert list(frame.middle) == [shapely.Point(7.5, 2.5), None, shapely.Point(2.5, 2.5)]


def test_result_is_a_table_of_the_next_query():
    first = rhumb.query("SELECT to_spherical_geography(ST_Point(1, 0)) AS g, bing_tile(1, 2, 3) AS tile")
    sql = "SELECT round(ST_Distance(g, to_spherical_geography(ST_Point(0, 0)))) m, bing_tile_quadkey(tile) k FROM t"
    assert rhumb.query(sql, t=first).to_pylist() == [{"m": 111195, "k": "021"}]


def test_empty_result_keeps_its_columns():
    result = rhumb.query("SELECT name FROM t", t=pa.table(SITES).schema.empty_table())
    assert result.equals(pa.table({"name": pa.array([], pa.string())}))


def test_zoned_timestamps_keep_their_instant():
    moments = [datetime.datetime(1960, 1, 2, 3, 4, 5, 6000, datetime.UTC), None]
    table = pa.table({"t": pa.array(moments, pa.timestamp("us", "Europe/Paris"))})
    assert rhumb.query("SELECT t FROM t", t=table)["t"].to_pylist() == moments


def test_reads_files(examples):
    assert rhumb.query(f"SELECT count(*) FROM '{examples}/cities_small.csv'")[0].to_pylist() == [810]


def test_a_table_may_be_called_sql():
    assert rhumb.query("SELECT count(*) FROM sql", sql=pa.table(SITES))[0].to_pylist() == [4]


@pytest.mark.parametrize(
    ("sql", "code", "words"),
    [
        ("SELEC 1", "SYNTAX_ERROR", "SELEC"),
        ("SELECT * FROM absent", "SYNTAX_ERROR", "absent"),
        ("SELECT 1\0 + 1", "SYNTAX_ERROR", "index 8"),
        ("SELECT ST_GeometryFromText(name) FROM t", "INVALID_FUNCTION_ARGUMENT", "well"),
        ("SELECT 1 / (length(name) - 4) FROM t", "DIVISION_BY_ZERO", "zero"),
        ("SELECT * FROM 'absent.parquet'", "GENERIC_USER_ERROR", "absent.parquet"),
    ],
)
def test_errors_have_prestos_code(sql, code, words):
    with pytest.raises(rhumb.Error, match=words) as caught:
        rhumb.query(sql, t=pa.table(SITES))
    assert caught.value.code == code
    assert str(pickle.loads(pickle.dumps(caught.value))) == f"{code}: {caught.value.message}"


def test_refuses_what_is_no_table():
    with pytest.raises(TypeError, match="table t is a str"):
        rhumb.query("SELECT * FROM t", t="cities.csv")


def test_a_failing_stream_fails_the_query():
    def batches():
        yield pa.record_batch(SITES)
        raise ValueError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        rhumb.query("SELECT * FROM t", t=pa.RecordBatchReader.from_batches(pa.table(SITES).schema, batches()))


def test_notices_are_warnings():
    with pytest.warns(UserWarning, match="Mars/Olympus is unknown"):
        rhumb.query("SELECT * FROM t", t=pa.table({"at": pa.array([0], pa.timestamp("s", "Mars/Olympus"))}))


@pytest.mark.parametrize("sql", ["SELECT sum(i) FROM t", "SELECT 1 / (i - 5000) FROM t", "SELECT j FROM t", "SELECT 1"])
def test_lets_go_of_its_tables(sql):
    gc.collect()
    before = pa.total_allocated_bytes()
    try:
        rhumb.query(sql, t=pa.table({"i": pa.arange(0, 100000)}))
    except rhumb.Error as error:
        assert error.code in ("DIVISION_BY_ZERO", "SYNTAX_ERROR")
    gc.collect()
    assert pa.total_allocated_bytes() == before


def test_threads_query_at_once():
    def area(side):
        return rhumb.query(f"SELECT ST_Area(ST_Envelope(ST_Buffer(ST_Point(0, 0), {side} / 2.0)))")[0][0].as_py()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(area, range(1, 17))) == pytest.approx([side**2 for side in range(1, 17)])


def test_memory_limit():
    with pytest.raises(ValueError, match="threads is -1"):
        rhumb.configure(threads=-1)
    rhumb.configure(threads=1, memory_limit=16 << 20)
    try:
        with pytest.raises(rhumb.Error, match="EXCEEDED_LOCAL_MEMORY_LIMIT"):
            rhumb.query("SELECT array_agg(i) FROM t", t=pa.table({"i": pa.arange(0, 4_000_000)}))
    finally:
        rhumb.configure()


def test_lists_functions():
    assert ("st_area", ["Geometry"], "double") in [(s["name"], s["arguments"], s["returns"]) for s in rhumb.functions()]


def test_ctrl_c_stops_the_statement():
    child = python("""
import signal, threading, time, pyarrow as pa, rhumb
signal.signal(signal.SIGINT, signal.default_int_handler)
def report_once_busy(start):
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    print("running", flush=True)
t = pa.table({"i": pa.arange(0, 1_000_000)})
rhumb.query("SELECT 1")
threading.Thread(target=report_once_busy, args=[time.process_time()]).start()
try:
    rhumb.query("SELECT count(*) FROM t a, t b WHERE a.i + b.i < 0", t=t)
except KeyboardInterrupt:
    print("interrupted", rhumb.query("SELECT 6 * 7")[0][0])
""")
    try:
        assert child.stdout.readline() == "running\n"
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=60)[0] == "interrupted 42\n"
    finally:
        child.kill()


def test_a_fork_works_before_first_use_and_is_refused_after():
    child = python("""
import os, rhumb
for _ in range(2):
    if os.fork() == 0:
        try:
            print(rhumb.query("SELECT 1")[0][0], flush=True)
        except rhumb.Error as error:
            print(error.code, flush=True)
        os._exit(0)
    os.wait()
    rhumb.query("SELECT 1")
""")
    assert child.communicate(timeout=60)[0].split() == ["1", "NOT_SUPPORTED"]


def test_uses_the_geos_in_the_wheel():
    package = Path(rhumb.__file__).parent
    child = python("import rhumb; rhumb.functions(); print(open('/proc/self/maps').read())")
    loaded = {Path(line.split(maxsplit=5)[-1]) for line in child.communicate()[0].splitlines() if "geos" in line}
    assert [library.parent for library in loaded] == [package / "lib"] * 2
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (package / "licenses/geos/COPYING").read_text()


def test_a_bad_value_is_its_rows_error():
    wkb = pa.field("g", pa.binary(), metadata={"ARROW:extension:name": "geoarrow.wkb"})
    t = pa.table([[1, 2], [shapely.Point(3, 4).wkb, b""]], schema=pa.schema([("id", pa.int64()), wkb]))
    assert rhumb.query("SELECT try(ST_X(g)) AS x FROM t", t=t).to_pydict() == {"x": [3.0, None]}
    assert rhumb.query("SELECT ST_X(g) AS x FROM t WHERE id = 1", t=t).to_pydict() == {"x": [3.0]}
    with pytest.raises(rhumb.Error, match="row 2, column g: invalid WKB"):
        rhumb.query("SELECT count(g) FROM t", t=t)
