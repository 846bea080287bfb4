"""The workloads as a user of shapely would write them. It runs on one thread."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import pyarrow.parquet
import shapely


class Tables:
    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files

    def column(self, table: str, name: str) -> Any:
        return pyarrow.parquet.read_table(self.files[table], columns=[name])[name].to_numpy()

    def shapes(self, table: str) -> Any:
        return shapely.from_wkb(self.column(table, "geometry"))


def accessors(tables: Tables) -> list[Any]:
    xy = shapely.get_coordinates(tables.shapes("points"))
    return [xy[:, 0].sum(), xy[:, 1].max()]


def measures(tables: Tables) -> list[Any]:
    provinces = tables.shapes("provinces")
    boundaries = shapely.boundary(provinces)
    corners = shapely.get_num_coordinates(provinces) - shapely.get_num_geometries(boundaries)
    return [shapely.area(provinces).sum(), shapely.length(boundaries).sum(), corners.sum()]


def nested_calls(tables: Tables) -> list[Any]:
    areas = tables.shapes("urban_areas")
    hulls = shapely.convex_hull(shapely.boundary(areas))
    return [shapely.distance(shapely.centroid(areas), shapely.centroid(hulls)).sum()]


def text_round_trip(tables: Tables) -> list[Any]:
    text = shapely.to_wkt(tables.shapes("roads"), rounding_precision=-1)
    return [shapely.get_num_coordinates(shapely.from_wkt(text)).sum()]


def constant_filter(tables: Tables) -> list[Any]:
    disc = shapely.buffer(shapely.Point(10, 48), 6, quad_segs=8)
    shapely.prepare(disc)
    return [shapely.contains(disc, tables.shapes("points")).sum()]


def buffer(tables: Tables) -> list[Any]:
    return [shapely.area(shapely.buffer(tables.shapes("roads"), 0.05, quad_segs=8)).sum()]


def union(tables: Tables) -> list[Any]:
    provinces, country = tables.shapes("provinces"), tables.column("provinces", "admin")
    return [sum(shapely.union_all(provinces[country == name]).area for name in numpy.unique(country))]


def province_join(tables: Tables, other: str, predicate: str) -> list[Any]:
    province, _ = shapely.STRtree(tables.shapes(other)).query(tables.shapes("provinces"), predicate)
    return [len(province), tables.column("provinces", "id")[province].sum()]


def overlay_join(tables: Tables) -> list[Any]:
    areas, provinces = tables.shapes("urban_areas"), tables.shapes("provinces")
    province, area = shapely.STRtree(areas).query(provinces, "intersects")
    return [len(area), shapely.area(shapely.intersection(areas[area], provinces[province])).sum()]


def distance_join(tables: Tables) -> list[Any]:
    cities = shapely.points(tables.column("cities", "longitude"), tables.column("cities", "latitude"))
    return [shapely.STRtree(cities).query(tables.shapes("points"), "dwithin", 0.05).shape[1]]


WORKLOADS: dict[str, Callable[[Tables], list[Any]]] = {
    "point_in_polygon_join": lambda tables: province_join(tables, "points", "contains"),
    "line_polygon_join": lambda tables: province_join(tables, "roads", "intersects"),
    **{
        run.__name__: run
        for run in (
            accessors,
            measures,
            nested_calls,
            text_round_trip,
            constant_filter,
            buffer,
            union,
            overlay_join,
            distance_join,
        )
    },
}
