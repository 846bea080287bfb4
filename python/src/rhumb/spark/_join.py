"""Plans a spatial join as Spark operators. Spark does all the scheduling, shuffling and retrying."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import BinaryType, StructType

from rhumb.spark import _crs
from rhumb.spark._cells import ROUTING, Cells, centres
from rhumb.spark._local import LocalJoin, Side

# Each holds only for geometries whose boxes meet, which is what lets a join be cut into cells.
_PREDICATES = ["ST_Contains", "ST_Crosses", "ST_Equals", "ST_Intersects", "ST_Overlaps", "ST_Touches", "ST_Within"]
_DISTANCE_PREDICATE = "ST_DWithin"
_OUTER_SIDES = {"inner": "", "left": "l", "right": "r", "full": "lr"}

_ROWS_PER_CELL = 2_000_000
_SAMPLE_PER_CELL, _LEAST_SAMPLE, _MOST_SAMPLE = 100, 10_000, 1_000_000
_POINT_BYTES = 21


def join(
    left: DataFrame,
    right: DataFrame,
    predicate: str,
    how: Literal["inner", "left", "right", "full"] = "inner",
    *,
    on: str | tuple[str, str] = "geometry",
    distance: float | None = None,
    columns: Sequence[str] | None = None,
    partitions: int | None = None,
    broadcast_bytes: int = 64 << 20,
) -> DataFrame:
    """Joins the rows for which `predicate(left geometry, right geometry)` holds.

    `predicate` is ST_Contains, ST_Crosses, ST_Equals, ST_Intersects, ST_Overlaps, ST_Touches, ST_Within,
    or ST_DWithin with a planar `distance`. `on` names the binary WKB column of both sides, or of each.
    A NULL geometry is in no pair. Columns that come from GeoParquet files must agree in their CRS.

    `columns` picks from the left's columns and the right's, where one that the left also has ends in
    "_right". The default is all but the right's geometry, which would be copied into each of its pairs.

    The side with fewer rows is broadcast if it takes at most `broadcast_bytes` and is not outer. Otherwise
    both are shuffled into about `partitions` cells. The call itself runs the jobs that count and sample
    the sides, so cache one that is costly to compute.
    """
    condition = _condition(predicate, distance)
    if how not in _OUTER_SIDES:
        raise ValueError(f"how is {how!r}: use one of {', '.join(_OUTER_SIDES)}")
    if partitions is not None and partitions < 1:
        raise ValueError(f"partitions is {partitions}: use 1 or more")
    left_on, right_on = (on, on) if isinstance(on, str) else on
    left_geometry, right_geometry = _geometry_column(left, left_on, "l"), _geometry_column(right, right_on, "r")
    _crs.check(
        _crs.declared(left, int(left_geometry[1:]), "left") + _crs.declared(right, int(right_geometry[1:]), "right")
    )
    output = _output(left.columns, right.columns, columns, right_geometry)

    inputs = [
        _Input.of(frame, alias, geometry, output, alias in _OUTER_SIDES[how])
        for frame, alias, geometry in ((right, "r", right_geometry), (left, "l", left_geometry))
    ]
    held, streamed = sorted(inputs, key=lambda side: side.rows)
    local = LocalJoin(condition, held.side, streamed.side)
    # No one task could tell that a broadcast row is in no pair.
    if not held.side.outer and held.fits(broadcast_bytes):
        joined = _broadcast(local, held, streamed)
    else:
        joined = _partitioned(local, held, streamed, _cells(streamed, partitions), distance)
    return joined.select([F.col(column).alias(name) for column, name in output.items()])


def _condition(predicate: str, distance: float | None) -> str:
    known = [*_PREDICATES, _DISTANCE_PREDICATE]
    name = next((name for name in known if str(predicate).lower() in (name.lower(), name[3:].lower())), None)
    if name is None:
        raise ValueError(f"predicate is {predicate!r}: use one of {', '.join(known)}")
    if (name == _DISTANCE_PREDICATE) != (distance is not None):
        raise ValueError(f"{_DISTANCE_PREDICATE} needs a distance, and no other predicate takes one")
    if distance is None:
        return f"{name}(l.g, r.g)"
    if not 0 <= distance < math.inf:
        raise ValueError(f"distance is {distance}: use a finite number that is not negative")
    return f"ST_Distance(l.g, r.g) <= {float(distance)!r}"


def _position(names: Sequence[str], name: str, owner: str) -> int:
    """Finds a column in any letter case, as Spark does."""
    found = [i for i, candidate in enumerate(names) if candidate.lower() == name.lower()]
    if len(found) != 1:
        raise ValueError(f"{owner} has {len(found) or 'no'} columns named {name!r}: it has {', '.join(names)}")
    return found[0]


def _geometry_column(frame: DataFrame, name: str, alias: str) -> str:
    owner = "the left side" if alias == "l" else "the right side"
    position = _position(frame.columns, name, owner)
    found = frame.schema[position].dataType
    if not isinstance(found, BinaryType):
        raise TypeError(f"column {name!r} of {owner} is {found.simpleString()}: it must be binary, holding WKB")
    return f"{alias}{position}"


def _output(left: list[str], right: list[str], wanted: Sequence[str] | None, right_geometry: str) -> dict[str, str]:
    """Maps the result's columns, in order, from their working names to the user's."""
    names = {f"l{i}": name for i, name in enumerate(left)}
    for i, name in enumerate(right):
        while name.lower() in map(str.lower, names.values()):
            name += "_right"
        names[f"r{i}"] = name
    if wanted is None:
        return {column: name for column, name in names.items() if column != right_geometry}
    chosen = {list(names)[_position(list(names.values()), name, "the join")]: name for name in wanted}
    if not chosen or len(chosen) != len(wanted):
        raise ValueError(f"columns is {wanted!r}: name at least one, and each once")
    return chosen


@dataclass(frozen=True)
class _Input:
    """A side, cut down to the columns that the join needs, under their working names."""

    frame: DataFrame
    side: Side
    rows: int

    @staticmethod
    def of(frame: DataFrame, alias: str, geometry: str, output: Iterable[str], outer: bool) -> "_Input":
        side = Side(alias, geometry, [column for column in output if column.startswith(alias)], outer)
        renamed = frame.toDF(*(f"{alias}{i}" for i in range(len(frame.columns))))
        needed = renamed.select(*dict.fromkeys([geometry, *side.output]))
        return _Input(needed, side, needed.count())

    def fits(self, limit: int) -> bool:
        if self.rows * _POINT_BYTES > limit:
            return False
        return sum(row.size for row in self.frame.mapInArrow(_sizes, "size long").collect()) <= limit


def _sizes(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"size": [sum(batch.nbytes for batch in batches)]})


def _schema(frame: DataFrame, columns: Iterable[str]) -> StructType:
    return StructType([frame.schema[column] for column in columns]).toNullable()


def _broadcast(local: LocalJoin, held: _Input, streamed: _Input) -> DataFrame:
    table = held.frame.sparkSession.sparkContext.broadcast(held.frame.toArrow().combine_chunks())
    rows = streamed.frame.unionByName(held.frame.limit(0), allowMissingColumns=True)
    return rows.mapInArrow(lambda batches: local.with_table(table.value, batches), _schema(rows, local.output))


def _cells(larger: _Input, partitions: int | None) -> Cells:
    if partitions is None:
        cores = larger.frame.sparkSession.sparkContext.defaultParallelism
        partitions = max(2 * cores, larger.rows // _ROWS_PER_CELL)
    size = min(max(_SAMPLE_PER_CELL * partitions, _LEAST_SAMPLE), _MOST_SAMPLE)
    sample = larger.frame.select(larger.side.geometry).sample(fraction=size / max(larger.rows, size), seed=0)
    return Cells.sharing(sample.mapInArrow(centres, "x double, y double").toArrow(), partitions)


def _partitioned(local: LocalJoin, held: _Input, streamed: _Input, cells: Cells, distance: float | None) -> DataFrame:
    def routed(source: _Input, reach: float | None) -> DataFrame:
        schema = StructType([*source.frame.schema, *from_arrow_schema(ROUTING)]).toNullable()
        route = partial(cells.route, geometry=source.side.geometry, distance=reach)
        return source.frame.mapInArrow(route, schema).withColumn("streamed", F.lit(source is streamed))

    # Widening one side by the whole distance is enough, and the smaller has fewer rows to copy.
    rows = (
        routed(held, distance)
        .unionByName(routed(streamed, None if distance is None else 0.0), allowMissingColumns=True)
        .repartitionById(len(cells), "cell")
        .sortWithinPartitions("cell", "streamed")
    )
    joined = rows.mapInArrow(local.by_cell, _schema(rows, local.output))
    for side in (held.side, streamed.side):
        if side.outer:
            joined = joined.union(_unmatched_everywhere(local, side, rows))
    return joined


def _unmatched_everywhere(local: LocalJoin, side: Side, rows: DataFrame) -> DataFrame:
    """Returns the side's rows that went to several cells and found a pair in none. It rereads the shuffle.

    The cells' reports are gathered by geometry, on which alone the answer depends. Row ids would not
    do: Spark may deliver rows in another order when it retries a task.
    """
    reports = rows.mapInArrow(partial(local.unmatched_copies, side), rows.schema)
    reporting = F.size(F.collect_set("cell").over(Window.partitionBy(side.geometry)))
    first_copy = F.col("begins_x") & F.col("begins_y")
    unanimous = reports.withColumn("reporting", reporting).where(F.col("reporting") == F.col("copies"))
    return unanimous.where(first_copy).select(*local.output)
