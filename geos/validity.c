#include "binding.h"

static void take_location(rg_context *c, GEOSGeometry *location, double *xy) {
	if (!location) return;
	GEOSGeomGetX_r(c->handle, location, &xy[0]);
	GEOSGeomGetY_r(c->handle, location, &xy[1]);
	GEOSGeom_destroy_r(c->handle, location);
}

char rg_valid(rg_context *c, const GEOSGeometry *g, double *xy) {
	char *reason = NULL;
	GEOSGeometry *location = NULL;
	char answer = GEOSisValidDetail_r(c->handle, g, 0, &reason, &location);
	take_location(c, location, xy);
	if (reason) rg_fail(c, reason);
	GEOSFree_r(c->handle, reason);
	return answer;
}

char rg_simple(rg_context *c, const GEOSGeometry *g, double *xy) {
	GEOSGeometry *location = NULL;
	char answer = GEOSisSimpleDetail_r(c->handle, g, 0, &location);
	take_location(c, location, xy);
	return answer;
}
