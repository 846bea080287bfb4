"""Cuts the plane into the cells of a KDB tree, and says which cells a row goes to."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rhumb._query import query
from rhumb.spark._batches import chunks, shapes, take
from rhumb.spark._task import keep_to_task_cores

# A routed row has its cell, the number of cells that it went to, and whether its box begins within
# the cell's range of x and of y. Of the cells that a pair shares, exactly one has the lower corner of
# the overlap of their boxes: the one in which either box begins in x, and either begins in y.
ROUTING = pa.schema({"cell": pa.int32(), "copies": pa.int32(), "begins_x": pa.bool_(), "begins_y": pa.bool_()})
CELL_OWNS_PAIR = "(l.begins_x OR r.begins_x) AND (l.begins_y OR r.begins_y)"

# A distance reaches a hole that strays outside its shell, which the polygon's own box leaves out.
_WITH_HOLES = "CASE WHEN ST_GeometryType(g) IN ('ST_Polygon', 'ST_MultiPolygon') THEN ST_Boundary(g) ELSE g END"
# A computed distance may fall short of the true one, by rounding in proportion to it and to the coordinates.
_PADDED = "{!r} + 1e-14 * (abs(ST_XMin(g)) + abs(ST_XMax(g)) + abs(ST_YMin(g)) + abs(ST_YMax(g)))"


def centres(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Gives the x and y of the middle of each box in the first column, which are all that a tree needs."""
    keep_to_task_cores()
    for chunk in chunks(batches):
        yield from query(
            "SELECT x, y FROM (SELECT ST_XMin(g) / 2 + ST_XMax(g) / 2 AS x, ST_YMin(g) / 2 + ST_YMax(g) / 2 AS y "
            "FROM t) WHERE abs(x) < infinity() AND abs(y) < infinity()",
            t=shapes(chunk, chunk.column_names[0]),
        ).to_batches()


@dataclass(frozen=True)
class Cells:
    """The tree's cells, and one more for rows without a box: NULL and empty geometries."""

    tree: str
    x_min: list[float]
    y_min: list[float]

    @staticmethod
    def sharing(sample: pa.Table, partitions: int) -> "Cells":
        """Returns about that many cells, which share the sample of `centres` evenly."""
        points = sample if sample.num_rows else pa.table({"x": [0.0], "y": [0.0]})
        tree = query(f"SELECT spatial_partitioning(ST_Point(x, y), {partitions:d}) FROM t", t=points)[0][0].as_py()
        extents = [leaf["extent"] for leaf in sorted(_leaves(json.loads(tree)["root"]), key=lambda n: n["leafId"])]
        return Cells(tree, *([float(e[edge]) for e in extents] + [-np.inf] for edge in ("xmin", "ymin")))

    def __len__(self) -> int:
        return len(self.x_min)

    def route(
        self, batches: Iterable[pa.RecordBatch], geometry: str, distance: float | None
    ) -> Iterator[pa.RecordBatch]:
        """Gives each row once for each cell within the distance of its box, with the ROUTING columns appended."""
        keep_to_task_cores()
        shape = "g" if distance is None else _WITH_HOLES
        reach = "0.0" if distance is None else _PADDED.format(distance * (1 + 1e-9) + 1e-150)
        sql = f"""
            SELECT n, x, y, CASE WHEN cardinality(cells) > 0 THEN cells ELSE ARRAY[{len(self) - 1}] END AS cells
            FROM (
              SELECT n, ST_XMin(g) - reach AS x, ST_YMin(g) - reach AS y,
                spatial_partitions((SELECT CAST(json AS KdbTree) FROM tree), g, reach) AS cells
              FROM (SELECT n, g, {reach} AS reach FROM (SELECT n, {shape} AS g FROM t)))"""
        x_min, y_min, tree = np.array(self.x_min), np.array(self.y_min), pa.table({"json": [self.tree]})
        for chunk in chunks(batches):
            placed = query(sql, t=shapes(chunk, geometry), tree=tree)
            lists = placed["cells"].combine_chunks()
            cells, source = lists.flatten().to_numpy(), lists.value_parent_indices().to_numpy()
            routing = pa.table(
                {
                    "cell": cells,
                    "copies": pc.list_value_length(lists).take(source),
                    # Negated, so that a row without a box, whose corner is NaN, begins in its cell.
                    "begins_x": ~(placed["x"].to_numpy()[source] < x_min[cells]),
                    "begins_y": ~(placed["y"].to_numpy()[source] < y_min[cells]),
                },
                schema=ROUTING,
            )
            yield from take((chunk, placed["n"].take(source)), (routing, pa.arange(0, len(source))))


def _leaves(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "left" in node:
        yield from _leaves(node["left"])
        yield from _leaves(node["right"])
    else:
        yield node
