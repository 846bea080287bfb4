"""Measures the figures in docs/spark.md: CPU seconds a point, and how often a polygon is copied.

Usage: spark_cost.py FOLDER, which holds cities.csv and provinces.parquet.
"""

import os
import sys
import tempfile

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

import rhumb
import rhumb.spark
from rhumb.spark._cells import Cells

FEW, MANY = 200_000, 2_200_000
CELLS_FOR_TEN_BILLION = 5000


def near(cities: pa.Table, count: int) -> pa.Table:
    """Returns points scattered about a tenth of a degree around cities."""
    rng = np.random.default_rng(0)
    chosen = cities.take(rng.integers(len(cities), size=count))
    return pa.table({"id": np.arange(count)} | {c: chosen[c].to_numpy() + rng.normal(0, 0.1, count) for c in "xy"})


def cpu_seconds() -> float:
    """Returns the time of this process, the JVM and the Python workers, running or ended."""
    return float(sum(sum(p.cpu_times()[:4]) for p in [psutil.Process(), *psutil.Process().children(recursive=True)]))


def print_replication(sample: pa.Table, polygons: pa.Table) -> None:
    cells = Cells.sharing(sample, CELLS_FOR_TEN_BILLION)
    rows = size = 0
    for batch in cells.route(polygons.to_batches(), "geometry", None):
        rows += len(batch)
        size += pc.sum(pc.binary_length(batch["geometry"])).as_py()
    print(f"{len(cells)} cells: {rows / len(polygons):.1f} copies a polygon, {size / 1e6:.0f} MB of WKB")


def print_costs(cities: pa.Table, polygons_path: str, scratch: str) -> None:
    for count in (FEW, MANY):
        points = rhumb.query("SELECT id, ST_AsBinary(ST_Point(x, y)) AS geometry FROM t", t=near(cities, count))
        pq.write_table(points, f"{scratch}/{count}.parquet")
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as spark:

        def cost(count: int, broadcast_bytes: int) -> float:
            start = cpu_seconds()
            left, right = spark.read.parquet(f"{scratch}/{count}.parquet"), spark.read.parquet(polygons_path)
            pairs = rhumb.spark.join(
                left, right, "ST_Within", columns=["id", "id_right"], broadcast_bytes=broadcast_bytes
            )
            pairs.write.format("noop").mode("overwrite").save()
            return cpu_seconds() - start

        for plan, limit in (("partitioned", 0), ("broadcast", 1 << 30)):
            # The first run warms the JVM, and the difference of the other two leaves the fixed costs out.
            _, many, few = (cost(count, limit) for count in (FEW, MANY, FEW))
            print(f"{plan}: {(many - few) / (MANY - FEW) * 1e6:.1f} CPU µs a point ({few:.1f} s, {many:.1f} s)")


def main(folder: str) -> None:
    cities = rhumb.query("SELECT longitude AS x, latitude AS y FROM '{}/cities.csv'".format(folder.replace("'", "''")))
    provinces = f"{folder}/provinces.parquet"
    print_replication(near(cities, 100 * CELLS_FOR_TEN_BILLION), pq.read_table(provinces, columns=["geometry"]))
    with tempfile.TemporaryDirectory() as scratch:
        print_costs(cities, provinces, scratch)


if __name__ == "__main__":
    main(sys.argv[1])
