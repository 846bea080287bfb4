"""Records PostGIS's answers for the planar additions. See recorder.py for how to run it."""

import math
import random
from collections.abc import Iterator, Sequence

from recorder import Pair, record

EMPTIES = [
    f"{kind} EMPTY"
    for kind in (
        "POINT",
        "LINESTRING",
        "POLYGON",
        "MULTIPOINT",
        "MULTILINESTRING",
        "MULTIPOLYGON",
        "GEOMETRYCOLLECTION",
    )
]
POINTS = [
    "POINT (1 2)",
    "POINT (0 2)",
    "MULTIPOINT ((1 1), (1 1))",
    "MULTIPOINT ((0 0), (1 1), (3 3))",
    "MULTIPOINT ((0 0), (0.5 3), (3 4.25), (6 3.5), (6.5 0), (3.25 2))",
]
LINES = [
    "LINESTRING (0 0, 4 0)",
    "LINESTRING (5.5 1.25, 2 3.75, -1 0.5, 0 0)",
    "LINESTRING (0 0, 0 9, 9 0.5, 0 0)",
    "LINESTRING (0 0, 4 4.5, 4.25 0, 0.5 4)",
    "MULTILINESTRING ((0 0, 1 1), (2 0.5, 1 1), (2 0.5, 5 5))",
    "MULTILINESTRING ((0 0, 1 1), (1 1, 2 0.25), (1 1, 1.5 3))",
]
# Shells are clockwise, as rhumb prints them.
POLYGONS = [
    "POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))",
    "POLYGON ((6 0, 0 0, 0 5, 1 5, 1 1, 5 1.5, 5.5 5, 6.5 5, 6 0))",
    "POLYGON ((0 0, 0 8, 9 8.5, 9 0, 0 0), (1 1, 7 1, 7 6, 1 6, 1 1))",
    "MULTIPOLYGON (((0 0, 0 2, 3 2.5, 0 0)), ((5 5, 5 9, 8.5 9, 9 4, 5 5)))",
]
COLLECTIONS = [
    "GEOMETRYCOLLECTION (POINT (7 7), LINESTRING (0 0, 2 0.5))",
    "GEOMETRYCOLLECTION (POLYGON ((0 0, 0 2, 3 2.5, 0 0)), GEOMETRYCOLLECTION (POINT (5 1), LINESTRING (4 4, 6 5)))",
]
ATOLL = (
    "MULTIPOLYGON (((0 0, 1 1.2, 9 0.9, 10.1 0, 0 0)), ((10.6 0.7, 9.7 1.7, 5.7 8.4, 5.9 9.7, 10.6 0.7)), "
    "((-0.4 0.8, 4.8 9.6, 4.9 8.1, 0.6 1.9, -0.4 0.8)))"
)
LAKE_ISLAND = (
    "MULTIPOLYGON (((0 0, 0 8, 4 7.2, 9 8.5, 9 0, 0 0), (1 1, 7 1, 7 6, 1 6, 1 1)), ((2 2, 3 4, 5 2, 2 2)), "
    "((11 1, 12 5.5, 14 2, 11 1)))"
)
INVALID = [
    "POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))",
    "POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0), (2 2, 6 2, 6 3, 2 3, 2 2))",
    "POLYGON ((0 0, 0 4, 4 4, 8 8, 4 4, 4 0, 0 0))",
    "POLYGON ((0 0, 1 1, 2 2, 0 0))",
    "MULTIPOLYGON (((0 0, 0 4, 4 4, 4 0, 0 0)), ((2 2, 2 6, 6 6, 6 2, 2 2)))",
    "LINESTRING (1 1, 1 1)",
]


def star(generator: random.Random, vertices: int) -> list[str]:
    """Returns the vertices of a simple clockwise ring, without the closing one."""
    x, y = generator.uniform(-150, 150), generator.uniform(-60, 60)
    angles = [-2 * math.pi * (i + generator.random() / 2) / vertices for i in range(vertices)]
    radii = [generator.uniform(2, 9) for _ in angles]
    return [f"{x + r * math.cos(a):.4f} {y + r * math.sin(a):.4f}" for a, r in zip(angles, radii, strict=True)]


