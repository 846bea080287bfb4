"""rhumb's H3 functions give what Python's h3 does. Run by `make interop-test`."""

import itertools
import json
import random
import subprocess
from pathlib import Path

import h3.api.basic_int as h3
import pyarrow
import pyarrow.parquet
import pytest
import shapely
from h3 import H3BaseException

ROOT = Path(__file__).parents[2]
RESOLUTIONS = range(16)


@pytest.fixture
def select(tmp_path):
    """Evaluates expressions over columns, and gives a tuple for each row."""

    def run(*expressions, **columns):
        given, got = tmp_path / "given.parquet", tmp_path / "got.parquet"
        pyarrow.parquet.write_table(pyarrow.table(columns), given)
        items = ", ".join(f"{e} AS c{i}" for i, e in enumerate(expressions))
        subprocess.run([ROOT / "bin/rhumb", "query", f"SELECT {items} FROM '{given}'", "-o", got], check=True)
        return [tuple(row.values()) for row in pyarrow.parquet.read_table(got).to_pylist()]

    return run


def integers(values):
    return pyarrow.array(values, pyarrow.int32())


def or_none(function, *args):
    try:
        return function(*args)
    except H3BaseException:
        return None


@pytest.fixture(scope="module")
def places():
    draw = random.Random(3).uniform
    anywhere = [(draw(-90, 90), draw(-180, 180)) for _ in range(40)]
    antimeridian = [(lat, lng) for lat in (-70, -16.5, 0, 65.5) for lng in (-180, 180, 179.9999999, 190)]
    pentagons = [h3.cell_to_latlng(p) for p in h3.get_pentagons(0)]
    spots = anywhere + antimeridian + pentagons + [(90, 0), (-90, 0), (0, 0)]
    return [(float(lat), float(lng), r) for lat, lng in spots for r in RESOLUTIONS]


@pytest.fixture(scope="module")
def cells(places):
    around_pentagons = [c for r in (1, 6) for p in h3.get_pentagons(r) for c in h3.grid_disk(p, 2)]
    return [h3.latlng_to_cell(*place) for place in places] + around_pentagons


def test_places(select, places):
    lat, lng, r = zip(*places, strict=True)
    got = select(
        "h3_latlng_to_cell(lat, lng, r)", "h3_latlng_to_cell(ST_Point(lng, lat), r)", lat=lat, lng=lng, r=integers(r)
    )
    assert got == [(h3.latlng_to_cell(*place),) * 2 for place in places]


def test_properties_and_text(select, cells):
    got = select(
        "h3_get_resolution(c)",
        "h3_is_pentagon(c)",
        "h3_h3_to_string(c)",
        "h3_string_to_h3(upper(h3_h3_to_string(c)))",
        c=cells,
    )
    assert got == [(h3.get_resolution(c), h3.is_pentagon(c), h3.int_to_str(c), c) for c in cells]


def test_validity(select, cells):
    numbers = [c ^ (1 << bit) for c in cells[::10] for bit in range(63)] + [0, 1]
    assert select("h3_is_valid_cell(c)", c=numbers) == [(h3.is_valid_cell(n),) for n in numbers]


def test_areas(select, cells):
    got = select(*(f"h3_cell_area(c, '{unit}')" for unit in ("km2", "m2", "rads2")), c=cells)
    for cell, areas in zip(cells, got, strict=True):
        assert areas == pytest.approx([h3.cell_area(cell, unit) for unit in ("km^2", "m^2", "rads^2")], rel=1e-6, abs=0)


def test_centres_and_boundaries(select, cells):
    got = select("ST_AsBinary(h3_cell_to_latlng(c))", "ST_AsBinary(h3_cell_to_boundary(c))", c=cells)
    for cell, (centre, boundary) in zip(cells, got, strict=True):
        assert shapely.from_wkb(centre).equals_exact(shapely.Point(h3.cell_to_latlng(cell)[::-1]), 1e-11)
        want = shapely.Polygon([corner[::-1] for corner in h3.cell_to_boundary(cell)])
        assert any(shapely.from_wkb(boundary).equals_exact(way, 1e-11) for way in (want, want.reverse())), cell


