"""The code that Spark's tasks run, with this file in place of Spark, so that many cases stay quick."""

import random
from collections import Counter, defaultdict

import pyarrow as pa
import pytest
import shapely

import rhumb
from rhumb.spark import _batches
from rhumb.spark._cells import Cells, centres
from rhumb.spark._functions import _Function
from rhumb.spark._join import _condition
from rhumb.spark._local import LocalJoin, Side

STRAY_HOLE = "POLYGON ((0 0, 1 0, 1 1, 0 0), (9 9, 10 9, 10 10, 9 9))"


def shapes(seed, count, *special):
    """Whole coordinates put many shapes on each other's edges, and on the cells'."""
    rng = random.Random(seed)

    def one():
        x, y, w, h = rng.randrange(12), rng.randrange(12), rng.randrange(1, 6), rng.randrange(1, 6)
        return rng.choice(
            [shapely.Point(x, y), shapely.LineString([(x, y + h), (x + w, y)]), shapely.box(x, y, x + w, y + h)]
        )

    made = [one() for _ in range(count)] + list(shapely.from_wkt([None, "POINT EMPTY", *special]))
    return [None if shape is None else shape.wkb for shape in made]


def table(alias, geometries):
    return pa.table({f"{alias}0": range(len(geometries)), f"{alias}1": pa.array(geometries, pa.binary())})


@pytest.mark.parametrize("held", "lr")
@pytest.mark.parametrize(
    ("predicate", "distance"),
    [(name, None) for name in ("contains", "crosses", "equals", "intersects", "overlaps", "touches", "within")]
    + [("dwithin", 0), ("dwithin", 1)],
)
def test_cells_together_give_the_full_join(predicate, distance, held, monkeypatch):
    monkeypatch.setattr(_batches, "_CHUNK_BYTES", 2000)
    monkeypatch.setattr(_batches, "_BATCH_ROWS", 50)
    special = [STRAY_HOLE] if distance else []
    tables = {"l": table("l", shapes(1, 90, *special)), "r": table("r", shapes(2, 40))}
    sides = {alias: Side(alias, f"{alias}1", [f"{alias}0"], outer=True) for alias in "lr"}
    condition, streamed = _condition(predicate, distance), "lr".replace(held, "")
    local = LocalJoin(condition, sides[held], sides[streamed])

    cells = Cells.sharing(pa.Table.from_batches(centres(tables["l"].select(["l1"]).to_batches())), 6)
    assert len(cells) > 4
    routed = []
    for alias, reach in ((held, distance), (streamed, None if distance is None else 0.0)):
        rows = pa.Table.from_batches(cells.route(tables[alias].to_batches(30), f"{alias}1", reach))
        routed.append(rows.append_column("streamed", pa.repeat(alias == streamed, len(rows))))
    shuffled = pa.concat_tables(routed, promote_options="default")
    batches = shuffled.sort_by([("cell", "ascending"), ("streamed", "ascending")]).to_batches(17)

    rows = [row for batch in local.by_cell(batches) for row in batch.to_pylist()]
    for side in sides.values():
        reports = [row for batch in local.unmatched_copies(side, batches) for row in batch.to_pylist()]
        reporting = defaultdict(set)
        for row in reports:
            reporting[row[side.geometry]].add(row["cell"])
        first_copies = [row for row in reports if row["begins_x"] and row["begins_y"]]
        rows += [row for row in first_copies if len(reporting[row[side.geometry]]) == row["copies"]]

    expected = rhumb.query(
        "SELECT l0, r0 FROM (SELECT l0, ST_GeomFromBinary(l1) AS g FROM l) l "
        f"FULL JOIN (SELECT r0, ST_GeomFromBinary(r1) AS g FROM r) r ON {condition}",
        **tables,
    ).to_pylist()
    assert Counter((r["l0"], r["r0"]) for r in rows) == Counter((r["l0"], r["r0"]) for r in expected)


def test_a_large_row_that_repeats_comes_in_small_batches(monkeypatch):
    monkeypatch.setattr(_batches, "_BATCH_BYTES", 3000)
    batches = _batches.take((pa.table({"blob": [b"", b"x" * 1000]}), pa.array([1] * 7)))
    assert [batch.num_rows for batch in batches] == [3, 3, 1]


def test_a_geography_never_passes_for_a_geometry():
    points = pa.array([shapely.Point(1, 2).wkb])
    geographies = _Function("to_spherical_geography", [["Geometry"]], "SphericalGeography").call(points)
    centroid = _Function("st_centroid", [["Geometry"], ["SphericalGeography"]], "Geometry")
    assert centroid.call(points) == points
    with pytest.raises(rhumb.Error, match="cannot take a geography"):
        centroid.call(geographies)
