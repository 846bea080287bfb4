package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/conformance"
)

// form is an expression whose {placeholders} are the keys of literals.
type form struct {
	text  string
	match conformance.Match
	// weight is the form's share of the statements.
	weight int
}

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	shorthand   = strings.NewReplacer(
		"$G", "ST_GeometryFromText({wkt})", "$A", "ST_GeometryFromText({any})", "$L", "ST_GeometryFromText({line})",
		"$P", "ST_GeometryFromText({point})", "$S", "to_spherical_geography(ST_GeometryFromText({wkt}))",
		"$Q", "to_spherical_geography(ST_Point({longitude}, {latitude}))", "$T", "bing_tile({quadkey})",
		"$R", "ST_GeometryFromText({area})", "$K", "CAST({tree} AS KdbTree)",
	)
)

// formsOf reads forms that are separated by semicolons.
func formsOf(match conformance.Match, weight int, texts string) (list []form) {
	for text := range strings.SplitSeq(texts, ";") {
		list = append(list, form{text: shorthand.Replace(strings.TrimSpace(text)), match: match, weight: weight})
	}
	return list
}

// name is that of the outermost function.
func (f form) name() string {
	name, _, _ := strings.Cut(f.text, "(")
	return name
}

// isAggregate tells the forms that read the column w, which has a row for each of groupSize geometries.
func (f form) isAggregate() bool { return strings.Contains(f.text, "(w)") }

const groupSize = 4

var forms = slices.Concat(
	formsOf(conformance.Shape, 10, `ST_Intersection($G, $G); ST_Union($G, $G); ST_Difference($G, $G); ST_SymDifference($G, $G)`),
	formsOf(conformance.Exact, 5, `ST_Contains($G, $G); ST_Within($G, $G); ST_Intersects($G, $G); ST_Disjoint($G, $G);
		ST_Touches($G, $G); ST_Crosses($G, $G); ST_Overlaps($G, $G); ST_Equals($G, $G); ST_Relate($G, $G, {pattern});
		ST_Distance($G, $G)`),
	formsOf(conformance.Shape, 3, `geometry_union(ARRAY[$G]); geometry_union(ARRAY[$G, $G, $G]);
		ST_Intersection(ST_Envelope($G), ST_Envelope($G)); ST_Intersection(ST_Envelope($G), $G);
		geometry_union_agg(ST_GeometryFromText(w)); convex_hull_agg(ST_GeometryFromText(w));
		ST_ConvexHull($A); ST_Buffer($G, {distance}); simplify_geometry($R, {distance});
		simplify_geometry($L, {distance}); geometry_nearest_points($G, $G)`),
	formsOf(conformance.Shape, 1, `ST_Centroid($A); line_interpolate_point($L, {fraction}); bing_tile_polygon($T); ST_Centroid($S)`),
	formsOf(conformance.Exact, 2, `ST_IsSimple($A); ST_IsValid($A); geometry_invalid_reason($A); ST_IsRing($L); ST_Boundary($A)`),
	formsOf(conformance.Set, 2, `geometry_to_bing_tiles($G, {shallow}); geometry_to_dissolved_bing_tiles($G, {shallow});
		bing_tiles_around({latitude}, {longitude}, {shallow}, {kilometres})`),
	formsOf(conformance.Exact, 1, `ST_CoordDim($A); ST_Dimension($A); ST_GeometryType($A); ST_IsClosed($A); ST_IsEmpty($A);
		ST_NumGeometries($A); ST_NumInteriorRing($A); ST_NumPoints($A); ST_X($A); ST_Y($A); ST_XMin($A); ST_XMax($A);
		ST_YMin($A); ST_YMax($A); ST_StartPoint($A); ST_EndPoint($A); ST_ExteriorRing($A); ST_Envelope($A);
		ST_EnvelopeAsPts($A); ST_Geometries($A); ST_InteriorRings($A); ST_Points($A); flatten_geometry_collections($A);
		ST_GeometryN($A, {index}); ST_PointN($L, {index}); ST_InteriorRingN($R, {index}); expand_envelope($A, {distance});
		ST_Area($A); ST_Length($A); line_locate_point($L, $P);

		ST_AsText($A); ST_AsBinary($A); geometry_as_geojson($A); ST_GeomFromBinary(from_hex({wkb}));
		geometry_from_geojson({geojson}); ST_LineFromText({any}); ST_Polygon({any});
		ST_AsText(ST_Point({double}, {double})); geometry_as_geojson(ST_Point({double}, {double}));
		ST_LineString(ARRAY[$P, $P, $P]); ST_MultiPoint(ARRAY[$P, $P, $P]);

		bing_tile({index}, {index}, {zoom}); bing_tile({quadkey}); bing_tile_at({latitude}, {longitude}, {zoom});
		bing_tile_quadkey($T); bing_tile_zoom_level($T); bing_tile_coordinates($T); bing_tile_parent($T);
		bing_tile_parent($T, {zoom}); bing_tile_children($T); bing_tile_children(bing_tile({index}, {index}, 3), {few});
		CAST($T AS bigint); CAST(CAST({packed} AS bigint) AS BingTile); bing_tiles_around({latitude}, {longitude}, {zoom});

		spatial_partitioning(ST_GeometryFromText(w)); spatial_partitions($K, $G); spatial_partitions($K, $G, {distance});
		spatial_partitions($K, $S); spatial_partitions($K, $S, {distance});

		ST_Area($S); ST_Length($S); ST_AsText($S); to_geometry($S); ST_Distance($S, $Q); ST_Distance($Q, $Q);
		great_circle_distance({latitude}, {longitude}, {latitude}, {longitude});

		ST_Area(ST_Intersection($R, $R)) - ST_Area(ST_Union($R, $R));
		ST_Distance(ST_Centroid(ST_ConvexHull($G)), ST_StartPoint(ST_ExteriorRing(ST_Envelope($G))));
		ST_Length(ST_Boundary(ST_SymDifference(ST_Envelope($R), $R)));
		ST_AsText(geometry_from_geojson(geometry_as_geojson(ST_GeomFromBinary(ST_AsBinary($G)))))`),
)
