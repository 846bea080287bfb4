#include "binding.h"

// GEOS has no prepared equality, but a prepared relate is as good.
static char prepared_equals(GEOSContextHandle_t h, const GEOSPreparedGeometry *a, const GEOSGeometry *b) {
	return GEOSPreparedRelatePattern_r(h, a, b, "T*F**FFF*");
}

static const struct {
	char (*plain)(GEOSContextHandle_t, const GEOSGeometry *, const GEOSGeometry *);
	char (*prepared)(GEOSContextHandle_t, const GEOSPreparedGeometry *, const GEOSGeometry *);
} predicates[] = {
	[RG_INTERSECTS] = {GEOSIntersects_r, GEOSPreparedIntersects_r},
	[RG_DISJOINT] = {GEOSDisjoint_r, GEOSPreparedDisjoint_r},
	[RG_CONTAINS] = {GEOSContains_r, GEOSPreparedContains_r},
	[RG_WITHIN] = {GEOSWithin_r, GEOSPreparedWithin_r},
	[RG_COVERS] = {GEOSCovers_r, GEOSPreparedCovers_r},
	[RG_COVERED_BY] = {GEOSCoveredBy_r, GEOSPreparedCoveredBy_r},
	[RG_CROSSES] = {GEOSCrosses_r, GEOSPreparedCrosses_r},
	[RG_OVERLAPS] = {GEOSOverlaps_r, GEOSPreparedOverlaps_r},
	[RG_TOUCHES] = {GEOSTouches_r, GEOSPreparedTouches_r},
	[RG_EQUALS] = {GEOSEquals_r, prepared_equals},
};

char rg_holds(rg_context *c, int predicate, const GEOSGeometry *a, const GEOSPreparedGeometry *prepared,
	const GEOSGeometry *b) {
	// Two empty geometries are equal, which no pattern says.
	if (prepared && !GEOSisEmpty_r(c->handle, a)) return predicates[predicate].prepared(c->handle, prepared, b);
	return predicates[predicate].plain(c->handle, a, b);
}

char rg_relate_pattern(rg_context *c, const GEOSGeometry *a, const GEOSPreparedGeometry *prepared,
	const GEOSGeometry *b, const char *pattern) {
	if (prepared) return GEOSPreparedRelatePattern_r(c->handle, prepared, b, pattern);
	return GEOSRelatePattern_r(c->handle, a, b, pattern);
}

// The prepared form is of no use: in 3.14 it crashes on a line of no length.
char rg_nearest_points(rg_context *c, const GEOSGeometry *a, const GEOSGeometry *b, double *xy) {
	GEOSContextHandle_t h = c->handle;
	rg_fail(c, "there are no nearest points"); // GEOS can return NULL without a message
	GEOSCoordSequence *pair = GEOSNearestPoints_r(h, a, b);
	if (!pair) return 2;
	unsigned size = 0;
	int done = GEOSCoordSeq_getSize_r(h, pair, &size) && size == 2 && GEOSCoordSeq_copyToBuffer_r(h, pair, xy, 0, 0);
	GEOSCoordSeq_destroy_r(h, pair);
	return done ? 1 : 2;
}
