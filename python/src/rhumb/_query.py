"""Runs a statement over Arrow streams."""

import ctypes
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeAlias

import pyarrow as pa

from rhumb._library import Error, library

TYPE_KEY = b"rhumb:type"
"""The key of Arrow field metadata that names a SQL type that Arrow lacks."""


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class GeoDataFrame(Protocol):
    def to_arrow(self) -> ArrowStream: ...


Table: TypeAlias = ArrowStream | GeoDataFrame


def query(sql: str, /, **tables: Table) -> pa.Table:
    """Runs one SELECT or EXPLAIN statement, which may name the tables, or files and URLs in single quotes.

    A table is a GeoDataFrame or has `__arrow_c_stream__`, with geometry in GeoArrow columns. Each is
    read whole before the statement starts. Geometry in the result is `geoarrow.wkb`, with its CRS.

    A failure raises `Error`, a notice is a `UserWarning`, and Ctrl-C stops the statement. Threads may
    query at once.
    """
    encoded = _c_text(sql, "the statement")
    inputs = {_c_text(name, "a table's name"): _read(name, table) for name, table in tables.items()}
    handle = ctypes.c_uint64()
    # Python runs signal handlers only between the main thread's bytecodes, so another thread waits in C.
    with ThreadPoolExecutor(1, "rhumb") as runner:
        try:
            library().call("rhumb_open_query", encoded, ctypes.byref(handle))
            result = runner.submit(_run, handle, inputs).result()
            notices = library().text("rhumb_query_warnings", handle)
        finally:
            library().call("rhumb_close", handle)  # which also stops the runner, if it was interrupted
    for notice in notices.splitlines():
        warnings.warn(notice, stacklevel=2)
    return result


def _c_text(text: str, what: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise Error("SYNTAX_ERROR", f"{what} has a zero character at index {text.index(chr(0))}")
    return text.encode()


def _read(name: str, table: Any) -> pa.Table:
    """Reads a stream to its end, since opening a DuckDB connection's next stream ends its last."""
    # A GeoDataFrame inherits pandas's stream, which cannot convert geometry.
    if any(base.__name__ == "GeoDataFrame" for base in type(table).__mro__):
        table = table.to_arrow()
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"table {name} is a {type(table).__name__}: pass a GeoDataFrame or an object with __arrow_c_stream__, "
            "or put a file's path into the statement in single quotes"
        )
    with pa.RecordBatchReader.from_stream(table) as reader:
        # Unlike read_all, a loop in Python answers Ctrl-C between batches.
        return pa.Table.from_batches([batch for batch in reader], reader.schema)


def _run(handle: ctypes.c_uint64, tables: dict[bytes, pa.Table]) -> pa.Table:
    for name, table in tables.items():
        capsule = table.__arrow_c_stream__()
        library().call("rhumb_query_add_table", handle, name, _capsule_pointer(capsule, _STREAM_CAPSULE))
    library().call("rhumb_query_allow_urls", handle)
    stream = _Stream()
    library().call("rhumb_query_run", handle, ctypes.byref(stream.fields))
    with pa.RecordBatchReader.from_stream(stream) as reader:
        try:
            return reader.read_all()
        except OSError as failure:
            code, _, message = str(failure).partition(": ")
            raise Error(code, message) from None


_STREAM_CAPSULE = b"arrow_array_stream"
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class _Stream:
    """Room for a struct ArrowArrayStream, which its reader moves out and then releases."""

    def __init__(self) -> None:
        self.fields = (ctypes.c_void_p * 5)()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _new_capsule(self.fields, _STREAM_CAPSULE, None)
