"""What every function that runs in a Spark task needs."""

import pyarrow as pa
from pyspark import TaskContext

from rhumb._library import configure

WKB = {b"ARROW:extension:name": b"geoarrow.wkb"}
"""The field metadata that makes a binary column geometry."""


def keep_to_task_cores() -> None:
    """Spark runs a task on each core, so a task must not start a thread on each."""
    task = TaskContext.get()
    if task is not None:
        configure(threads=max(1, int(task.cpus())))


def numbered(rows: int, columns: list[tuple[pa.Field, pa.Array | pa.ChunkedArray]]) -> pa.Table:
    """Returns the columns after one, `n`, that counts their rows from 0."""
    schema = pa.schema([pa.field("n", pa.int64()), *(field for field, _ in columns)])
    return pa.table([pa.arange(0, rows), *(values for _, values in columns)], schema=schema)
