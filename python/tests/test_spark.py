"""Runs on a cluster of two executor processes on loopback."""

import datetime
import decimal
import json
import os
import sys
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from pyspark import TaskContext
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

import rhumb
import rhumb.spark


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    # Short-lived JVMs spend more on the optimising compiler than they gain from it.
    quick_jvm = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_jvm,
        "spark.executor.extraJavaOptions": quick_jvm,
        "spark.executorEnv.PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.cores.max": "2",
        "spark.locality.wait": "0",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.ui.enabled": "false",
    }
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def layers(real_data, tmp_path_factory):
    """Gives the path of each layer, the left ones in two files so that two tasks read them."""
    sources = {
        "cities": f"SELECT id, ST_Point(longitude, latitude) AS geometry FROM '{real_data}/cities.csv'",
        "roads": f"SELECT id, geometry FROM '{real_data}/roads.parquet'",
        "urban_areas": f"SELECT id, geometry FROM '{real_data}/urban_areas.parquet'",
    }
    paths = {"provinces": real_data / "provinces.parquet"}
    for name, sql in sources.items():
        rows, paths[name] = rhumb.query(sql), tmp_path_factory.mktemp(name)
        plain = pa.table(rows.columns, names=rows.column_names)
        pq.write_table(plain[: len(rows) // 2], paths[name] / "0.parquet")
        pq.write_table(plain[len(rows) // 2 :], paths[name] / "1.parquet")
    return paths


def counted(table):
    return Counter(zip(*table.to_pydict().values(), strict=True))


def single_machine(layers, name, predicate, how):
    return counted(
        rhumb.query(
            f"SELECT l.id, r.id AS id_right FROM '{layers[name]}' l {how} JOIN '{layers['provinces']}' r "
            f"ON {predicate}(ST_GeomFromBinary(l.geometry), r.geometry)"
        )
    )


@pytest.mark.parametrize(
    ("name", "predicate", "how", "options", "shuffled"),
    [
        ("cities", "ST_Within", "left", {}, False),
        ("cities", "ST_Within", "right", {"partitions": 4}, True),
        ("roads", "ST_Intersects", "inner", {"partitions": 16, "broadcast_bytes": 0}, True),
        ("urban_areas", "ST_Intersects", "full", {"partitions": 4}, True),
    ],
)
def test_gives_the_single_machine_rows(spark, layers, capsys, name, predicate, how, options, shuffled):
    left, right = spark.read.parquet(str(layers[name])), spark.read.parquet(str(layers["provinces"]))
    joined = rhumb.spark.join(left, right, predicate, how, columns=["id", "id_right"], **options)
    joined.explain()
    assert ("Exchange" in capsys.readouterr().out) == shuffled
    expected = single_machine(layers, name, predicate, how)
    assert len(expected) > 10000
    assert counted(joined.toArrow()) == expected


def test_gives_the_same_rows_when_tasks_fail_and_are_retried(spark, layers, tmp_path):
    armed = tmp_path / "armed"

    def failing_once(frame, stage):
        """Spark runs this in the same task as the operator next to it, which so fails after giving rows."""

        def run(batches):
            yield from batches
            task = TaskContext.get()
            if armed.exists():
                executor = os.path.basename(os.getcwd())  # each works in a folder named by its number
                (tmp_path / f"{stage} {task.partitionId()} {task.attemptNumber()}").write_text(executor)
                if (task.partitionId() % 2, task.attemptNumber()) == (0, 0):
                    raise OSError(f"the planned failure of a task that {stage}")

        return frame.mapInArrow(run, frame.schema)

    roads = failing_once(spark.read.parquet(str(layers["roads"])), "routes")
    provinces = spark.read.parquet(str(layers["provinces"]))
    options = {"columns": ["id", "id_right"], "broadcast_bytes": 0, "partitions": 2}
    joined = rhumb.spark.join(roads, provinces, "ST_Intersects", "left", **options)
    armed.touch()
    assert counted(failing_once(joined, "joins").toArrow()) == single_machine(layers, "roads", "ST_Intersects", "left")
    assert any(tmp_path.glob("routes * 1"))
    assert any(tmp_path.glob("joins * 1"))
    assert {attempt.read_text() for attempt in tmp_path.glob("joins *")} == {"0", "1"}


def wkb(text):
    return shapely.from_wkt(text).wkb


@pytest.mark.parametrize(("how", "options"), [("left", {}), ("full", {"partitions": 3})], ids=["broadcast", "shuffled"])
def test_keeps_duplicates_nulls_and_every_type(spark, how, options):
    payload = (decimal.Decimal("12345678901234567890.12"), {"k": [1]}, datetime.datetime(2020, 1, 2, 3, 4, 5, 6))
    lonely = wkb("LINESTRING (-9 -9, 99 -9, 99 99)")
    sites = [(1, wkb("POINT (1 1)")), (1, wkb("POINT (1 1)")), (2, wkb("POINT (6 1)")), (3, None)]
    sites += [(4, wkb("POINT EMPTY")), (5, lonely), (5, lonely), (6, wkb("POINT (50 50)"))]
    zones = [(7, wkb("POLYGON ((0 0, 5 0, 5 5, 0 5, 0 0))"), *payload), (8, wkb("POINT (30 30)"), *payload)]
    left = spark.createDataFrame(sites, "id int not null, `the.shape` binary")
    right = spark.createDataFrame(zones, "ID long, g binary, d decimal(22,2), m map<string,array<int>>, t timestamp")

    joined = rhumb.spark.join(left, right, "ST_DWithin", how, on=("the.shape", "g"), distance=1, **options)
    assert joined.columns == ["id", "the.shape", "ID_right", "d", "m", "t"]
    expected = [(*site, 7, *payload) if site[0] <= 2 else (*site, None, None, None, None) for site in sites]
    expected += [(None, None, 8, *payload)] if how == "full" else []
    assert sorted(map(tuple, joined.collect()), key=lambda row: row[0] or 99) == expected


@pytest.mark.parametrize("how", ["left", "right"])
def test_joins_empty_sides(spark, how):
    none = spark.sql("SELECT 1 AS id, CAST(NULL AS binary) AS geometry")
    joined = rhumb.spark.join(none, none.limit(0), "intersects", how, columns=["id"])
    assert joined.collect() == ([(1,)] if how == "left" else [])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"predicate": "ST_Disjoint"}, "use one of ST_Contains"),
        ({"predicate": "ST_DWithin"}, "needs a distance"),
        ({"predicate": "ST_DWithin", "distance": float("nan")}, "distance is nan"),
        ({"how": "cross"}, "how is 'cross'"),
        ({"on": "shape"}, "no columns named 'shape'"),
        ({"on": "id"}, "must be binary"),
        ({"columns": ["id", "ID"]}, "each once"),
        ({"partitions": 0}, "partitions is 0"),
    ],
)
def test_refuses_bad_arguments(spark, arguments, words):
    frame = spark.sql("SELECT 1 AS id, CAST(NULL AS binary) AS geometry")
    with pytest.raises((ValueError, TypeError), match=words):
        rhumb.spark.join(frame, frame, **{"predicate": "ST_Within"} | arguments)