GENERATOR = random.Random(1)
STARS = [star(GENERATOR, vertices) for vertices in (7, 12, 25, 40)]
CLOUDS = [f"MULTIPOINT ({', '.join(f'({vertex})' for vertex in ring)})" for ring in STARS]
ISLANDS = [f"POLYGON (({', '.join([*ring, ring[0]])}))" for ring in STARS]
ARCHIPELAGOS = [
    ATOLL,
    LAKE_ISLAND,
    "MULTIPOLYGON (((0 0, 0 2, 3 2.5, 0 0)))",
    f"MULTIPOLYGON ({', '.join(island.removeprefix('POLYGON ') for island in ISLANDS)})",
]
PLAIN = POINTS + LINES + POLYGONS + COLLECTIONS
SHAPES = PLAIN + CLOUDS + ISLANDS


def shape(wkt: str | None) -> str:
    return "NULL" if wkt is None else f"ST_GeometryFromText('{wkt}')"


def array(wkts: Sequence[str | None]) -> str:
    return f"ARRAY[{', '.join(map(shape, wkts))}]"


def value(call: str, sql_type: str, postgis: str | None = None) -> Pair:
    return Pair(f"SELECT {call}", f"SELECT {postgis or call}", [sql_type])


def geometry(call: str, match: str = "shape") -> Pair:
    return Pair(f"SELECT {call}", f"SELECT ST_AsText({call}, 17)", ["Geometry"], match)


def spelled(call: str) -> Pair:
    """Holds a geometry to its very text, and so to the order of its parts and vertices."""
    return geometry(call, "exact")


def measured(source: str, *measures: str) -> Pair:
    """Compares measures of the geometry g that a subquery gives."""
    sql = f"SELECT {', '.join(f'{measure} AS m{i}' for i, measure in enumerate(measures))} FROM ({source}) AS s"
    return Pair(sql, sql, ["double"] * len(measures))


def parts(call: str) -> Pair:
    """Compares the area and place of each member, which the points of the whole would not tell."""
    select = "SELECT ST_Area(p) AS area, ST_X(ST_Centroid(p)) AS x, ST_Y(ST_Centroid(p)) AS y FROM "
    return Pair(
        f"{select}UNNEST(ST_Geometries({call})) AS t(p)", f"{select}ST_Dump({call}) AS t(path, p)", ["double"] * 3
    )


def operations() -> Iterator[Pair]:
    for g in map(shape, EMPTIES + SHAPES):
        yield geometry(f"ST_PointOnSurface({g})")
        yield geometry(f"ST_LineMerge({g})")
        yield spelled(f"ST_Normalize({g})")
        yield geometry(f"ST_OrientedEnvelope({g})")
        for size in (0, 0.1, 1, 5):
            yield geometry(f"ST_ReducePrecision({g}, {size})")
    for g in map(shape, EMPTIES + PLAIN + INVALID):
        yield geometry(f"ST_MakeValid({g})")
    for g in map(shape, [*EMPTIES, *POINTS[:3]]):
        yield geometry(f"ST_VoronoiPolygons({g})")
    for g in map(shape, SHAPES[3:]):
        yield parts(f"ST_VoronoiPolygons({g})")
    yield parts(f"ST_VoronoiPolygons({shape('MULTIPOINT ((0 0), (4 1), (4.01 1), (2 5))')}, 0.1)")
    yield geometry(f"ST_VoronoiPolygons({shape(CLOUDS[0])}, -1)")
    for g in map(shape, [*EMPTIES, *SHAPES, *ARCHIPELAGOS]):
        for parameters in ("0", "0.3", "0.7", "1", "0.1, true", "0.6, true"):
            yield geometry(f"ST_ConcaveHull({g}, {parameters})")
    for ratio in (-0.1, 1.1):
        yield geometry(f"ST_ConcaveHull({shape(CLOUDS[0])}, {ratio})")
    halves = ["LINESTRING (0 0, 0 3, 2 3)", "LINESTRING (2 3, 0 0)", "LINESTRING (2 3, 7 0, 0 0)"]
    for lines in (halves, [*halves[:2], None, "LINESTRING (2 3, 9 9)"], POLYGONS[2:3], LINES[2:3], ISLANDS):
        yield parts(f"ST_Polygonize({array(lines)})")
    for lines in (LINES[:1], POINTS, EMPTIES):
        yield geometry(f"ST_Polygonize({array(lines)})")


