#include "binding.h"

enum { SEGMENTS_PER_QUARTER_CIRCLE = 8 }; // as in Presto

static GEOSGeometry *make_valid_area(GEOSContextHandle_t h, const GEOSGeometry *g) {
	GEOSMakeValidParams *params = GEOSMakeValidParams_create_r(h);
	if (!params) return NULL;
	GEOSMakeValidParams_setMethod_r(h, params, GEOS_MAKE_VALID_STRUCTURE);
	GEOSMakeValidParams_setKeepCollapsed_r(h, params, 0);
	GEOSGeometry *valid = GEOSMakeValidWithParams_r(h, g, params);
	GEOSMakeValidParams_destroy_r(h, params);
	return valid;
}

static GEOSGeometry *normalized(GEOSContextHandle_t h, const GEOSGeometry *g) {
	GEOSGeometry *copy = GEOSGeom_clone_r(h, g);
	if (!copy || GEOSNormalize_r(h, copy) == 0) return copy;
	GEOSGeom_destroy_r(h, copy);
	return NULL;
}

GEOSGeometry *rg_operate(rg_context *c, int operation, const GEOSGeometry *a, const GEOSGeometry *b, double parameter) {
	enum { HOLES = 1 };
	GEOSContextHandle_t h = c->handle;
	switch (operation) {
	case RG_INTERSECTION: return GEOSIntersection_r(h, a, b);
	case RG_DIFFERENCE: return GEOSDifference_r(h, a, b);
	case RG_SYM_DIFFERENCE: return GEOSSymDifference_r(h, a, b);
	case RG_UNARY_UNION: return GEOSUnaryUnion_r(h, a);
	case RG_LINE_MERGE: return GEOSLineMerge_r(h, a);
	case RG_POLYGONIZE: return GEOSPolygonize_r(h, &a, 1);
	case RG_BUILD_AREA: return GEOSBuildArea_r(h, a);
	case RG_MAKE_VALID: return GEOSMakeValid_r(h, a);
	case RG_MAKE_VALID_AREA: return make_valid_area(h, a);
	case RG_NORMALIZE: return normalized(h, a);
	case RG_POINT_ON_SURFACE: return GEOSPointOnSurface_r(h, a);
	case RG_ORIENTED_ENVELOPE: return GEOSMinimumRotatedRectangle_r(h, a);
	case RG_BUFFER: return GEOSBuffer_r(h, a, parameter, SEGMENTS_PER_QUARTER_CIRCLE);
	case RG_SIMPLIFY: return GEOSTopologyPreserveSimplify_r(h, a, parameter);
	case RG_REDUCE_PRECISION: return GEOSGeom_setPrecision_r(h, a, parameter, GEOS_PREC_VALID_OUTPUT);
	case RG_VORONOI: return GEOSVoronoiDiagram_r(h, a, NULL, parameter, 0);
	case RG_CONCAVE_HULL: return GEOSConcaveHull_r(h, a, parameter, HOLES);
	case RG_TRIANGULATE: return GEOSConstrainedDelaunayTriangulation_r(h, a);
	}
	rg_fail(c, "unknown operation");
	return NULL;
}
