"""Makes the benchmark's tables; see docs/performance.md.

Each table gets a folder of its own, because Presto's Hive catalog reads folders. Those of wide.toml are
under `wide`. Tables that exist are kept.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import generate
import geopandas
import numpy
import pandas
import pyarrow
import pyarrow.csv
import pyarrow.parquet
import shapely
from workloads import GENERATED, WIDE

NATURAL_EARTH = ("provinces", "roads", "urban_areas")
SPATIALBENCH = ("trip", "building", "customer")
ROW_GROUP = 100_000


def read_cities(source: Path) -> pandas.DataFrame:
    # NA is Namibia.
    return pandas.read_csv(source / "cities.csv", keep_default_na=False)


def points(source: Path, copies: int) -> geopandas.GeoDataFrame:
    """Returns `copies` points within 0.2 degrees of each city, in scrambled order."""
    cities = read_cities(source)
    row = numpy.arange(len(cities) * copies, dtype=numpy.int64)
    row = row[numpy.argsort(row * 2654435761 % 2**32, kind="stable")]
    city = row // copies
    x = cities.longitude.to_numpy()[city] + (row * 7919 % 40009 - 20004) * 1e-5
    y = cities.latitude.to_numpy()[city] + (row * 104729 % 40013 - 20006) * 1e-5
    geometry = geopandas.points_from_xy(x.clip(-180, 180), y.clip(-85, 85), crs="OGC:CRS84")
    return geopandas.GeoDataFrame({"id": row + 1}, geometry=geometry)


def write_points(source: Path, copies: int, path: Path) -> None:
    points(source, copies).to_parquet(path, compression="zstd", row_group_size=ROW_GROUP, schema_version="1.1.0")


def write_spatialbench(path: Path) -> None:
    generator = Path(sys.executable).with_name("spatialbench-cli")
    subprocess.run([generator, "--scale-factor=1", f"--tables={path.stem}", f"--output-dir={path.parent}"], check=True)


def write_rewound(source: Path, path: Path) -> None:
    rows = geopandas.read_parquet(source)
    rows.set_geometry(rows.orient_polygons()).to_parquet(path, compression="zstd", schema_version="1.1.0")


def write_valid_rows(source: Path, path: Path) -> None:
    """Copies the valid, non-empty rows of a GeoParquet file, and names no CRS."""
    rows = pyarrow.parquet.read_table(source)
    shapes = shapely.from_wkb(rows["geometry"])
    geo = {"version": "1.1.0", "primary_column": "geometry"}
    columns = {"geometry": {"encoding": "WKB", "geometry_types": []}}
    schema = pyarrow.schema(
        [field.remove_metadata() for field in rows.schema], {"geo": json.dumps({**geo, "columns": columns})}
    )
    kept = rows.filter(shapely.is_valid(shapes) & ~shapely.is_empty(shapes)).cast(schema)
    pyarrow.parquet.write_table(kept, path, compression="zstd", row_group_size=ROW_GROUP)


def write_points_csv(source: Path, path: Path) -> None:
    rows = geopandas.read_parquet(source)
    pyarrow.csv.write_csv(pyarrow.table({"id": rows["id"], "x": rows.geometry.x, "y": rows.geometry.y}), path)


def make_once(target: Path, write: Callable[[Path], object]) -> None:
    """Calls write with an empty folder, which becomes the target only once it is whole."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        unfinished = Path(tempfile.mkdtemp(dir=target.parent))
        write(unfinished)
        unfinished.rename(target)


def make_table(folder: Path, name: str, write: Callable[[Path], object]) -> Path:
    make_once(folder / name, lambda unfinished: write(unfinished / f"{name}.parquet"))
    return folder / name / f"{name}.parquet"


def make(source: Path, folder: Path, copies: int, counter_clockwise: bool) -> None:
    if not (source / "cities.csv").exists() and ((folder / GENERATED).exists() or not (folder / "cities").exists()):
        print(f"{source} has no cities.csv, so the benchmark's data is generated.", file=sys.stderr)
        source = folder / GENERATED
        make_once(source, generate.write)
    copy = write_rewound if counter_clockwise else shutil.copyfile
    writers: dict[str, Callable[[Path], object]] = {
        **{name: partial(copy, source / f"{name}.parquet") for name in NATURAL_EARTH},
        "cities": lambda path: read_cities(source).to_parquet(path, compression="zstd"),
        "points": partial(write_points, source, copies),
        **dict.fromkeys(SPATIALBENCH, write_spatialbench),
    }
    files = {name: make_table(folder, name, write) for name, write in writers.items()}
    for name, file in files.items():
        derive = write_valid_rows if name in (*NATURAL_EARTH, "points") else lambda file, path: path.hardlink_to(file)
        make_table(folder / WIDE, name, partial(derive, file))
    text = folder / WIDE / "points.csv"
    if not text.exists():
        write_points_csv(files["points"], text.with_suffix(".part"))
        text.with_suffix(".part").rename(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "source", type=Path, help="the folder of cities.csv and the Natural Earth files, if you have them"
    )
    parser.add_argument("tables", type=Path, help="the folder to fill")
    parser.add_argument("copies", type=int, nargs="?", default=15, help="the points around each city")
    parser.add_argument("--counter-clockwise", action="store_true", help="wind the outer rings as GeoJSON does")
    options = parser.parse_args()
    make(options.source, options.tables, options.copies, options.counter_clockwise)
