"""Records PostGIS's answers for the functions on SphericalGeography, a file for each function.

Shapes are seeded, and lie about the poles, on the antimeridian and elsewhere in turn. PostGIS works on
EPSG:4047, a sphere whose radius is 3 m short of Presto's, so its metres are scaled.
"""

import math
import random
from collections.abc import Callable, Iterator

from recorder import Pair, quoted, record

Place = tuple[float, float]

RADIUS = 6371010.0
POSTGIS_RADIUS = 6371007.0
SCALE = f"({RADIUS} / {POSTGIS_RADIUS})::float8"
DEGREES = f"'+proj=longlat +R={RADIUS}'"
KINDS = ("POINT", "LINESTRING", "POLYGON", "MULTIPOINT", "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION")
CASES = 56

rng = random.Random(20)


def ours(wkt: str) -> str:
    return f"to_spherical_geography(ST_GeometryFromText({quoted(wkt)}))"


def theirs(wkt: str) -> str:
    return f"{quoted('SRID=4047;' + wkt)}::geography"


def projection(name: str, centre: Place) -> str:
    return f"'+proj={name} +R={RADIUS} +lon_0={centre[0]} +lat_0={centre[1]}'"


def centres() -> Iterator[tuple[int, Place]]:
    for number in range(CASES):
        anywhere = (round(rng.uniform(-180, 180), 3), round(rng.uniform(-75, 75), 3))
        yield number, ((anywhere[0], 90.0), (180.0, anywhere[1]), (anywhere[0], -90.0), anywhere)[number % 4]


def away(centre: Place, degrees: float, bearing: float) -> Place:
    latitude, angle = math.radians(centre[1]), math.radians(degrees)
    x = math.cos(latitude) * math.cos(angle) - math.sin(latitude) * math.sin(angle) * math.cos(bearing)
    y = math.sin(angle) * math.sin(bearing)
    z = math.sin(latitude) * math.cos(angle) + math.cos(latitude) * math.sin(angle) * math.cos(bearing)
    return math.remainder(centre[0] + math.degrees(math.atan2(y, x)), 360), math.degrees(
        math.atan2(z, math.hypot(x, y))
    )


def near(centre: Place, degrees: float) -> Place:
    return away(centre, degrees * rng.uniform(0.1, 1), rng.uniform(0, math.tau))


def text(*places: Place) -> str:
    return "(" + ", ".join(f"{x:.6f} {y:.6f}" for x, y in places) + ")"


def ring(centre: Place, size: float, least: float = 0.7) -> str:
    """Returns a ring of either winding, whose vertices are between least * size and size from the centre."""
    count, turn, start = rng.randint(5, 7), rng.choice((-math.tau, math.tau)), rng.uniform(0, math.tau)
    places = [away(centre, size * rng.uniform(least, 1), start + turn * i / count) for i in range(count)]
    return text(*places, places[0])


def line(centre: Place, size: float) -> str:
    return text(*(near(centre, size) for _ in range(rng.randint(2, 4))))


def shape(kind: str, centre: Place, size: float) -> str:
    """Returns a valid geography that reaches about size degrees from the centre."""
    bearing = rng.uniform(0, math.tau)
    one, other = away(centre, 0.55 * size, bearing), away(centre, -0.55 * size, bearing)
    match kind:
        case "POINT":
            body = text(near(centre, size))
        case "LINESTRING":
            body = line(centre, size)
        case "POLYGON":
            body = f"({ring(centre, size)}{rng.choice(('', ', ' + ring(centre, size / 4)))})"
        case "MULTIPOINT":
            body = f"({text(near(centre, size))}, {text(near(centre, size))})"
        case "MULTILINESTRING":
            body = f"({line(one, size / 2)}, {line(other, size / 2)})"
        case "MULTIPOLYGON":
            body = f"(({ring(one, size / 2)}), ({ring(other, size / 2)}))"
        case _:
            parts = shape("POINT", centre, size), shape("LINESTRING", one, size / 2), shape("POLYGON", other, size / 2)
            body = f"({', '.join(parts)})"
    return f"{kind} {body}"


