// The part of PROJ's C interface that rhumb calls, declared here so that building needs no header of PROJ's.
#include <stddef.h>
#include <stdint.h>

// Each entry is a function's result, name and parameters. Contexts, objects and lists are all void *.
#define RHUMB_PROJ_FUNCTIONS(F) \
  F(void *, proj_context_create, void) \
  F(void *, proj_context_destroy, void *) \
  F(int, proj_context_set_enable_network, void *, int) \
  F(void, proj_context_set_search_paths, void *, int, const char *const *) \
  F(const char *, proj_context_errno_string, void *, int) \
  F(void, proj_log_func, void *, void *, void (*)(void *, int, const char *)) \
  F(void *, proj_create, void *, const char *) \
  F(void *, proj_destroy, void *) \
  F(int, proj_is_crs, const void *) \
  F(int, proj_get_type, const void *) \
  F(const char *, proj_get_name, const void *) \
  F(const char *, proj_get_id_auth_name, const void *, int) \
  F(const char *, proj_get_id_code, const void *, int) \
  F(void *, proj_get_source_crs, void *, const void *) \
  F(const char *, proj_as_projjson, void *, const void *, const char *const *) \
  F(int, proj_is_equivalent_to_with_ctx, void *, const void *, const void *, int) \
  F(void *, proj_identify, void *, const void *, const char *, const char *const *, int **) \
  F(int, proj_list_get_count, const void *) \
  F(void *, proj_list_get, void *, const void *, int) \
  F(void, proj_list_destroy, void *) \
  F(void, proj_int_list_destroy, int *) \
  F(void *, proj_normalize_for_visualization, void *, const void *) \
  F(void *, proj_create_crs_to_crs_from_pj, void *, const void *, const void *, void *, const char *const *) \
  F(size_t, proj_trans_generic, void *, int, double *, size_t, size_t, double *, size_t, size_t, double *, size_t, size_t, \
    double *, size_t, size_t) \
  F(int, proj_errno, const void *) \
  F(int, proj_errno_reset, const void *) \
  F(void, geod_init, void *, double, double) \
  F(void, geod_polygon_init, void *, int) \
  F(void, geod_polygon_addpoint, const void *, void *, double, double) \
  F(unsigned, geod_polygon_compute, const void *, const void *, int, int, double *, double *)

#define RHUMB_PROJ_POINTER(result, name, ...) result (*name)(__VA_ARGS__);
typedef struct {
  RHUMB_PROJ_FUNCTIONS(RHUMB_PROJ_POINTER)
} rhumbnative_proj_functions;
extern rhumbnative_proj_functions rhumbnative_proj;

// The functions' names in the order of rhumbnative_proj's fields, with a space after each.
const char *rhumbnative_proj_names(void);

typedef struct {
  void *handle;
  // The first complaint since it was last cleared, which is the one nearest the cause.
  char message[256];
} rhumbnative_proj_context;

rhumbnative_proj_context *rhumbnative_proj_open(const char *data);
void rhumbnative_proj_close(rhumbnative_proj_context *context);

// These return NULL on failure, and leave a message.
void *rhumbnative_proj_parse(rhumbnative_proj_context *context, const char *text);
void *rhumbnative_proj_operation(rhumbnative_proj_context *context, const void *from, const void *to);
const char *rhumbnative_proj_json(rhumbnative_proj_context *context, const void *crs);

void rhumbnative_proj_destroy(void *object);
int rhumbnative_proj_has_plane(const void *object);
const char *rhumbnative_proj_name(const void *object);
int rhumbnative_proj_same(rhumbnative_proj_context *context, const void *a, const void *b);
// Writes "AUTHORITY:CODE" of a CRS in PROJ's database that is the same as crs, or leaves id alone.
void rhumbnative_proj_identify(rhumbnative_proj_context *context, const void *crs, char *id, size_t size);

// Returns why a vertex failed, or NULL.
const char *rhumbnative_proj_transform(rhumbnative_proj_context *context, void *operation, double *xy, size_t vertices);
void rhumbnative_proj_measure(const double *xy, const int64_t *ends, size_t paths, int areas, double *measures);
