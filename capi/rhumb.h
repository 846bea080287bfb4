/* rhumb.h: Presto's geospatial functions and joins, for a native query worker. See docs/worker.md.
 *
 * These rules hold for every call, unless its comment says otherwise.
 *
 * Errors     A call returns NULL on success. Otherwise it returns an error, which the caller passes to
 *            rhumb_free, and has written no result.
 * Arguments  Whatever an argument points to is borrowed until the call returns, and is not changed.
 *            Text is UTF-8 and ends with a zero byte.
 * Results    The caller owns them. It closes a handle with rhumb_close, frees text with rhumb_free and
 *            releases an Arrow structure through its own callback, on any thread. Text and Arrow
 *            results outlive the handle that gave them.
 * Threads    Any thread may make any call. A handle takes one call at a time, and a second one at the
 *            same time is an error. Calls marked "Shared" may overlap.
 */
#ifndef RHUMB_H
#define RHUMB_H

#include <stdint.h>

/* The version of this interface. A later minor version only adds to it. */
#define RHUMB_VERSION_MAJOR 1
#define RHUMB_VERSION_MINOR 0
#define RHUMB_VERSION (RHUMB_VERSION_MAJOR * 1000 + RHUMB_VERSION_MINOR)

#ifdef __cplusplus
extern "C" {
#endif

/* The structures of the Arrow C data interface. Include their definitions from your Arrow library. */
struct ArrowSchema;
struct ArrowArray;

/* ---- Errors ---- */

typedef struct rhumb_error {
  const char *code;    /* the name of Presto's standard error code, such as "SYNTAX_ERROR" */
  const char *message;
  int64_t row;         /* the row of the batch that failed, from 0, or -1 if no row is to blame */
} rhumb_error;

/* Frees an error with its strings, or text that a call returned. NULL is allowed. */
void rhumb_free(void *error_or_text);

/* ---- Start-up ---- */

/* Returns the RHUMB_VERSION that the library was built with. It needs no rhumb_start. */
int32_t rhumb_version(void);

/* Values of rhumb_options.functions. */
#define RHUMB_ALL_FUNCTIONS 0    /* everything that the library was built with */
#define RHUMB_PRESTO_FUNCTIONS 1 /* only what Presto's Java or native workers have */

/* A field left at 0 takes its default. */
typedef struct rhumb_options {
  int32_t version;      /* must be RHUMB_VERSION, which also tells the library what fields follow */
  int32_t threads;      /* how many threads may compute at once, the callers' included; default: all cores */
  int64_t memory_bytes; /* what all handles together may hold, and the garbage collector's target; default: no limit */
  int32_t functions;
} rhumb_options;

/* Starts the library, and must come before the calls below. It fails if the library is older than
 * this header, or if the process has loaded a GEOS that the library cannot use. It may be called
 * again to change the options, though open handles keep their functions. Shared. */
rhumb_error *rhumb_start(const rhumb_options *options);

/* ---- The catalogue ---- */

/* Values of rhumb_catalogue's format. */
#define RHUMB_CATALOGUE_JSON 0    /* an array of signatures, as `rhumb functions --format json` gives */
#define RHUMB_CATALOGUE_SIDECAR 1 /* the document that a native worker's sidecar serves at /v1/functions */

/* Describes the geospatial functions in JSON. Shared. */
rhumb_error *rhumb_catalogue(int32_t format, char **json);

/* ---- Handles ---- */

/* A handle names an object in the library. 0 is never one, and no number is used twice, so a closed
 * handle, or one of the wrong kind, gives an error. */
typedef uint64_t rhumb_handle;

/* Frees the object. A call that is running on it is cancelled and waited for. Closing 0 does nothing. */
rhumb_error *rhumb_close(rhumb_handle handle);

/* Makes the call that is running on the handle, and every later one, fail with USER_CANCELED. It
 * returns at once. The handle must still be closed. Shared, also with any other call on the handle. */
rhumb_error *rhumb_cancel(rhumb_handle handle);

/* Gives roughly the bytes that the handle held when its last call ended, or for handle 0 those of all
 * handles. Shared, also with any other call on the handle. */
rhumb_error *rhumb_memory(rhumb_handle handle, int64_t *bytes);

/* Sets the bytes that the handle may hold, with 0 for no limit. A call that leaves it with more fails
 * with EXCEEDED_LOCAL_MEMORY_LIMIT, and so does every later one. Shared, also with any other call on
 * the handle. */
rhumb_error *rhumb_set_budget(rhumb_handle handle, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif
