#include "binding.h"

#include <stdio.h>
#include <stdlib.h>

// Values of PROJ's enumerations.
enum { GEOCENTRIC_CRS = 10, VERTICAL_CRS = 14, TEMPORAL_CRS = 17, BOUND_CRS = 19 };
enum { EQUIVALENT_EXCEPT_AXIS_ORDER = 2 };
enum { FORWARD = 1 };

rhumbnative_proj_functions rhumbnative_proj;
#define P rhumbnative_proj

#define NAME(result, name, ...) #name " "
const char *rhumbnative_proj_names(void) { return RHUMB_PROJ_FUNCTIONS(NAME); }

static void keep_message(void *data, int level, const char *message) {
  (void)level;
  rhumbnative_proj_context *context = data;
  if (context->message[0] == 0) snprintf(context->message, sizeof context->message, "%s", message);
}

rhumbnative_proj_context *rhumbnative_proj_open(const char *data) {
  rhumbnative_proj_context *context = calloc(1, sizeof *context);
  if (context == NULL || (context->handle = P.proj_context_create()) == NULL) {
    free(context);
    return NULL;
  }
  P.proj_log_func(context->handle, context, keep_message);
  // Both come before PROJ_DATA and PROJ_NETWORK, which may be meant for another copy of PROJ.
  P.proj_context_set_search_paths(context->handle, 1, &data);
  P.proj_context_set_enable_network(context->handle, 0);
  return context;
}

void rhumbnative_proj_close(rhumbnative_proj_context *context) {
  P.proj_context_destroy(context->handle);
  free(context);
}

void *rhumbnative_proj_parse(rhumbnative_proj_context *context, const char *text) {
  context->message[0] = 0;
  return P.proj_create(context->handle, text);
}

void rhumbnative_proj_destroy(void *object) { P.proj_destroy(object); }

const char *rhumbnative_proj_name(const void *object) { return P.proj_get_name(object); }

int rhumbnative_proj_has_plane(const void *object) {
  int type = P.proj_get_type(object);
  return P.proj_is_crs(object) && type != GEOCENTRIC_CRS && type != VERTICAL_CRS && type != TEMPORAL_CRS;
}

const char *rhumbnative_proj_json(rhumbnative_proj_context *context, const void *crs) {
  const char *const options[] = {"MULTILINE=NO", NULL};
  context->message[0] = 0;
  return P.proj_as_projjson(context->handle, crs, options);
}

void *rhumbnative_proj_operation(rhumbnative_proj_context *context, const void *from, const void *to) {
  context->message[0] = 0;
  void *declared = P.proj_create_crs_to_crs_from_pj(context->handle, from, to, NULL, NULL);
  if (declared == NULL) return NULL;
  void *x_first = P.proj_normalize_for_visualization(context->handle, declared);
  P.proj_destroy(declared);
  return x_first;
}

// Returns a CRS with x first, and if asked without the hint on how to reach WGS 84 that a TOWGS84 clause adds.
static void *plain(rhumbnative_proj_context *context, const void *crs, int without_hint) {
  void *source = without_hint && P.proj_get_type(crs) == BOUND_CRS ? P.proj_get_source_crs(context->handle, crs) : NULL;
  void *x_first = P.proj_normalize_for_visualization(context->handle, source != NULL ? source : crs);
  P.proj_destroy(source);
  return x_first;
}

int rhumbnative_proj_same(rhumbnative_proj_context *context, const void *a, const void *b) {
  // Two hints may be all that tells two unnamed datums apart.
  int without_hint = P.proj_get_type(a) != P.proj_get_type(b);
  void *x = plain(context, a, without_hint), *y = plain(context, b, without_hint);
  int same = x != NULL && y != NULL && P.proj_is_equivalent_to_with_ctx(context->handle, x, y, EQUIVALENT_EXCEPT_AXIS_ORDER);
  P.proj_destroy(x);
  P.proj_destroy(y);
  return same;
}

void rhumbnative_proj_identify(rhumbnative_proj_context *context, const void *crs, char *id, size_t size) {
  int *confidences = NULL;
  void *candidates = P.proj_identify(context->handle, crs, NULL, NULL, &confidences);
  if (candidates == NULL) return;
  for (int i = 0, found = 0; !found && i < P.proj_list_get_count(candidates); i++) {
    void *candidate = P.proj_list_get(context->handle, candidates, i);
    const char *authority = P.proj_get_id_auth_name(candidate, 0), *code = P.proj_get_id_code(candidate, 0);
    found = authority != NULL && code != NULL && rhumbnative_proj_same(context, crs, candidate);
    if (found) snprintf(id, size, "%s:%s", authority, code);
    P.proj_destroy(candidate);
  }
  P.proj_int_list_destroy(confidences);
  P.proj_list_destroy(candidates);
}

const char *rhumbnative_proj_transform(rhumbnative_proj_context *context, void *operation, double *xy, size_t vertices) {
  const size_t stride = 2 * sizeof(double);
  P.proj_errno_reset(operation);
  P.proj_trans_generic(operation, FORWARD, xy, stride, vertices, xy + 1, stride, vertices, NULL, 0, 0, NULL, 0, 0);
  int failure = P.proj_errno(operation);
  return failure == 0 ? NULL : P.proj_context_errno_string(context->handle, failure);
}

void rhumbnative_proj_measure(const double *xy, const int64_t *ends, size_t paths, int areas, double *measures) {
  // Room for PROJ's struct geod_geodesic and struct geod_polygon, which take under half of it.
  double ellipsoid[128], path[32];
  P.geod_init(ellipsoid, 6378137, 1 / 298.257223563);
  int64_t vertex = 0;
  for (size_t i = 0; i < paths; i++) {
    P.geod_polygon_init(path, !areas);
    for (; vertex < ends[i]; vertex++) P.geod_polygon_addpoint(ellipsoid, path, xy[2 * vertex + 1], xy[2 * vertex]);
    P.geod_polygon_compute(ellipsoid, path, 0, 1, areas ? &measures[i] : NULL, areas ? NULL : &measures[i]);
  }
}
