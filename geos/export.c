// Flattens a GEOS geometry into two buffers. xy gets the coordinates. shape gets, as 32-bit numbers,
// the GEOS type and then: for a collection, the number of members and the shape of each; for the
// rest, the number of vertices, of paths and of polygons, the path ends and the polygon ends, all as
// a view holds them. Empty parts of a multi-geometry are left out.
#include "binding.h"

// One large geometry should not pin its buffers for the life of the context.
enum { KEPT_BYTES = 1 << 20 };

static void *extend(rg_context *c, rg_buffer *b, size_t bytes) {
	if (!b->data || b->length + bytes > b->capacity) {
		size_t capacity = 2 * b->length + bytes + 1024;
		void *data = realloc(b->data, capacity);
		if (!data) {
			rg_fail(c, "out of memory");
			return NULL;
		}
		b->data = data;
		b->capacity = capacity;
	}
	b->length += bytes;
	return (char *)b->data + b->length - bytes;
}

static void rewind_buffer(rg_buffer *b) {
	if (b->capacity > KEPT_BYTES) {
		free(b->data);
		*b = (rg_buffer){0};
	}
	b->length = 0;
}

// Appends the coordinates of a point, line or ring, and adds their number to *vertices.
static int export_path(rg_context *c, const GEOSGeometry *path, int32_t *vertices) {
	const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(c->handle, path);
	unsigned size;
	if (!sequence || !GEOSCoordSeq_getSize_r(c->handle, sequence, &size)) return 0;
	double *xy = extend(c, &c->xy, 2 * sizeof(double) * size);
	*vertices += size;
	return xy && (!size || GEOSCoordSeq_copyToBuffer_r(c->handle, sequence, xy, 0, 0));
}

static int count_paths(GEOSContextHandle_t h, const GEOSGeometry *part, int dimension) {
	if (GEOSisEmpty_r(h, part)) return 0;
	return dimension == 2 ? 1 + GEOSGetNumInteriorRings_r(h, part) : 1;
}

static const GEOSGeometry *path_of(GEOSContextHandle_t h, const GEOSGeometry *part, int dimension, int i) {
	if (dimension < 2) return part;
	return i ? GEOSGetInteriorRingN_r(h, part, i - 1) : GEOSGetExteriorRing_r(h, part);
}

static int export_leaf(rg_context *c, const GEOSGeometry *g, int type) {
	GEOSContextHandle_t h = c->handle;
	int parts = GEOSGetNumGeometries_r(h, g), dimension = GEOSGeom_getDimensions_r(h, g), paths = 0, polygons = 0;
	for (int i = 0; dimension > 0 && i < parts; i++) {
		int count = count_paths(h, GEOSGetGeometryN_r(h, g, i), dimension);
		paths += count;
		polygons += dimension == 2 && count;
	}
	int32_t *shape = extend(c, &c->shape, sizeof *shape * (4 + (size_t)paths + polygons));
	if (!shape) return 0;
	shape[0] = type, shape[1] = 0, shape[2] = paths, shape[3] = polygons;
	int32_t *path_ends = shape + 4, *polygon_ends = path_ends + paths, path = 0;
	for (int i = 0; i < parts; i++) {
		const GEOSGeometry *part = GEOSGetGeometryN_r(h, g, i);
		int count = count_paths(h, part, dimension);
		for (int j = 0; j < count; j++) {
			if (!export_path(c, path_of(h, part, dimension, j), &shape[1])) return 0;
			if (dimension > 0) path_ends[path++] = shape[1];
		}
		if (dimension == 2 && count) *polygon_ends++ = path;
	}
	return 1;
}

static int export_any(rg_context *c, const GEOSGeometry *g) {
	int type = GEOSGeomTypeId_r(c->handle, g);
	if (type != GEOS_GEOMETRYCOLLECTION) return export_leaf(c, g, type == GEOS_LINEARRING ? GEOS_LINESTRING : type);
	int32_t members = GEOSGetNumGeometries_r(c->handle, g), *shape = extend(c, &c->shape, 2 * sizeof *shape);
	if (!shape) return 0;
	shape[0] = type, shape[1] = members;
	for (int i = 0; i < members; i++) {
		if (!export_any(c, GEOSGetGeometryN_r(c->handle, g, i))) return 0;
	}
	return 1;
}

int rg_export(rg_context *c, const GEOSGeometry *g) {
	rewind_buffer(&c->xy);
	rewind_buffer(&c->shape);
	return export_any(c, g);
}
