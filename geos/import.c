// Builds GEOS geometries from a view's flat arrays. Empty members and holes are left out: they add
// no point, and several GEOS algorithms read their first vertex unchecked.
#include "binding.h"

typedef struct {
	rg_context *c;
	const double *xy;
	const int32_t *path_ends, *polygon_ends;
} view;

// A list of geometries under construction. Few need more than the room on the stack.
typedef struct {
	GEOSGeometry **items, *room[16];
	unsigned count;
} list;

static int list_open(rg_context *c, list *l, size_t capacity) {
	l->count = 0;
	l->items = capacity <= sizeof l->room / sizeof *l->room ? l->room : malloc(capacity * sizeof *l->items);
	if (!l->items) rg_fail(c, "out of memory");
	return l->items != NULL;
}

static GEOSGeometry *list_close(list *l, GEOSGeometry *result) {
	if (l->items != l->room) free(l->items);
	return result;
}

// Adds g. If it is NULL, destroys the list with what it holds and returns 0.
static int list_add(rg_context *c, list *l, GEOSGeometry *g) {
	if (g) {
		l->items[l->count++] = g;
		return 1;
	}
	while (l->count) GEOSGeom_destroy_r(c->handle, l->items[--l->count]);
	list_close(l, NULL);
	return 0;
}

static int start_of(const int32_t *ends, int i) { return i ? ends[i - 1] : 0; }

static int path_length(const view *v, int path) { return v->path_ends[path] - start_of(v->path_ends, path); }

static GEOSGeometry *import_path(const view *v, int path, int is_ring) {
	GEOSContextHandle_t h = v->c->handle;
	const double *xy = v->xy + 2 * (size_t)start_of(v->path_ends, path);
	GEOSCoordSequence *sequence = GEOSCoordSeq_copyFromBuffer_r(h, xy, path_length(v, path), 0, 0);
	if (!sequence) return NULL;
	return is_ring ? GEOSGeom_createLinearRing_r(h, sequence) : GEOSGeom_createLineString_r(h, sequence);
}

static int is_empty_part(const view *v, int type, int i) {
	if (type == GEOS_POINT) return 0;
	if (type == GEOS_LINESTRING) return path_length(v, i) == 0;
	int shell = start_of(v->polygon_ends, i);
	return shell == v->polygon_ends[i] || path_length(v, shell) == 0;
}

static GEOSGeometry *import_polygon(const view *v, int polygon) {
	int shell = start_of(v->polygon_ends, polygon), end = v->polygon_ends[polygon];
	list rings;
	if (!list_open(v->c, &rings, end - shell)) return NULL;
	for (int ring = shell; ring < end; ring++) {
		if (path_length(v, ring) && !list_add(v->c, &rings, import_path(v, ring, 1))) return NULL;
	}
	return list_close(&rings, GEOSGeom_createPolygon_r(v->c->handle, rings.items[0], rings.items + 1, rings.count - 1));
}

static GEOSGeometry *import_part(const view *v, int type, int i) {
	if (type == GEOS_POINT) return GEOSGeom_createPointFromXY_r(v->c->handle, v->xy[2 * i], v->xy[2 * i + 1]);
	return type == GEOS_LINESTRING ? import_path(v, i, 0) : import_polygon(v, i);
}

static GEOSGeometry *import_single(const view *v, int type, int parts) {
	if (parts && !is_empty_part(v, type, 0)) return import_part(v, type, 0);
	if (type == GEOS_POINT) return GEOSGeom_createEmptyPoint_r(v->c->handle);
	if (type == GEOS_LINESTRING) return GEOSGeom_createEmptyLineString_r(v->c->handle);
	return GEOSGeom_createEmptyPolygon_r(v->c->handle);
}

static GEOSGeometry *import_multi(const view *v, int type, int part_type, int count) {
	list parts;
	if (!list_open(v->c, &parts, count)) return NULL;
	for (int i = 0; i < count; i++) {
		if (!is_empty_part(v, part_type, i) && !list_add(v->c, &parts, import_part(v, part_type, i))) return NULL;
	}
	return list_close(&parts, GEOSGeom_createCollection_r(v->c->handle, type, parts.items, parts.count));
}

GEOSGeometry *rg_import(rg_context *c, int type, const double *xy, int vertices, const int32_t *path_ends, int paths,
	const int32_t *polygon_ends, int polygons) {
	view v = {c, xy, path_ends, polygon_ends};
	switch (type) {
	case GEOS_POINT: return import_single(&v, type, vertices);
	case GEOS_LINESTRING: return import_single(&v, type, paths);
	case GEOS_POLYGON: return import_single(&v, type, polygons);
	case GEOS_MULTIPOINT: return import_multi(&v, type, GEOS_POINT, vertices);
	case GEOS_MULTILINESTRING: return import_multi(&v, type, GEOS_LINESTRING, paths);
	default: return import_multi(&v, type, GEOS_POLYGON, polygons);
	}
}

GEOSGeometry *rg_collect(rg_context *c, uintptr_t *members, int count) {
	return GEOSGeom_createCollection_r(c->handle, GEOS_GEOMETRYCOLLECTION, (GEOSGeometry **)members, count);
}
