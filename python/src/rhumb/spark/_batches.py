"""Moves rows between Spark's small batches and rhumb's statements, in bounded memory.

Only geometries and row numbers go into a statement. pyarrow carries the other columns, so that every
Spark type comes back as it was.
"""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from rhumb.spark._task import WKB, numbered

# Each statement builds its index anew, so it should get many rows.
_CHUNK_BYTES = 128 << 20
_BATCH_BYTES = 64 << 20
_BATCH_ROWS = 1 << 16


def chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Gathers batches into tables, none of them empty."""
    gathered, size = [], 0
    for batch in batches:
        if batch.num_rows:
            gathered.append(batch)
            size += batch.nbytes
        if size >= _CHUNK_BYTES:
            yield pa.Table.from_batches(gathered).combine_chunks()
            gathered, size = [], 0
    if gathered:
        yield pa.Table.from_batches(gathered).combine_chunks()


def shapes(table: pa.Table, geometry: str, others: Iterable[str] = ()) -> pa.Table:
    """Returns what a statement needs of a table: the row numbers `n`, the geometry `g` and the others."""
    field = pa.field("g", table.field(geometry).type, metadata=WKB)
    return numbered(table.num_rows, [(field, table[geometry]), *((table.field(c), table[c]) for c in others)])


def take(*parts: tuple[pa.Table, pa.Array | pa.ChunkedArray]) -> Iterator[pa.RecordBatch]:
    """Gives the numbered rows of each table side by side, in batches that stay small though a large row repeats."""
    widest = sum(_widest(column) for table, _ in parts for column in table.columns)
    step = max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(widest, 1)))
    names = [name for table, _ in parts for name in table.column_names]
    for start in range(0, len(parts[0][1]), step):
        columns = [column.take(rows.slice(start, step)) for table, rows in parts for column in table.columns]
        yield from pa.table(columns, names=names).to_batches()


def _widest(column: pa.ChunkedArray) -> int:
    """Returns the bytes of the longest value of a binary or text column, and of the average one otherwise."""
    if column.type in (pa.binary(), pa.large_binary(), pa.string(), pa.large_string()):
        return int(pc.max(pc.binary_length(column)).as_py() or 0)
    return int(column.nbytes) // max(len(column), 1)
