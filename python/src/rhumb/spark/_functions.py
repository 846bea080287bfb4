"""The scalar functions as Arrow UDFs."""

import re
from collections import defaultdict
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]  # its stubs lag behind it

from rhumb._library import Error, functions
from rhumb._query import TYPE_KEY, query
from rhumb.spark._task import WKB, keep_to_task_cores, numbered

# Were a geography plain WKB, the next function would take it for planar and measure in degrees.
_GEOGRAPHY = "geography"
_SPHERICAL_WKB = WKB | {b"ARROW:extension:metadata": b'{"edges":"spherical"}'}
_SPARK_TYPES = {
    "Geometry": "binary",
    "SphericalGeography": f"struct<{_GEOGRAPHY}:binary>",
    "BingTile": "bigint",
    "KdbTree": "string",
    "varbinary": "binary",
    "varchar": "string",
    "real": "float",
}
_JOIN_ONLY = "st_knn"


def register(spark: SparkSession, *, prefix: str = "") -> list[str]:
    """Makes the scalar functions callable from the session's SQL, and returns their names.

    A Geometry is a binary column of WKB, a BingTile a bigint, a KdbTree its JSON, and a
    SphericalGeography a struct<geography: binary>. `prefix` goes before each name, to keep the names
    apart from Spark's own or another library's.
    """
    overloads = defaultdict(list)
    for signature in functions():
        if signature["kind"] == "scalar" and signature["name"] != _JOIN_ONLY:
            overloads[signature["name"]].append(signature)
    for name, signatures in overloads.items():
        # A Spark function has one result type. That of the planar overload, which sorts first, wins.
        function = _Function(name, [s["arguments"] for s in signatures], signatures[0]["returns"])
        spark.udf.register(prefix + name, arrow_udf(function.call, _spark_type(function.returns)))
    return [prefix + name for name in overloads]


def _spark_type(sql_type: str) -> str:
    if array := re.fullmatch(r"array\((.*)\)", sql_type):
        return f"array<{_spark_type(array[1])}>"
    if row := re.fullmatch(r"row\((.*)\)", sql_type):
        fields = (field.split(maxsplit=1) for field in row[1].split(","))
        return "struct<" + ",".join(f"{name}:{_spark_type(kind)}" for name, kind in fields) + ">"
    return _SPARK_TYPES.get(sql_type, sql_type)


@dataclass(frozen=True)
class _Function:
    name: str
    overloads: list[list[str]]
    returns: str

    def call(self, *arguments: pa.Array) -> pa.Array:
        keep_to_task_cores()
        candidates = [overload for overload in self.overloads if len(overload) == len(arguments)]
        columns = [
            _to_sql(f"a{i}", values, {overload[i] for overload in candidates}) for i, values in enumerate(arguments)
        ]
        call = f"{self.name}({', '.join(field.name for field, _ in columns)})"
        rows = len(arguments[0]) if arguments else 1
        result = query(f"SELECT n, {call} AS value FROM t", t=numbered(rows, columns)).sort_by("n")
        return self._to_spark(result.field("value"), result["value"].combine_chunks())

    def _to_spark(self, field: pa.Field, values: pa.Array) -> pa.Array:
        metadata = (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
        if isinstance(values, pa.ExtensionArray):  # if the worker has imported GeoArrow's types
            metadata, values = values.type.__arrow_ext_serialize__(), values.storage
        if self.returns == "SphericalGeography":
            return pa.StructArray.from_arrays([values], [_GEOGRAPHY], mask=values.is_null())
        if b"spherical" in metadata:
            raise Error("NOT_SUPPORTED", f"{self.name} gives a Geometry in Spark, so it cannot take a geography")
        return values


def _to_sql(name: str, values: pa.Array, expected: set[str]) -> tuple[pa.Field, pa.Array]:
    """Marks a Spark column with the SQL type that it stands for, given those that the overloads take."""
    metadata = None
    if _is_binary(values.type) and "Geometry" in expected:
        metadata = WKB
    elif pa.types.is_struct(values.type) and values.type.names == [_GEOGRAPHY]:
        values, metadata = values.flatten()[0], _SPHERICAL_WKB
    elif pa.types.is_list(values.type) and _is_binary(values.type.value_type) and "array(Geometry)" in expected:
        values = values.view(pa.list_(pa.field("item", values.type.value_type, metadata=WKB)))
    elif values.type == pa.int64() and expected == {"BingTile"}:
        metadata = {TYPE_KEY: b"BingTile"}
    elif values.type in (pa.string(), pa.large_string()) and expected == {"KdbTree"}:
        metadata = {TYPE_KEY: b"KdbTree"}
    return pa.field(name, values.type, metadata=metadata), values


def _is_binary(arrow_type: pa.DataType) -> bool:
    return arrow_type in (pa.binary(), pa.large_binary())
