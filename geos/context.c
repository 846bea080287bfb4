#include <stdio.h>

#include "binding.h"

void rg_fail(rg_context *c, const char *message) { snprintf(c->message, sizeof c->message, "%s", message); }

static void on_error(const char *message, void *c) { rg_fail(c, message); }

static int is_interrupted(void *c) { return __atomic_load_n(&((rg_context *)c)->interrupted, __ATOMIC_RELAXED); }

rg_context *rg_open(void) {
	rg_context *c = calloc(1, sizeof *c);
	if (!c) return NULL;
	c->handle = GEOS_init_r();
	GEOSContext_setErrorMessageHandler_r(c->handle, on_error, c);
	GEOSContext_setInterruptCallback_r(c->handle, is_interrupted, c);
	return c;
}

void rg_close(rg_context *c) {
	GEOS_finish_r(c->handle);
	free(c->xy.data);
	free(c->shape.data);
	free(c);
}

void rg_free(rg_context *c, GEOSGeometry *g, const GEOSPreparedGeometry *prepared) {
	if (prepared) GEOSPreparedGeom_destroy_r(c->handle, prepared);
	GEOSGeom_destroy_r(c->handle, g);
}
