"""The rules of rhumb.h's SQL section that `rhumb.query` never breaks."""

import ctypes

import pyarrow as pa
import pytest

import rhumb
from rhumb._library import library
from rhumb._query import _STREAM_CAPSULE, _capsule_pointer, _Stream


@pytest.fixture
def query():
    handle = ctypes.c_uint64()
    library().call("rhumb_open_query", b"SELECT a.i FROM t a, t b", ctypes.byref(handle))
    add_table(handle, b"t", pa.table({"i": pa.arange(0, 100000)}).__arrow_c_stream__())
    yield handle
    library().call("rhumb_close", handle)


def add_table(query, name, capsule):
    library().call("rhumb_query_add_table", query, name, _capsule_pointer(capsule, _STREAM_CAPSULE))


def run(query):
    stream = _Stream()
    library().call("rhumb_query_run", query, ctypes.byref(stream.fields))
    return pa.RecordBatchReader.from_stream(stream)


def test_closing_fails_the_stream_and_leaves_its_batches(query):
    with run(query) as reader:
        first = reader.read_next_batch()
        rows = first.to_pydict()
        library().call("rhumb_close", query)
        query.value = 0
        with pytest.raises(OSError, match="^USER_CANCELED: "):
            reader.read_all()
    assert first.to_pydict() == rows


def test_a_query_runs_once(query):
    run(query).close()
    with pytest.raises(rhumb.Error, match="already run"):
        run(query)
    with pytest.raises(rhumb.Error, match="already run"):
        add_table(query, b"u", pa.table({"i": [1]}).__arrow_c_stream__())


def test_refuses_bad_tables(query):
    capsule = pa.table({"i": [1]}).__arrow_c_stream__()
    with pytest.raises(rhumb.Error, match="already has a table t"):
        add_table(query, b"t", capsule)
    with pytest.raises(rhumb.Error, match="name is NULL"):
        add_table(query, None, capsule)
    add_table(query, b"u", capsule)
    with pytest.raises(rhumb.Error, match="table v: the stream has been released"):
        add_table(query, b"v", capsule)
