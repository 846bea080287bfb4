// The C half of the binding. Each function here is one crossing from Go and never calls back.
#ifndef RHUMB_GEOS_BINDING_H
#define RHUMB_GEOS_BINDING_H

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <stdint.h>
#include <stdlib.h>

#if GEOS_VERSION_MAJOR < 3 || (GEOS_VERSION_MAJOR == 3 && GEOS_VERSION_MINOR < 14)
#error "rhumb needs GEOS 3.14 or newer: run scripts/install-geos.sh --system in rhumb's checkout, then go clean -cache"
#endif

// Keeps these names out of the symbol table of a shared library that a host loads.
#pragma GCC visibility push(hidden)

typedef struct {
	void *data;
	size_t length, capacity; // in bytes
} rg_buffer;

typedef struct {
	GEOSContextHandle_t handle;
	int32_t interrupted; // set by another thread
	char message[512];   // of the last failure
	rg_buffer xy, shape; // what rg_export wrote
} rg_context;

// context.c
rg_context *rg_open(void);
void rg_close(rg_context *c);
void rg_free(rg_context *c, GEOSGeometry *g, const GEOSPreparedGeometry *prepared);
void rg_fail(rg_context *c, const char *message);

// import.c. Both return NULL on failure. rg_collect takes the members over either way.
GEOSGeometry *rg_import(rg_context *c, int type, const double *xy, int vertices, const int32_t *path_ends, int paths,
	const int32_t *polygon_ends, int polygons);
GEOSGeometry *rg_collect(rg_context *c, uintptr_t *members, int count);

// export.c. It returns 0 on failure.
int rg_export(rg_context *c, const GEOSGeometry *g);

// predicates.c. Each uses prepared in place of a, unless it is NULL. As in GEOS, 2 means failure.
enum {
	RG_INTERSECTS, RG_DISJOINT, RG_CONTAINS, RG_WITHIN, RG_COVERS, RG_COVERED_BY,
	RG_CROSSES, RG_OVERLAPS, RG_TOUCHES, RG_EQUALS
};
char rg_holds(rg_context *c, int predicate, const GEOSGeometry *a, const GEOSPreparedGeometry *prepared,
	const GEOSGeometry *b);
char rg_relate_pattern(rg_context *c, const GEOSGeometry *a, const GEOSPreparedGeometry *prepared,
	const GEOSGeometry *b, const char *pattern);
char rg_nearest_points(rg_context *c, const GEOSGeometry *a, const GEOSGeometry *b, double *xy);

// validity.c. Each returns 1 for a sound geometry, 0 with the flaw's place in xy, and 2 on failure.
// rg_valid leaves the reason in c->message.
char rg_valid(rg_context *c, const GEOSGeometry *g, double *xy);
char rg_simple(rg_context *c, const GEOSGeometry *g, double *xy);

// operations.c. It returns NULL on failure.
enum {
	RG_INTERSECTION, RG_DIFFERENCE, RG_SYM_DIFFERENCE,
	RG_UNARY_UNION, RG_LINE_MERGE, RG_POLYGONIZE, RG_BUILD_AREA, RG_MAKE_VALID, RG_MAKE_VALID_AREA, RG_NORMALIZE,
	RG_POINT_ON_SURFACE, RG_ORIENTED_ENVELOPE, RG_BUFFER, RG_SIMPLIFY, RG_REDUCE_PRECISION, RG_VORONOI,
	RG_CONCAVE_HULL, RG_TRIANGULATE
};
GEOSGeometry *rg_operate(rg_context *c, int operation, const GEOSGeometry *a, const GEOSGeometry *b, double parameter);

#pragma GCC visibility pop

#endif
