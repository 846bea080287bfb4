"""The part of a join that runs within one task."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rhumb._query import query
from rhumb.spark._batches import chunks, shapes, take
from rhumb.spark._cells import CELL_OWNS_PAIR
from rhumb.spark._task import keep_to_task_cores

Batches = Iterable[pa.RecordBatch]


@dataclass(frozen=True)
class Side:
    """One input. Its columns are named by its alias and their position, so that none clash."""

    alias: str
    geometry: str
    output: list[str]
    outer: bool
    """Whether its rows that are in no pair are given too."""


@dataclass(frozen=True)
class LocalJoin:
    """Holds one side's rows in memory, and streams the other's past them.

    Rows of either side have the columns of both, the other's being NULL, so a row in no pair is
    already a row of the result.
    """

    condition: str
    held: Side
    streamed: Side

    @property
    def output(self) -> list[str]:
        return self.held.output + self.streamed.output

    def with_table(self, held: pa.Table, batches: Batches) -> Iterator[pa.RecordBatch]:
        """Joins batches with the whole of the held side, which must not be outer."""
        keep_to_task_cores()
        for chunk in chunks(batches):
            # The driver collected timestamps in UTC, and a task gets them in the session's zone.
            held = held.cast(pa.schema({name: chunk.field(name).type for name in held.column_names}))
            held_rows, chunk_rows = self._pairs(held, chunk, routed=False)
            yield from self._paired(held, held_rows, chunk, chunk_rows)
            if self.streamed.outer:
                yield from self._unpaired(_without(chunk, chunk_rows))

    def by_cell(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        """Gives the pairs that each cell owns, and the rows in no pair that went to that cell alone.

        The batches are routed rows sorted by `cell` and then by `streamed`, which is false on the held side.
        """
        keep_to_task_cores()
        for held, streamed in _cells(batches):
            matched = np.zeros(held.num_rows, dtype=bool)
            for chunk in chunks(streamed):
                held_rows, chunk_rows = self._pairs(held, chunk, routed=True)
                yield from self._paired(held, held_rows, chunk, chunk_rows)
                matched[held_rows.to_numpy()] = True
                if self.streamed.outer:
                    yield from self._only_copies(_without(chunk, chunk_rows))
            if self.held.outer:
                yield from self._only_copies(held.filter(~matched))

    def unmatched_copies(self, side: Side, batches: Batches) -> Iterator[pa.RecordBatch]:
        """Gives the rows of a side that went to several cells, from each cell that owns no pair of theirs."""
        keep_to_task_cores()
        for held, streamed in _cells(batches):
            if side == self.streamed:
                for chunk in chunks(_replicated(batch) for batch in streamed):
                    yield from _without(chunk, self._pairs(held, chunk, routed=True)[1]).to_batches()
            else:
                waiting = _replicated(held)
                for chunk in chunks(streamed):
                    waiting = _without(waiting, self._pairs(waiting, chunk, routed=True)[0])
                yield from waiting.to_batches()

    def _pairs(self, held: pa.Table, chunk: pa.Table, *, routed: bool) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
        """Returns the row numbers, in each table, of the pairs."""
        condition = f"{self.condition} AND {CELL_OWNS_PAIR}" if routed else self.condition
        others = ["begins_x", "begins_y"] if routed else []
        tables = {
            side.alias: shapes(rows, side.geometry, others)
            for side, rows in ((self.held, held), (self.streamed, chunk))
        }
        pairs = query(f"SELECT l.n AS l, r.n AS r FROM l JOIN r ON {condition}", **tables)
        return pairs[self.held.alias], pairs[self.streamed.alias]

    def _paired(
        self, held: pa.Table, held_rows: pa.ChunkedArray, chunk: pa.Table, chunk_rows: pa.ChunkedArray
    ) -> Iterator[pa.RecordBatch]:
        return take((held.select(self.held.output), held_rows), (chunk.select(self.streamed.output), chunk_rows))

    def _only_copies(self, rows: pa.Table) -> Iterator[pa.RecordBatch]:
        return self._unpaired(rows.filter(pc.equal(rows["copies"], 1)))

    def _unpaired(self, rows: pa.Table) -> Iterator[pa.RecordBatch]:
        # Plain fields, like those of pairs: all of a task's batches must have one schema, nullability included.
        yield from pa.table({name: rows[name] for name in self.output}).to_batches()


def _without(table: pa.Table, rows: pa.ChunkedArray) -> pa.Table:
    kept = np.ones(table.num_rows, dtype=bool)
    kept[rows.to_numpy()] = False
    return table.filter(kept)


def _replicated(rows: pa.Table | pa.RecordBatch) -> pa.Table | pa.RecordBatch:
    return rows.filter(pc.greater(rows["copies"], 1))


def _cells(batches: Batches) -> Iterator[tuple[pa.Table, Batches]]:
    """Gives each cell's held rows, and its streamed rows, which can be read until the next cell is asked for."""
    for _, runs in groupby(_runs(batches), key=lambda run: run["cell"][0].as_py()):
        yield _split(runs)


def _split(runs: Iterator[pa.RecordBatch]) -> tuple[pa.Table, Batches]:
    held: list[pa.RecordBatch] = []
    for run in runs:
        if run["streamed"][0].as_py():
            return pa.Table.from_batches(held, run.schema).combine_chunks(), chain([run], runs)
        held.append(run)
    return pa.Table.from_batches(held), []


def _runs(batches: Batches) -> Iterator[pa.RecordBatch]:
    """Cuts batches wherever the cell or the side changes."""
    for batch in batches:
        keys = 2 * batch["cell"].to_numpy() + batch["streamed"].to_numpy(zero_copy_only=False)
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        for start, end in zip(starts, [*starts[1:], batch.num_rows], strict=False):
            yield batch.slice(start, end - start)
