#include "binding.h"

enum { SEGMENTS_PER_QUARTER_CIRCLE = 8 };

GEOSGeometry *rg_operate(rg_context *c, int operation, const GEOSGeometry *a, const GEOSGeometry *b, double parameter) {
	GEOSContextHandle_t h = c->handle;
	switch (operation) {
	case RG_INTERSECTION: return GEOSIntersection_r(h, a, b);
	case RG_DIFFERENCE: return GEOSDifference_r(h, a, b);
	case RG_SYM_DIFFERENCE: return GEOSSymDifference_r(h, a, b);
	case RG_UNION: return GEOSUnion_r(h, a, b);
	case RG_UNARY_UNION: return GEOSUnaryUnion_r(h, a);
	case RG_LINE_MERGE: return GEOSLineMerge_r(h, a);
	case RG_MAKE_VALID: return GEOSMakeValid_r(h, a);
	case RG_CONVEX_HULL: return GEOSConvexHull_r(h, a);
	case RG_BUFFER: return GEOSBuffer_r(h, a, parameter, SEGMENTS_PER_QUARTER_CIRCLE);
	case RG_SIMPLIFY: return GEOSTopologyPreserveSimplify_r(h, a, parameter);
	}
	rg_fail(c, "unknown operation");
	return NULL;
}
