"""Finds what GeoParquet files say of a column, which Spark reads as plain bytes and so forgets."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from rhumb._library import Error
from rhumb._query import query

# The driver reads the footers one by one, and a table's files are nearly always written together.
_MOST_FOOTERS = 16

Declared = tuple[str, dict[str, Any]]
"""A column's label for messages, and its entry in a file's `geo` metadata."""


def declared(frame: DataFrame, position: int, side: str) -> list[Declared]:
    """Returns the different entries of the files from which a column comes unchanged."""
    plan = frame._jdf.queryExecution().analyzed()
    entries = {}
    for relation, name in _sources(plan, position):
        for geo in _footers(frame, relation):
            for stored, entry in geo.get("columns", {}).items():
                if stored.lower() == name.lower():
                    meaning = {key: entry[key] for key in ("crs", "edges", "rhumb:crs") if key in entry}
                    entries[json.dumps(meaning)] = (f"{side}_{name}", meaning)
    return list(entries.values())


def check(columns: list[Declared]) -> None:
    """Raises the error of a statement that combines the columns, or that one of them is not planar."""
    for label, entry in columns:
        if entry.get("edges", "planar") != "planar":
            raise Error("NOT_SUPPORTED", f"column {label} has {entry['edges']} edges, and a join on Spark is planar")
    if len(columns) < 2:
        return
    entries: dict[str, dict[str, Any]] = {}
    for label, entry in columns:
        while label in entries:
            label += "_"
        entries[label] = entry | {"encoding": "WKB"}
    schema = pa.schema(dict.fromkeys(entries, pa.binary()), metadata={"geo": json.dumps({"columns": entries})})
    names = ", ".join('"' + label.replace('"', '""') + '"' for label in entries)
    query(f"SELECT coalesce({names}) FROM t", t=schema.empty_table())


def _items(sequence: Any) -> list[Any]:
    return [sequence.apply(i) for i in range(sequence.size())]


def _kind(node: Any) -> str:
    return str(node.getClass().getSimpleName())


def _sources(plan: Any, position: int) -> Iterator[tuple[Any, str]]:
    """Follows a column of Spark's plan through renamings and unions, to each relation of files and its name there."""
    column = plan.output().apply(position)
    if _kind(plan) == "LogicalRelation":
        yield plan.relation(), column.name()
    elif _kind(plan) == "Union":
        for child in _items(plan.children()):
            yield from _sources(child, position)
    else:
        if _kind(plan) == "Project":
            column = plan.projectList().apply(position)
            while _kind(column) in ("Alias", "Cast"):
                column = column.child()
            if _kind(column) != "AttributeReference":
                return
        for child in _items(plan.children()):
            if child.outputSet().contains(column):
                numbers = [other.exprId().id() for other in _items(child.output())]
                yield from _sources(child, numbers.index(column.exprId().id()))


def _footers(frame: DataFrame, relation: Any) -> Iterator[dict[str, Any]]:
    """Reads through Hadoop, which has the cluster's file systems and credentials."""
    if _kind(relation) != "HadoopFsRelation" or _kind(relation.fileFormat()) != "ParquetFileFormat":
        return
    jvm: Any = frame.sparkSession._jvm
    settings = relation.sparkSession().sessionState().newHadoopConfWithOptions(relation.options())
    paths = relation.inputFiles()
    for i in range(0, len(paths), -(-len(paths) // _MOST_FOOTERS) or 1):
        path = jvm.org.apache.hadoop.fs.Path(jvm.java.net.URI(paths[i]))
        hadoop = jvm.org.apache.parquet.hadoop
        reader = hadoop.ParquetFileReader.open(hadoop.util.HadoopInputFile.fromPath(path, settings))
        try:
            text = reader.getFileMetaData().getKeyValueMetaData().get("geo")
        finally:
            reader.close()
        if text:
            yield json.loads(text)
