"""Times one workload on one engine, in a process of its own: engines.py ENGINE WORKLOAD TABLE_FOLDER

It prints {"seconds", "megabytes", "rows"}, or null if the engine cannot express the workload.
Each is timed from the statement to the last row, after it has started. Outside wide.toml, rhumb is timed as a
whole process instead.
"""

import datetime
import decimal
import json
import os
import re
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import workloads
from workloads import Rows, Workload

RUNS = 3
# Repeating a run this long would change its ratio by less than the first digit.
LONG_RUN_SECONDS = 5
RHUMB = os.environ.get("BENCH_RHUMB", workloads.HERE.parent / "bin" / "rhumb")

Run = Callable[[], Rows]


@dataclass(frozen=True)
class Job:
    """A workload in one engine's spelling."""

    name: str
    sql: str
    files: dict[str, Path]
    started: bool
    """Whether rhumb too is started before it is timed."""
    flags: tuple[str, ...] = ()

    @classmethod
    def of(cls, workload: Workload, engine: str, tables: Path) -> "Job":
        return cls(workload.name, workload.statement(engine, tables), workload.files(tables), workload.wide)


def rhumb_command(job: Job, *last: str) -> list[str]:
    tables = [f"--table={name}={path}" for name, path in job.files.items()]
    return [str(RHUMB), "query", *job.flags, *tables, *(last or ("--format=json", job.sql))]


def rhumb(job: Job) -> Run:
    if not job.started:
        return lambda: list(json.loads(subprocess.check_output(rhumb_command(job)))["rows"])
    # It ends when this process does, and closes its input.
    process = subprocess.Popen(rhumb_command(job, "--batch"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(sql: str) -> Rows:
        assert process.stdin and process.stdout
        print(json.dumps({"sql": sql}), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        if "error" in answer:
            raise RuntimeError(answer["error"]["message"])
        return list(answer["rows"])

    ask("SELECT 1")
    return lambda: ask(job.sql)


def ask_presto(sql: str) -> Rows:
    headers = {"X-Presto-User": "bench", "X-Presto-Catalog": "hive", "X-Presto-Schema": "bench"}
    headers["X-Presto-Time-Zone"] = "UTC"
    url, body = f"http://127.0.0.1:{os.environ.get('PRESTO_PORT', '18080')}/v1/statement", sql.encode()
    rows: Rows = []
    while url:
        with urllib.request.urlopen(urllib.request.Request(url, body or None, headers)) as reply:
            page = json.load(reply)
        if "error" in page:
            raise RuntimeError(page["error"]["message"])
        rows += page.get("data", [])
        url, body = page.get("nextUri"), b""
    return rows


PRESTO_COLUMNS = {
    "points": "id bigint, geometry varbinary",
    "provinces": "id bigint, admin varchar, geometry varbinary",
    "roads": "id bigint, geometry varbinary",
    "urban_areas": "id bigint, geometry varbinary",
    "cities": "population bigint, longitude double, latitude double",
    "trip": "t_tripkey bigint, t_custkey bigint, t_vehiclekey bigint, t_pickuptime timestamp, t_dropofftime timestamp, "
    "t_fare decimal(15, 5), t_distance decimal(15, 5), t_pickuploc varbinary, t_dropoffloc varbinary",
    "customer": "c_custkey bigint, c_name varchar",
    "building": "b_buildingkey bigint, b_name varchar, b_boundary varbinary",
}


def presto(job: Job) -> Run:
    ask_presto("CREATE SCHEMA IF NOT EXISTS hive.bench")
    for name, path in job.files.items():
        location = str(path.parent.resolve()).replace("'", "''")
        ask_presto(f"DROP TABLE IF EXISTS {name}")
        ask_presto(
            f"CREATE TABLE {name} ({PRESTO_COLUMNS[name]}) "
            f"WITH (format = 'PARQUET', external_location = 'file://{location}')"
        )
    sql = re.sub(r"\b(\w+\.)?geometry\b", r"ST_GeomFromBinary(\g<0>)", job.sql)
    return lambda: ask_presto(sql)


def duckdb(job: Job) -> Run:
    import duckdb
    import duckdb_extension_spatial

    connection = duckdb.connect()
    extension = next(Path(duckdb_extension_spatial.__file__).parent.rglob("spatial.duckdb_extension"))
    connection.load_extension(str(extension))
    connection.execute("SET enable_progress_bar = false; SET geometry_always_xy = false")
    for name, path in job.files.items():
        connection.read_parquet(str(path)).create_view(name)
    return lambda: [list(row) for row in connection.sql(job.sql).fetchall()]


def sedonadb(job: Job) -> Run:
    import sedonadb

    context = sedonadb.connect()
    for name, path in job.files.items():
        context.read_parquet(str(path)).to_view(name)
    return lambda: [list(row.values()) for row in context.sql(job.sql).to_arrow_table().to_pylist()]


def shapely(job: Job) -> Run | None:
    import with_shapely

    compute = with_shapely.WORKLOADS.get(job.name)
    return None if compute is None else lambda: [compute(with_shapely.Tables(job.files))]


ENGINES: dict[str, Callable[[Job], Run | None]] = {
    engine.__name__: engine for engine in (rhumb, presto, sedonadb, duckdb, shapely)
}


def peak_megabytes(command: list[str]) -> float:
    """Runs a command under GNU time, since a child's own count starts from this interpreter's size."""
    timed = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return int(timed.stderr.split()[-1]) / 1024


def own_peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def fastest(run: Run) -> tuple[float, Rows]:
    seconds: list[float] = []
    while len(seconds) < RUNS and min(seconds, default=0) < LONG_RUN_SECONDS:
        start = time.perf_counter()
        rows = run()
        seconds.append(time.perf_counter() - start)
    return min(seconds), rows


def measure(engine: str, workload: Workload, folder: Path) -> dict[str, Any] | None:
    job = Job.of(workload, engine, folder)
    run = ENGINES[engine](job) if job.sql else None
    if run is None:
        return None
    seconds, rows = fastest(run)
    megabytes = None
    if engine == "rhumb":
        megabytes = peak_megabytes(rhumb_command(job))
    elif engine != "presto":
        megabytes = own_peak_megabytes()
    return {"seconds": seconds, "megabytes": megabytes, "rows": rows}


def as_presto_writes(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "milliseconds")
    if isinstance(value, datetime.timedelta):
        length = abs(value)
        clock = (datetime.datetime.min + length).time().isoformat("milliseconds")
        return f"{'' if length == value else '-'}{length.days} {clock}"
    return float(value) if isinstance(value, decimal.Decimal) else value.item()


if __name__ == "__main__":
    result = measure(sys.argv[1], workloads.load()[sys.argv[2]], Path(sys.argv[3]))
    print(json.dumps(result, default=as_presto_writes))