def circles() -> Iterator[Pair]:
    for g in map(shape, [*EMPTIES, *POINTS[:3]]):
        yield geometry(f"ST_MinimumBoundingCircle({g})")
    # PostGIS leaves the ring open by a rounding error, so its text cannot be read back.
    for g in map(shape, SHAPES[3:]):
        for segments in ("", ", 1", ", 7"):
            source = f"SELECT ST_MinimumBoundingCircle({g}{segments}) AS g"
            yield measured(source, "ST_Area(g)", "ST_XMin(g)", "ST_XMax(g)", "ST_YMin(g)", "ST_YMax(g)")
    yield geometry(f"ST_MinimumBoundingCircle({shape(LINES[0])}, 0)")


def subdivisions() -> Iterator[Pair]:
    """Where the cuts fall is free, so these compare what the pieces add up to."""
    select = "SELECT sum(ST_Area(p)) AS area, sum({length}) AS length, max({vertices}(p)) <= {most} AS small FROM "
    open_stars = [f"LINESTRING ({', '.join(ring)})" for ring in STARS]
    for wkt in EMPTIES + POLYGONS + ISLANDS + LINES + open_stars + COLLECTIONS:
        length = "CASE WHEN ST_Dimension(p) = 1 THEN ST_Length(p) END"
        for most in (5, 12):
            call = f"ST_Subdivide({shape(wkt)}, {most})"
            yield Pair(
                select.format(length=length, vertices="ST_NumPoints", most=most) + f"UNNEST({call}) AS t(p)",
                select.format(length=length, vertices="ST_NPoints", most=most) + f"{call} AS t(p)",
                ["double", "double", "boolean"],
            )
    for call in [f"ST_Subdivide({shape(wkt)})" for wkt in POINTS[:2] + LINES + POLYGONS + COLLECTIONS] + [
        f"ST_Subdivide({shape(wkt)}, {most})" for wkt in CLOUDS for most in (4, 5, 9)
    ]:
        yield Pair(
            f"SELECT p FROM UNNEST({call}) AS t(p)",
            f"SELECT ST_AsText(p, 17) FROM {call} AS t(p)",
            ["Geometry"],
            "shape",
        )


def relations() -> Iterator[Pair]:
    chosen = [EMPTIES[2], *POINTS[:2], POINTS[3], *LINES[:2], POLYGONS[0], *POLYGONS[2:], COLLECTIONS[0]]
    for a in map(shape, chosen):
        for b in map(shape, chosen):
            sql = (
                "SELECT ST_Covers(a, b) AS covers, ST_CoveredBy(a, b) AS covered, "
                "ST_DWithin(a, b, 0) AS meets, ST_DWithin(a, b, 1) AS near, "
                "ST_HausdorffDistance(a, b) AS plain, ST_HausdorffDistance(a, b, 0.25) AS dense "
                f"FROM (VALUES ({a}, {b})) AS t(a, b)"
            )
            yield Pair(sql, sql, ["boolean"] * 4 + ["double"] * 2)
    pair = f"{shape(POINTS[0])}, {shape(LINES[0])}"
    yield value(f"ST_DWithin({pair}, -1)", "boolean")
    for fraction in (0, -1, 1, 1.5):
        yield value(f"ST_HausdorffDistance({pair}, {fraction})", "double")