def test_parents_and_children(select, cells):
    pairs = [(c, r) for c in cells for r in RESOLUTIONS if r < h3.get_resolution(c) + 3]
    c, r = zip(*pairs, strict=True)
    names = ["cell_to_parent", "cell_to_center_child", "cell_to_children"]
    got = select(*(f"try(h3_{name}(c, r))" for name in names), c=c, r=integers(r))
    assert got == [tuple(or_none(getattr(h3, name), *pair) for name in names) for pair in pairs]


def test_disks(select, cells):
    pairs = list(itertools.product(cells, (0, 1, 4))) + [(h3.get_pentagons(r)[2], 40) for r in (0, 2, 9)]
    c, k = zip(*pairs, strict=True)
    for (cell, steps), (disk,) in zip(pairs, select("h3_grid_disk(c, k)", c=c, k=integers(k)), strict=True):
        assert sorted(disk) == sorted(h3.grid_disk(cell, steps))
        inner = h3.grid_disk(cell, steps // 2)
        assert set(disk[: len(inner)]) == set(inner)


def test_distances_and_paths(select, cells):
    pairs = [(c, other) for c in cells[::3] for other in h3.grid_disk(c, 3)[::4]] + list(itertools.pairwise(cells[:50]))
    a, b = zip(*pairs, strict=True)
    got = select("try(h3_grid_distance(a, b))", "try(h3_grid_path_cells(a, b))", a=a, b=b)
    assert got == [(or_none(h3.grid_distance, *pair), or_none(h3.grid_path_cells, *pair)) for pair in pairs]


def test_compaction(select, cells):
    disks = [h3.grid_disk(c, 9) for c in cells[::7]]
    got = select(
        "h3_compact_cells(d)",
        "h3_compact_cells(d || d)",
        "h3_uncompact_cells(h3_compact_cells(d), h3_get_resolution(d[1]))",
        d=disks,
    )
    for disk, (compact, of_repeats, restored) in zip(disks, got, strict=True):
        assert compact == of_repeats == sorted(h3.compact_cells(disk))
        assert sorted(restored) == sorted(disk)


def fill(select, shapes, resolution):
    got = select(f"h3_polygon_to_cells(ST_GeomFromBinary(w), {resolution})", w=[shape.wkb for shape in shapes])
    return [cells for (cells,) in got]


@pytest.fixture(scope="module")
def countries():
    features = json.loads((ROOT / "examples/countries_small.geojson").read_text())["features"]
    return {f["properties"]["name"]: shapely.geometry.shape(f["geometry"]) for f in features}


@pytest.mark.parametrize("resolution", [0, 2, 4])
def test_countries(select, countries, resolution):
    shapes = [shape for name, shape in countries.items() if name != "Antarctica"]
    assert fill(select, shapes, resolution) == [sorted(h3.geo_to_cells(shape, resolution)) for shape in shapes]


def test_polygons_with_holes_at_pentagons_and_across_the_antimeridian(select):
    centres = [shapely.Point(h3.cell_to_latlng(p)[::-1]) for p in h3.get_pentagons(0)]
    shapes = [c.buffer(1.5, quad_segs=100) - c.buffer(0.2) for c in centres[:4]] + [c.buffer(0.3) for c in centres]
    shapes += shapely.from_wkt(
        [
            "POLYGON ((177 -19, -178 -18, -179 -16, 178 -15, 177 -19))",
            "POLYGON ((-178 1, 178 1, 178 4, -178 4, -178 1), (179 2, -179 2, -179 3, 179 3, 179 2))",
            "POLYGON ((178 1, -177 1, -177 4, 178 4, 178 1), (-179 2, -178 2, -178 3, -179 2))",
        ]
    ).tolist()
    assert fill(select, shapes, 6) == [sorted(h3.geo_to_cells(shape, 6)) for shape in shapes]


def test_what_h3_alone_gets_wrong_has_the_cells_whose_centres_are_in_it(select, countries):
    everywhere = sorted(h3.uncompact_cells(h3.get_res0_cells(), 3))
    lat, lng = zip(*map(h3.cell_to_latlng, everywhere), strict=True)
    shapes = [countries["Antarctica"], shapely.box(-180, -90, 180, 90), shapely.box(-180, 60, 180, 70)]
    want = [list(itertools.compress(everywhere, shapely.contains_xy(shape, lng, lat))) for shape in shapes]
    assert fill(select, shapes, 3) == want
