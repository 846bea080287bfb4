"""A column of each Arrow type, with the values that are easiest to lose. The tests of passing through share it."""

import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa

ROWS = 4
INT64 = [-(2**63) + 1, 2**63 - 1, 1]
TEXTS = ["", "Zürich", "longer than a view holds"]
NOTED = pa.field("element", pa.uint8(), nullable=False, metadata={"unit": "cm"})


def column(kind, values):
    return pa.array([*values, None], kind)


def categories(index, ordered):
    indexes = pa.array([2, 0, 2, None], index)
    return pa.DictionaryArray.from_arrays(indexes, ["low", "unused", "high"], ordered=ordered)


def in_parquet():
    """Returns the columns that pyarrow can write to Parquet."""
    zoned = pa.timestamp("ns", "Asia/Kathmandu")
    pairs = pa.array([[1, 2], [3, 4], [5, 6], [7, 8]], pa.list_(pa.float32(), 2))
    return {
        "null": pa.nulls(ROWS),
        **{f"uint{bits}": column(f"uint{bits}", [0, 2**bits - 1, 2 ** (bits - 1)]) for bits in (8, 16, 32, 64)},
        "float16": pa.array(np.array([6e-8, 65504, -0.1, 0], np.float16), mask=np.array([False] * 3 + [True])),
        "decimal32": column(pa.decimal32(9, 2), [Decimal("9999999.99"), Decimal("-0.01"), 0]),
        "decimal64": column(pa.decimal64(18, 6), [Decimal("123456789012.123456"), Decimal("123456789012.123457"), -1]),
        "short": column(pa.decimal128(18, 6), [Decimal("123456789012.123456"), Decimal("-999999999999.999999"), 0]),
        "long": column(pa.decimal128(38, 0), [Decimal(10**38 - 1), Decimal(1 - 10**38), 0]),
        "wide": column(pa.decimal256(76, 38), [Decimal("9" * 38 + "." + "9" * 38), Decimal("-1e-38"), 0]),
        **{f"timestamp_{unit}": column(pa.timestamp(unit), INT64) for unit in ("ms", "us", "ns")},
        "zoned_s": column(pa.timestamp("s", "America/New_York"), [-62135596800, 253402300799, 1]),
        "zoned_ms": column(pa.timestamp("ms", "+05:45"), [-62135596800000, 253402300799999, 1]),
        "zoned_us": column(pa.timestamp("us", "Europe/Kyiv"), INT64),
        "zoned_ns": column(zoned, INT64),
        "date32": column(pa.date32(), [-719162, 2932896, 0]),
        "date64": column(pa.date64(), [-86_400_000, 86_400_000, 0]),
        "time_s": column(pa.time32("s"), [0, 86399, 1]),
        "time_ms": column(pa.time32("ms"), [0, 86_399_999, 1]),
        "time_us": column(pa.time64("us"), [0, 86_399_999_999, 1]),
        "time_ns": column(pa.time64("ns"), [0, 86_399_999_999_999, 1]),
        **{f"duration_{unit}": column(pa.duration(unit), [-5, 10**9, 0]) for unit in ("s", "ms", "us", "ns")},
        **{name: column(name, TEXTS) for name in ("string", "large_string", "string_view")},
        **{name: column(name, [t.encode() for t in TEXTS]) for name in ("binary", "large_binary", "binary_view")},
        "fixed_binary": column(pa.binary(2), [b"\0\0", b"\xff\xfe", b"ab"]),
        "uuid": column(pa.uuid(), [uuid.UUID(int=n).bytes for n in (0, 7, 2**128 - 1)]),
        "json": column(pa.json_(), ['{"a": 1}', "null", "[ 1.0 ]"]),
        "bool8": column(pa.bool8(), [0, 1, 1]),
        "ordered": categories(pa.int8(), ordered=True),
        "unordered": categories(pa.int32(), ordered=False),
        "categories": pa.ListArray.from_arrays([0, 1, 1, 3, 4], categories(pa.int16(), ordered=True)),
        "list": column(pa.list_(NOTED), [[255], [], [0, 1]]),
        "large_list": column(pa.large_list(pa.duration("us")), [[1, None], [], [2]]),
        "list_view": column(pa.list_view(zoned), [[1, None], [], [2]]),
        "fixed_list": pairs,
        "tensor": pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.float32(), [2]), pairs),
        "map": column(
            pa.map_(pa.string(), pa.decimal128(5, 2)), [[("b", Decimal("1.50")), ("a", None)], [], [("", 0)]]
        ),
        "struct": column(
            pa.struct([NOTED, ("at", zoned), ("tags", pa.map_(pa.uint64(), pa.list_(pa.time64("ns"))))]),
            [(1, 1, [(2**64 - 1, [1])]), (2, None, None), (3, -1, [])],
        ),
    }


def only_in_arrow():
    members = [pa.array([1, 2, 3, None], pa.uint8()), pa.array(["a", "b", "c", "d"])]
    return {
        "hundreds": column(pa.decimal128(5, -2), [Decimal("9999900"), Decimal("-100"), 0]),
        "interval": column(pa.month_day_nano_interval(), [(1, -2, 2**63 - 1), (0, 0, 0), (0, 0, 1)]),
        "runs": pa.RunEndEncodedArray.from_arrays([2, 3, 4], pa.array([7, 8, None], pa.uint16())),
        "numbers": column(pa.float64(), [0.0, -0.0, 1.5]).dictionary_encode(),
        "null_fixed_list": column(pa.list_(NOTED, 2), [[1, 2], [3, 4], [5, 6]]),
        "union": pa.UnionArray.from_sparse(pa.array([0, 1, 1, 0], pa.int8()), members, ["small", "text"]),
    }


def table_of(columns):
    """Adds a column id, and gives each field some metadata."""
    fields = [pa.field(name, values.type, metadata={"about": name}) for name, values in columns.items()]
    schema = pa.schema([pa.field("id", pa.int64(), nullable=False), *fields])
    return pa.table([pa.array(range(ROWS)), *columns.values()], schema)


STATEMENTS = {
    "select": "SELECT * FROM t",
    "sort": "SELECT * FROM (SELECT * FROM t WHERE id >= 0 ORDER BY id DESC LIMIT 9) ORDER BY id",
    "join": "SELECT b.* FROM t a JOIN t b ON a.id = b.id ORDER BY id",
    "group": "SELECT DISTINCT * FROM t ORDER BY id",
    "union": "SELECT * FROM t WHERE id > 1 UNION ALL SELECT * FROM t WHERE id <= 1 ORDER BY id",
}
"""Each gives the table t again."""


def assert_same(got, want):
    assert got.column_names == want.column_names
    for field in want.schema:
        found = got.field(field.name)
        assert (found.type, found.nullable, found.metadata) == (field.type, field.nullable, field.metadata)
        got[field.name].validate(full=True)
        # Equal dictionary arrays also have the same entries in the same order.
        assert got[field.name].equals(want[field.name]), f"{field.name}: {got[field.name]}"