def builders() -> Iterator[Pair]:
    lists: list[Sequence[str | None]] = [
        POINTS[:2],
        [POINTS[0], POINTS[0], None, POINTS[1]],
        POINTS,
        POINTS[2:],
        LINES[:4],
        [LINES[1], LINES[0], "POINT (4 0)"],
        [POINTS[0], POLYGONS[0], LINES[0], LINES[4]],
        POLYGONS[:3],
        POLYGONS,
        COLLECTIONS,
        [LINES[0]],
        [None, POLYGONS[0]],
    ]
    for wkts in lists:
        yield spelled(f"ST_MakeLine({array(wkts)})")
        yield spelled(f"ST_Collect({array(wkts)})")
        rows = f" FROM (VALUES {', '.join(f'({shape(wkt)})' for wkt in wkts)}) AS t(g)"
        yield Pair(
            f"SELECT ST_Normalize(geometry_collect_agg(g)){rows}",
            f"SELECT ST_AsText(ST_Normalize(ST_Collect(g)), 17){rows}",
            ["Geometry"],
        )
    yield spelled(f"ST_MakeLine({array(EMPTIES)})")
    yield spelled(f"ST_MakeLine({array([POINTS[0], *EMPTIES, POINTS[1]])})")
    yield spelled(f"ST_Collect({array(EMPTIES)})")
    for g in map(shape, EMPTIES + PLAIN):
        yield spelled(f"ST_Multi({g})")
        yield spelled(f"ST_MakePolygon({g})")
    yield spelled(f"ST_MakePolygon({shape('LINESTRING (0 0, 1 1, 0 0)')})")
    holes = ["LINESTRING (1 1, 2 1, 1 2, 1 1)", "LINESTRING (3 1, 4 1, 3 2, 3 1)"]
    for wkts in (holes[:1], holes, [holes[0], None], LINES[:1], LINES[1:2], POINTS[:1], EMPTIES[1:2]):
        yield spelled(f"ST_MakePolygon({shape(LINES[2])}, {array(wkts)})")


def formats() -> Iterator[Pair]:
    corners = [f"POINT ({x} {y})" for x in (-180, 0, 180) for y in (-90, 0, 90)]
    small = [f"LINESTRING (12.34 -56.78, {12.34 + 10**-n} {-56.78 + 10**-n})" for n in range(10)]
    outside = ["POINT (181 0)", "LINESTRING (0 0, 1 -91)"]
    for g in map(shape, [EMPTIES[0], *PLAIN, *ISLANDS[:2], *corners, *small, *outside]):
        for length in ("", ", 7", ", 0"):
            yield value(f"ST_GeoHash({g}{length})", "varchar")
    # ST_ForcePolygonCCW passes over a collection that holds another, so the nested one here has no polygon.
    nested = "GEOMETRYCOLLECTION (POINT (1 2), GEOMETRYCOLLECTION (LINESTRING (4 4, 6 5)))"
    for wkt in [*EMPTIES, *PLAIN[:-1], nested]:
        g = shape(wkt)
        yield spelled(f"ST_GeomFromEWKT('SRID=3857;{wkt}')")
        # PostGIS is asked for the winding and spacing that rhumb writes.
        counter_clockwise = f"ST_ForcePolygonCCW({g})"
        for srid in (4326, 0):
            yield value(f"ST_AsEWKB({g}, {srid})", "varbinary", f"ST_AsEWKB(ST_SetSRID({counter_clockwise}, {srid}))")
            if not wkt.startswith("MULTIPOINT ("):  # PostGIS leaves out the points' parentheses
                text = f"ST_AsEWKT(ST_SetSRID({g}, {srid}))"
                spaced = rf"replace(regexp_replace({text}, '([A-Z])\(', '\1 (', 'g'), ',', ', ')"
                yield value(f"ST_AsEWKT({g}, {srid})", "varchar", spaced)
        if wkt != nested:  # which PostGIS refuses
            yield value(f"to_geojson_geometry({g})", "varchar", f"ST_AsGeoJSON({counter_clockwise}, 17, 0)")
    for text in (
        "POINT(1 2)",
        "srid=4326;point(1 2 3)",
        "SRID=4326;POINTM(1 2 3)",
        "SRID=-1;LINESTRING(0 0 1 2,1 1 1 2)",
    ):
        call = f"ST_GeomFromEWKT('{text}')"
        yield Pair(f"SELECT {call}", f"SELECT ST_AsText(ST_Force2D({call}))", ["Geometry"])
    for text in ("", "SRID=4326", "SRID=4326;", "SRID=x;POINT(1 2)", "SRID=4326 POINT(1 2)", "SRID=4326;POINT(1 2) 3"):
        yield spelled(f"ST_GeomFromEWKT('{text}')")


if __name__ == "__main__":
    record("planar_operations", [*operations(), *circles(), *subdivisions()])
    record("planar_relations", relations())
    record("planar_builders", builders())
    record("planar_formats", formats())
