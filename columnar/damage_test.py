"""Bits are flipped in checksummed Parquet files, and rhumb is held to what pyarrow makes of them.

Run by `make interop-test`. RHUMB_FLIPS sets the flips for each file, and RHUMB_SEED which they are.
"""

import collections
import json
import os
import random
import re
import subprocess
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import shapely

RHUMB = os.environ.get("RHUMB", Path(__file__).parent.parent / "bin/rhumb")
FLIPS = int(os.environ.get("RHUMB_FLIPS", "60"))
SEED = os.environ.get("RHUMB_SEED", "1")
GO_WORDS = re.compile("runtime error|out of range \\[|nil pointer|interface conversion|goroutine|internal error")
ROWS = 300
WAYS = {
    "plain": {"compression": "none", "data_page_version": "1.0", "use_dictionary": False},
    "dictionary": {"compression": "snappy", "data_page_version": "1.0"},
    "version 2": {"compression": "zstd", "data_page_version": "2.0", "use_dictionary": False},
    "version 2, dictionary": {"compression": "none", "data_page_version": "2.0", "store_schema": False},
}


def write(path, **options):
    rows = range(ROWS)
    table = pyarrow.table(
        {
            "id": rows,
            "name": [None if i % 7 == 0 else f"n{i % 40}" for i in rows],
            "flag": [i % 3 == 0 for i in rows],
            "wkb": [shapely.LineString([(i, 0), (i + 0.5, i % 9)]).wkb for i in rows],
            "point": [{"x": i / 4, "y": i % 50 / 2} for i in rows],
            "line": [[{"x": i / 1, "y": j / 1} for j in range(2 + i % 3)] for i in rows],
            "list": [None if i % 11 == 0 else list(range(i % 4)) for i in rows],
            "tags": pyarrow.array([[("k", i)] * (i % 2) for i in rows], pyarrow.map_("string", "int32")),
        }
    )
    encodings = {"wkb": "WKB", "point": "point", "line": "linestring"}
    geo = {"version": "1.1.0", "columns": {name: {"encoding": encoding} for name, encoding in encodings.items()}}
    pages = {"write_page_checksum": True, "write_page_index": True, "data_page_size": 1, "write_batch_size": 50}
    with pyarrow.parquet.ParquetWriter(path, table.schema, **pages, **options) as writer:
        writer.write_table(table, row_group_size=200)
        writer.add_key_value_metadata({"geo": json.dumps(geo)})


def by_pyarrow(path):
    """Returns all that pyarrow sees, or None if it refuses the file."""
    try:
        table = pyarrow.parquet.read_table(path, page_checksum_verification=True)
        table.validate(full=True)
        return table, (pyarrow.parquet.read_metadata(path).metadata or {}).get(b"geo")
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        return None


def by_rhumb(path, where="true"):
    """Returns rhumb's output, or None if it refuses the file."""
    sql = f"SELECT * FROM '{path}' WHERE {where}"
    done = subprocess.run([RHUMB, "query", "--format=csv", sql], capture_output=True, timeout=60, check=False)
    message = done.stderr.decode(errors="replace")
    assert not GO_WORDS.search(message), message
    assert done.returncode == 0 or path.name in message, message
    return done.stdout if done.returncode == 0 else None


def flips(path, end):
    """Leaves the file with one bit before `end` flipped, again and again, and yields its number."""
    whole, bits = path.read_bytes(), random.Random(f"{SEED} {end}")
    for _ in range(FLIPS):
        bit = bits.randrange(8 * end)
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        yield bit


@pytest.mark.parametrize("way", WAYS)
def test_rhumb_refuses_what_pyarrow_refuses(tmp_path, way):
    path = tmp_path / "flipped.parquet"
    write(path, **WAYS[way])
    theirs, ours = by_pyarrow(path), by_rhumb(path)
    assert theirs and ours
    counts, wrong = collections.Counter(), []
    for bit in flips(path, path.stat().st_size):
        reference, read = by_pyarrow(path), by_rhumb(path)
        outcome = tuple(
            "refused" if got is None else "clean" if got == clean else "changed"
            for got, clean in [(reference, theirs), (read, ours)]
        )
        counts[outcome] += 1
        if outcome in [("refused", "clean"), ("refused", "changed"), ("clean", "changed")]:
            wrong.append((bit, *outcome))
    print(way, "(pyarrow, rhumb):", dict(counts))
    assert not wrong
    assert counts["refused", "refused"] > FLIPS / 2


@pytest.mark.parametrize("way", WAYS)
def test_pages_that_are_read_under_pruning_are_verified(tmp_path, way):
    path = tmp_path / "flipped.parquet"
    write(path, **WAYS[way])
    where = "ST_Intersects(point, ST_GeometryFromText('POLYGON ((30 -1, 40 -1, 40 99, 30 99, 30 -1))'))"
    clean = by_rhumb(path, where)
    assert clean.count(b"\n") == 1 + 41
    last = pyarrow.parquet.read_metadata(path).row_group(0).column(9)
    results = {bit: by_rhumb(path, where) for bit in flips(path, last.data_page_offset)}
    assert [bit for bit, read in results.items() if read not in (None, clean)] == []
    assert None in results.values()
