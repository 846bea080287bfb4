// The part of GDAL's C interface that rhumb calls. Its handles are all void pointers.
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef void *handle;
typedef const char *text;
typedef void (*error_handler)(int level, int number, text message);

// Each is a result, a name, its parameters and their names.
#define GDAL_FUNCTIONS(F)                                                                                             \
  F(void, RegisterOGRShape, (void), ())                                                                               \
  F(void, RegisterOGRGeoPackage, (void), ())                                                                          \
  F(void, RegisterOGRFlatGeobuf, (void), ())                                                                          \
  F(void, CPLSetConfigOption, (text key, text value), (key, value))                                                   \
  F(error_handler, CPLSetErrorHandler, (error_handler handler), (handler))                                            \
  F(void, VSIFree, (void *memory), (memory))                                                                          \
  F(void, OSRSetPROJSearchPaths, (char **paths), (paths))                                                             \
  F(void, OSRSetPROJEnableNetwork, (int enabled), (enabled))                                                          \
  F(handle, OSRNewSpatialReference, (text wkt), (wkt))                                                                \
  F(void, OSRRelease, (handle crs), (crs))                                                                            \
  F(int, OSRSetFromUserInputEx, (handle crs, text definition, char **options), (crs, definition, options))            \
  F(void, OSRSetAxisMappingStrategy, (handle crs, int strategy), (crs, strategy))                                     \
  F(int, OSRExportToPROJJSON, (handle crs, char **json, char **options), (crs, json, options))                        \
  F(text, OSRGetName, (handle crs), (crs))                                                                            \
  F(handle, GDALOpenEx, (text path, unsigned flags, char **drivers, char **options, char **siblings),                 \
    (path, flags, drivers, options, siblings))                                                                        \
  F(handle, GDALGetDriverByName, (text name), (name))                                                                 \
  F(handle, GDALCreate, (handle driver, text path, int x, int y, int bands, int type, char **options),                \
    (driver, path, x, y, bands, type, options))                                                                       \
  F(int, GDALClose, (handle dataset), (dataset))                                                                      \
  F(text, GDALGetMetadataItem, (handle object, text key, text domain), (object, key, domain))                         \
  F(int, GDALDatasetGetLayerCount, (handle dataset), (dataset))                                                       \
  F(handle, GDALDatasetGetLayer, (handle dataset, int number), (dataset, number))                                     \
  F(handle, GDALDatasetCreateLayer, (handle dataset, text name, handle crs, unsigned kind, char **options),           \
    (dataset, name, crs, kind, options))                                                                              \
  F(int, GDALDatasetStartTransaction, (handle dataset, int force), (dataset, force))                                  \
  F(int, GDALDatasetCommitTransaction, (handle dataset), (dataset))                                                   \
  F(handle, GDALDatasetExecuteSQL, (handle dataset, text sql, handle filter, text dialect),                           \
    (dataset, sql, filter, dialect))                                                                                  \
  F(void, GDALDatasetReleaseResultSet, (handle dataset, handle layer), (dataset, layer))                              \
  F(text, OGR_L_GetName, (handle layer), (layer))                                                                     \
  F(text, OGR_L_GetFIDColumn, (handle layer), (layer))                                                                \
  F(text, OGR_L_GetGeometryColumn, (handle layer), (layer))                                                           \
  F(handle, OGR_L_GetSpatialRef, (handle layer), (layer))                                                             \
  F(int64_t, OGR_L_GetFeatureCount, (handle layer, int force), (layer, force))                                        \
  F(int, OGR_L_GetExtent, (handle layer, double *extent, int force), (layer, extent, force))                          \
  F(int, OGR_L_TestCapability, (handle layer, text name), (layer, name))                                              \
  F(handle, OGR_L_GetNextFeature, (handle layer), (layer))                                                            \
  F(text, OGR_F_GetFieldAsString, (handle feature, int field), (feature, field))                                      \
  F(void, OGR_F_Destroy, (handle feature), (feature))                                                                 \
  F(int, OGR_L_SetIgnoredFields, (handle layer, char **names), (layer, names))                                        \
  F(int, OGR_L_SetAttributeFilter, (handle layer, text condition), (layer, condition))                                \
  F(void, OGR_L_SetSpatialFilterRect, (handle layer, double xmin, double ymin, double xmax, double ymax),             \
    (layer, xmin, ymin, xmax, ymax))                                                                                  \
  F(bool, OGR_L_GetArrowStream, (handle layer, void *stream, char **options), (layer, stream, options))               \
  F(bool, OGR_L_CreateFieldFromArrowSchema, (handle layer, void *schema, char **options), (layer, schema, options))   \
  F(bool, OGR_L_WriteArrowBatch, (handle layer, void *schema, void *array, char **options),                           \
    (layer, schema, array, options))

// Go calls NAME as gdal_NAME, which goes through a pointer.
#define DECLARE(result, name, parameters, arguments) \
  extern result(*rhumbnative_gdal_##name) parameters;      \
  static inline result gdal_##name parameters { return rhumbnative_gdal_##name arguments; }
GDAL_FUNCTIONS(DECLARE)

// rhumbnative_gdal_symbol gives the name of a function and the place of its pointer, and NULL after the last.
text rhumbnative_gdal_symbol(int number, void **pointer);

// A report has the first failure, and the first warnings, each on a line.
typedef struct {
  char failure[512], warnings[2048];
} report;

// rhumbnative_gdal_report_to names the report for this thread's messages. With NULL they are dropped.
void rhumbnative_gdal_report_to(report *next);
void rhumbnative_gdal_take_reports(void);

// Arrow's C stream interface.
typedef struct stream {
  int (*get_schema)(struct stream *, void *schema);
  int (*get_next)(struct stream *, void *array);
  text (*get_last_error)(struct stream *);
  void (*release)(struct stream *);
  void *private_data;
} stream;

static inline int stream_schema(stream *s, void *schema) { return s->get_schema(s, schema); }
static inline int stream_next(stream *s, void *array) { return s->get_next(s, array); }
static inline text stream_error(stream *s) { return s->get_last_error(s); }
static inline void stream_release(stream *s) {
  if (s->release != NULL) s->release(s);
}

// An ArrowArray is released, as at the end of a stream, when the ninth of its words is zero.
static inline bool array_is_released(void *array) { return ((void **)array)[8] == NULL; }

// An ArrowSchema's children are the sixth of its words.
static inline void *only_child(void *schema) { return ((void ***)schema)[5][0]; }
