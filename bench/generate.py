"""Stand-ins for Natural Earth and GeoNames, with about their rows and vertices, for a clone without the real files.

As in the real data, places crowd into a few regions, provinces share their borders vertex for vertex, and
outer rings are clockwise. The same seed always gives the same tables.
"""

from pathlib import Path

import geopandas
import numpy
import pandas
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

Coordinates = NDArray[numpy.float64]

LAND = (-170.0, -55.0, 170.0, 70.0)
# The workloads name the first two, and look at places in Europe and Arizona.
COUNTRIES = {"FR": (2.5, 47.0), "DE": (10.5, 51.0), "US": (-108.0, 37.0)}
NUMBER_OF_COUNTRIES = 200


def country_centres(random: Generator) -> Coordinates:
    others = random.uniform((-150, -40), (150, 55), (NUMBER_OF_COUNTRIES - len(COUNTRIES), 2))
    return numpy.vstack([list(COUNTRIES.values()), others])


def cities(random: Generator, centres: Coordinates, count: int) -> pandas.DataFrame:
    # Zipf's law, flattened at the top so that the largest country has about a sixteenth of the cities.
    shares = 1 / (numpy.arange(len(centres)) + 4)
    country = random.choice(len(centres), count, p=shares / shares.sum())
    places = (centres[country] + random.normal(0, 2.5, (count, 2))).clip(LAND[:2], LAND[2:]).round(5)
    codes = numpy.array([*COUNTRIES, *(f"C{i}" for i in range(len(COUNTRIES), len(centres)))])
    columns = {"id": numpy.arange(1, count + 1), "name": [f"City {i}" for i in range(count)], "country": codes[country]}
    population = (1000 * (1 + random.pareto(0.85, count))).clip(max=3e7).astype(numpy.int64)
    return pandas.DataFrame({**columns, "population": population, "longitude": places[:, 0], "latitude": places[:, 1]})


def wrinkle(xy: Coordinates) -> Coordinates:
    """Bends straight borders. The map is one to one, and a vertex that two provinces share moves alike in both."""
    return numpy.asarray(xy + 0.02 * numpy.sin(9 * xy[:, ::-1]) + 0.004 * numpy.sin(47 * xy[:, ::-1]))


def provinces(seeds: Coordinates, centres: Coordinates) -> geopandas.GeoDataFrame:
    frame = shapely.box(*LAND)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=frame))
    borders = shapely.union_all(shapely.boundary(shapely.intersection(cells, frame)), grid_size=1e-6)
    borders = shapely.transform(shapely.segmentize(borders, 0.03), wrinkle)
    shapes = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.node(borders))))
    nearest = shapely.STRtree(shapely.points(centres)).nearest(shapely.centroid(shapes))
    names = {"name": [f"Province {i}" for i in range(len(shapes))], "admin": [f"Country {i}" for i in nearest]}
    return table(shapes, names)


def urban_areas(random: Generator, places: Coordinates) -> geopandas.GeoDataFrame:
    shapes = []
    for place in places:
        angles = numpy.linspace(0, 2 * numpy.pi, int(numpy.clip(random.lognormal(4.1, 1), 8, 8000)), endpoint=False)
        waves = sum(numpy.sin(k * angles + random.uniform(0, 7)) / k for k in (3, 5, 11, 23))
        radii = 0.005 * numpy.sqrt(len(angles)) * (1 + waves)
        shapes.append(shapely.Polygon(place + radii[:, None] * numpy.c_[numpy.cos(angles), numpy.sin(angles)]))
    return table(numpy.array(shapes), {})


def roads(random: Generator, starts: Coordinates) -> geopandas.GeoDataFrame:
    shapes = []
    for start in starts:
        headings = random.uniform(0, 7) + random.normal(0, 0.3, 2 + int(random.exponential(11))).cumsum()
        steps = 0.025 * numpy.c_[numpy.cos(headings), numpy.sin(headings)]
        shapes.append(shapely.LineString(start + steps.cumsum(axis=0)))
    return table(numpy.array(shapes), {"type": list(random.choice(["Road", "Major Highway"], len(shapes)))})


def table(shapes: NDArray[numpy.object_], columns: dict[str, list[str]]) -> geopandas.GeoDataFrame:
    geometry = shapely.orient_polygons(shapes, exterior_cw=True)
    return geopandas.GeoDataFrame(
        {"id": numpy.arange(1, len(shapes) + 1), **columns}, geometry=geometry, crs="OGC:CRS84"
    )


def write(folder: Path) -> None:
    """Writes cities.csv and the three Parquet files into an existing folder."""
    random = numpy.random.default_rng(1)
    centres = country_centres(random)
    places = cities(random, centres, 135_000)
    places.to_csv(folder / "cities.csv", index=False)
    xy = places[["longitude", "latitude"]].to_numpy()
    tables = {
        "provinces": provinces(xy[:4_600], centres),
        "urban_areas": urban_areas(random, xy[:11_900]),
        "roads": roads(random, xy[:56_600]),
    }
    for name, rows in tables.items():
        rows.to_parquet(folder / f"{name}.parquet", compression="zstd", schema_version="1.1.0")