def couples() -> Iterator[tuple[str, str]]:
    """Yields each kind with each kind."""
    for number, centre in centres():
        yield shape(KINDS[number % 7], centre, 8), shape(KINDS[number // 7 % 7], near(centre, 6), 8)


def distances() -> Iterator[Pair]:
    for a, b in couples():
        yield Pair(
            f"SELECT ST_Distance({ours(a)}, {ours(b)})",
            f"SELECT ST_Distance({theirs(a)}, {theirs(b)}) * {SCALE}",
            ["double"],
            tolerance=1e-7,
        )


def meetings(function: str, negation: str) -> Iterator[Pair]:
    for a, b in couples():
        yield Pair(
            f"SELECT {function}({ours(a)}, {ours(b)})",
            f"SELECT {negation} ST_Intersects({theirs(a)}, {theirs(b)})",
            ["boolean"],
        )


def within_distances() -> Iterator[Pair]:
    for a, b in couples():
        radii = [round(10 ** rng.uniform(4.5, 6.1)) for _ in range(3)]
        yield Pair(
            "SELECT "
            + ", ".join(f"ST_DWithin(a, b, {r})" for r in radii)
            + f" FROM (SELECT {ours(a)} AS a, {ours(b)} AS b)",
            "SELECT " + ", ".join(f"ST_DWithin({theirs(a)}, {theirs(b)}, {r} / {SCALE})" for r in radii),
            ["boolean"] * len(radii),
        )


def containments(function: str, order: int) -> Iterator[Pair]:
    """PostGIS has these on the plane only. A gnomonic projection makes arcs straight, and so keeps the answer."""
    for number, centre in centres():
        area = shape(rng.choice(("POLYGON", "POLYGON", "MULTIPOLYGON", "GEOMETRYCOLLECTION")), centre, 20)
        shapes = (area, shape(KINDS[number % 7], near(centre, 12), rng.choice((1, 3, 7))))[::order]
        flat = (f"ST_Transform({quoted(g)}::geometry, {DEGREES}, {projection('gnom', centre)})" for g in shapes)
        yield Pair(
            f"SELECT {function}({', '.join(map(ours, shapes))})", f"SELECT {function}({', '.join(flat)})", ["boolean"]
        )


def located(our_point: str, their_point: str, tolerance: float) -> Pair:
    return Pair(
        f"SELECT ST_X(p), ST_Y(p) FROM (SELECT to_geometry({our_point}) AS p)",
        f"SELECT ST_X(p), ST_Y(p) FROM (SELECT {their_point}::geometry AS p) AS s",
        ["double", "double"],
        tolerance=tolerance,
    )


def centroids() -> Iterator[Pair]:
    """PostGIS weighs the corners of edges and triangles, which suits short edges and small convex rings."""
    for number, centre in centres():
        if number % 3 == 0:
            g = f"POLYGON ({ring(near(centre, 0.03), 0.02, least=0.9)})"
            yield located(f"ST_Centroid({ours(g)})", f"ST_Centroid({theirs(g)})", 1e-6)
        else:
            g = shape(("LINESTRING", "MULTILINESTRING")[number % 3 - 1], centre, 15)
            yield located(f"ST_Centroid({ours(g)})", f"ST_Centroid(ST_Segmentize({theirs(g)}, 2000))", 1e-6)


def buffers() -> Iterator[Pair]:
    """PostGIS buffers a geography on a map of the spheroid. This does so on an equidistant map of the sphere."""
    for number, centre in centres():
        size = rng.choice((0.01, 0.5, 3))
        g, metres = shape(KINDS[number % 7], centre, size), round(size * rng.uniform(5e3, 8e4))
        chart = projection("aeqd", centre)
        flat = f"ST_Buffer(ST_Transform(ST_Segmentize({theirs(g)}, 5000)::geometry, {DEGREES}, {chart}), {metres})"
        yield Pair(
            f"SELECT ST_Area(b), ST_Perimeter(b) FROM (SELECT ST_Buffer({ours(g)}, {metres}) AS b)",
            f"SELECT ST_Area(b), ST_Perimeter(b) FROM (SELECT {flat} AS b) AS s",
            ["double", "double"],
            tolerance=5e-3,
        )


def perimeters() -> Iterator[Pair]:
    shapes = [
        shape(("POLYGON", "MULTIPOLYGON")[n % 3 // 2], centre, rng.choice((0.1, 5, 60))) for n, centre in centres()
    ]
    for g in [*shapes, *(shape(kind, (180, 10), 5) for kind in KINDS if kind != "GEOMETRYCOLLECTION"), "POLYGON EMPTY"]:
        yield Pair(f"SELECT ST_Perimeter({ours(g)})", f"SELECT ST_Perimeter({theirs(g)}) * {SCALE}", ["double"])


def azimuths() -> Iterator[Pair]:
    ends = [(near(centre, 3), near(centre, rng.choice((3, 170)))) for _, centre in centres()]
    ends += [((20, 90), (50, 10)), ((20, -90), (50, 10)), ((50, 10), (0, 90)), ((50, 10), (0, -90)), ((5, 5), (5, 5))]
    ends += [((179, 0), (-179, 0)), ((-179, 0), (179, 0)), ((0, 80), (180, 80)), ((180, 10), (-180, 20))]
    for a, b in ((f"POINT {text(start)}", f"POINT {text(end)}") for start, end in ends):
        yield Pair(
            f"SELECT ST_Azimuth({ours(a)}, {ours(b)})", f"SELECT ST_Azimuth({theirs(a)}, {theirs(b)})", ["double"]
        )


def projections() -> Iterator[Pair]:
    for number, centre in centres():
        g = f"POINT {text(centre if number % 3 == 0 else near(centre, 3))}"
        metres, azimuth = round(10 ** rng.uniform(2, 7.25)) * rng.choice((1, 1, 1, -1)), round(rng.uniform(-6, 6), 4)
        yield located(
            f"ST_Project({ours(g)}, {metres}, {azimuth})",
            f"ST_Project({theirs(g)}, {metres} / {SCALE}, {azimuth})",
            1e-9,
        )


FAMILIES: dict[str, Callable[[], Iterator[Pair]]] = {
    "distance": distances,
    "intersects": lambda: meetings("ST_Intersects", ""),
    "disjoint": lambda: meetings("ST_Disjoint", "NOT"),
    "dwithin": within_distances,
    "contains": lambda: containments("ST_Contains", 1),
    "within": lambda: containments("ST_Within", -1),
    "centroid": centroids,
    "buffer": buffers,
    "perimeter": perimeters,
    "azimuth": azimuths,
    "project": projections,
}

if __name__ == "__main__":
    for name, pairs in FAMILIES.items():
        rng.seed(name)
        record(f"sphere_{name}", pairs())