def test_functions_are_callable_from_sql(spark):
    assert {"st_area", "bing_tile_at"} <= set(rhumb.spark.register(spark))
    squares = pa.table({"id": [1, 2, 3], "g": [shapely.box(0, 0, 2, 2).wkb, None, shapely.box(0, 0, 3, 3).wkb]})
    spark.createDataFrame(squares).coalesce(1).createOrReplaceTempView("squares")
    rows = spark.sql("""
        SELECT ST_Area(g), ST_AsText(ST_Centroid(g)), ST_Contains(g, ST_Point(2.5, id - 1)),
          ST_NumGeometries(geometry_union(ST_Points(g))), ST_Area(ST_GeomFromBinary(g))
        FROM squares ORDER BY id""").collect()
    assert rows == [(4, "POINT (1 1)", False, 4, 4), (None,) * 5, (9, "POINT (1.5 1.5)", True, 4, 9)]
    rows = spark.sql("""
        SELECT bing_tile_quadkey(bing_tile(1, 2, 3)), bing_tile_coordinates(bing_tile_children(bing_tile('1'))[0]).x,
          round(ST_Distance(to_spherical_geography(ST_Point(0, 0)), to_spherical_geography(ST_Point(1, 0)))),
          ST_Area(NULL)""").collect()
    assert rows == [("021", 2, 111195, None)]
    with pytest.raises(PythonException, match="INVALID_FUNCTION_ARGUMENT"):
        spark.sql("SELECT ST_GeometryFromText('POINT (1')").collect()


def test_a_join_across_crss_is_refused(spark, tmp_path):
    frames = {}
    for name, shape in {
        "degrees": "ST_SetSRID(ST_Point(1, 2), 4326)",
        "metres": "ST_SetSRID(ST_Point(1, 2), 3857)",
        "sphere": "to_spherical_geography(ST_Point(1, 2))",
    }.items():
        result = rhumb.query(f"SELECT {shape} AS geometry")
        entry = json.loads(result.field(0).metadata[b"ARROW:extension:metadata"]) | {"encoding": "WKB"}
        geo = {"geo": json.dumps({"columns": {"geometry": entry}})}
        pq.write_table(pa.table({"geometry": result[0]}, metadata=geo), tmp_path / f"{name} 1.parquet")
        frames[name] = spark.read.parquet(str(tmp_path / f"{name} 1.parquet"))
    degrees, metres = frames["degrees"], frames["metres"]
    renamed = metres.selectExpr("1 AS n", "geometry AS g").where("n = 1").withColumnRenamed("g", "geometry")
    for other in metres, renamed.crossJoin(spark.range(1)), degrees.union(metres):
        with pytest.raises(rhumb.Error, match="different coordinate reference systems"):
            rhumb.spark.join(degrees, other, "ST_Intersects")
    with pytest.raises(rhumb.Error, match="spherical edges"):
        rhumb.spark.join(degrees, frames["sphere"], "ST_Intersects")
    computed = degrees.selectExpr("concat(geometry, X'') AS geometry")
    assert rhumb.spark.join(renamed, metres.union(computed), "ST_Intersects").count() == 2
