"""Makes the benchmark's tables: tables.py SOURCE_FOLDER TABLE_FOLDER [COPIES]

SOURCE_FOLDER holds cities.csv and the Natural Earth files; see docs/performance.md. Each table gets a
folder of its own, because Presto's Hive catalog reads folders. Tables that exist are kept.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import geopandas
import numpy
import pandas

NATURAL_EARTH = ("provinces", "roads", "urban_areas")


def read_cities(source: Path) -> pandas.DataFrame:
    # NA is Namibia.
    return pandas.read_csv(source / "cities.csv", keep_default_na=False)


def write_points(source: Path, copies: int, path: Path) -> None:
    """Writes `copies` points within 0.2 degrees of each city, in scrambled order."""
    cities = read_cities(source)
    row = numpy.arange(len(cities) * copies, dtype=numpy.int64)
    row = row[numpy.argsort(row * 2654435761 % 2**32, kind="stable")]
    city = row // copies
    x = cities.longitude.to_numpy()[city] + (row * 7919 % 40009 - 20004) * 1e-5
    y = cities.latitude.to_numpy()[city] + (row * 104729 % 40013 - 20006) * 1e-5
    points = geopandas.points_from_xy(x.clip(-180, 180), y.clip(-85, 85), crs="OGC:CRS84")
    frame = geopandas.GeoDataFrame({"id": row + 1}, geometry=points)
    frame.to_parquet(path, compression="zstd", row_group_size=100_000, schema_version="1.1.0")


def write_spatialbench(path: Path) -> None:
    generator = Path(sys.executable).with_name("spatialbench-cli")
    subprocess.run([generator, "--scale-factor=1", f"--tables={path.stem}", f"--output-dir={path.parent}"], check=True)


def make(source: Path, folder: Path, copies: int) -> None:
    writers: dict[str, Callable[[Path], object]] = {
        **{name: partial(shutil.copyfile, source / f"{name}.parquet") for name in NATURAL_EARTH},
        "cities": lambda path: read_cities(source).to_parquet(path, compression="zstd"),
        "points": partial(write_points, source, copies),
        "trip": write_spatialbench,
        "building": write_spatialbench,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, write in writers.items():
        if not (folder / name).exists():
            unfinished = Path(tempfile.mkdtemp(dir=folder))
            write(unfinished / f"{name}.parquet")
            unfinished.rename(folder / name)


if __name__ == "__main__":
    if len(sys.argv) < 3 or not Path(sys.argv[1], "cities.csv").exists():
        sys.exit(__doc__)
    make(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 15)
