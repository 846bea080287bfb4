/* rhumb.h: Presto's geospatial functions and joins, for a native query worker. See docs/c.md.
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
#define RHUMB_VERSION_MINOR 1
#define RHUMB_VERSION (RHUMB_VERSION_MAJOR * 1000 + RHUMB_VERSION_MINOR)

#ifdef __cplusplus
extern "C" {
#endif

/* The structures of the Arrow C data interface. Take their definitions from your Arrow library, or
 * from rhumb_arrow.h. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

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
#define RHUMB_CATALOGUE_ENGINE 2  /* what an engine needs to register the functions; since 1.1 */

/* Describes the geospatial functions in JSON. Shared.
 *
 * RHUMB_CATALOGUE_ENGINE is an object. Its "functions" are those of RHUMB_CATALOGUE_JSON whose types are
 * fixed, each with "called_on_null", which is false if a NULL argument makes the result NULL, and with
 * "join", which is "predicate", "distance" or "nearest" if a join on it can use an index, and else empty.
 * Its "types" gives, for each logical type in their signatures, the SQL type that stores it in a batch. */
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

/* Gives how many handles are open, for a host that looks for leaks. Shared. Since 1.1. */
rhumb_error *rhumb_count_handles(int64_t *count);

/* Sets the bytes that the handle may hold, with 0 for no limit. A call that leaves it with more fails
 * with EXCEEDED_LOCAL_MEMORY_LIMIT, and so does every later one. Shared, also with any other call on
 * the handle. */
rhumb_error *rhumb_set_budget(rhumb_handle handle, int64_t bytes);

/* ---- Batches ---- */

/* Rows of input. Neither structure is moved or released: the caller still owns both after the call.
 *
 * A column may be flat, a dictionary or run-end encoded, with text and bytes in any layout, views
 * included, and may change its form from one batch to the next. It has the Arrow type that stores its
 * SQL type, such as int64 for a BingTile. Geometry is GeoArrow if its field names such an extension,
 * and otherwise Presto's serialized bytes. */
typedef struct rhumb_batch {
  const struct ArrowSchema *schema; /* a struct, with a child for each column, in the order of binding */
  const struct ArrowArray *array;
  const uint64_t *selected; /* row i counts if bit i % 64 of word i / 64 is set; NULL selects all rows */
} rhumb_batch;

/* How results hold geometry. */
#define RHUMB_PRESTO_BYTES 0
#define RHUMB_GEOARROW_WKB 1

/* A column that SQL text can name. The type is as Presto writes it, such as "array(Geometry)". */
typedef struct rhumb_column {
  const char *name;
  const char *type;
} rhumb_column;

/* Values that SQL text can name like columns, and that are not in the batches. They count as literals,
 * so a geometry among them is decoded and prepared once. Since 1.1. */
typedef struct rhumb_constants {
  const rhumb_column *columns;
  int32_t count;
  rhumb_batch values; /* one row, which is copied */
} rhumb_constants;

/* ---- Expressions ---- */

/* Binds a call of a scalar or aggregate function, whose arguments are the columns of a batch and have
 * the given types. Overloads are resolved and numbers widened as in Presto. An expression never
 * changes, and what was opened from it may outlive it. Shared. */
rhumb_error *rhumb_bind_function(const char *name, const char *const *types, int32_t count, rhumb_handle *expression);

/* Binds a scalar SQL expression over the columns. Nothing is serialized between its nested calls, and
 * its constant parts are computed and prepared once for each evaluator. Shared. */
rhumb_error *rhumb_bind_expression(const char *sql, const rhumb_column *columns, int32_t count, rhumb_handle *expression);

/* Is rhumb_bind_expression with constants, which may be NULL. Shared. Since 1.1. */
rhumb_error *rhumb_bind_expression_with(const char *sql, const rhumb_column *columns, int32_t count,
                                        const rhumb_constants *constants, rhumb_handle *expression);

/* Gives the SQL type of an expression's result. Shared. */
rhumb_error *rhumb_result_type(rhumb_handle expression, char **type);

/* Opens an evaluator of a scalar expression. It keeps buffers between batches, so give each thread or
 * driver its own, and keep it. Shared. */
rhumb_error *rhumb_open_evaluator(rhumb_handle expression, int32_t encoding, rhumb_handle *evaluator);

/* Values of rhumb_evaluate's mode. */
#define RHUMB_FAIL 0 /* the first row that fails is the call's error */
#define RHUMB_TRY 1  /* a row is NULL if try() would catch its error */

/* Gives a flat array as long as the batch. Rows that are not selected are not read, and are NULL.
 * schema may be NULL, since it is the same each time. A row's error leaves the evaluator usable. */
rhumb_error *rhumb_evaluate(rhumb_handle evaluator, const rhumb_batch *batch, int32_t mode,
                            struct ArrowSchema *schema, struct ArrowArray *result);

/* Gives the error of the nth row, from 0, that failed in the last rhumb_evaluate, or NULL if fewer
 * failed. The caller frees it. It is for a host that keeps an error for each row. */
rhumb_error *rhumb_row_error(rhumb_handle evaluator, int64_t n, rhumb_error **error);

/* ---- Aggregates ---- */

/* Opens an aggregation of an aggregate function from rhumb_bind_function. It holds a state for each
 * group, and the host numbers the groups from 0. Shared.
 *
 * In one stage: add, then final. In several: add and partial, then in another aggregation, which may
 * be in another process of the same version of rhumb, merge and final. If a call fails once its
 * arguments are accepted, the states are incomplete, and every later call fails alike. */
rhumb_error *rhumb_open_aggregation(rhumb_handle expression, int32_t encoding, rhumb_handle *aggregation);

/* Feeds each selected row i of the function's arguments to group groups[i], which is below
 * group_count. If groups is NULL, all go to group 0. Groups that are new start empty. */
rhumb_error *rhumb_aggregate_add(rhumb_handle aggregation, const rhumb_batch *batch, const int32_t *groups,
                                 int32_t group_count);

/* Is rhumb_aggregate_add for a batch whose one column holds states from rhumb_aggregate_partial. */
rhumb_error *rhumb_aggregate_merge(rhumb_handle aggregation, const rhumb_batch *batch, const int32_t *groups,
                                   int32_t group_count);

/* Give the states, or the results, of count groups from first on. A group that has seen no row is
 * empty. Geometry in a state is always Presto's bytes. schema may be NULL. */
rhumb_error *rhumb_aggregate_partial(rhumb_handle aggregation, int32_t first, int32_t count,
                                     struct ArrowSchema *schema, struct ArrowArray *states);
rhumb_error *rhumb_aggregate_final(rhumb_handle aggregation, int32_t first, int32_t count,
                                   struct ArrowSchema *schema, struct ArrowArray *results);

/* ---- Joins ---- */

/* Binds a join's condition, a boolean SQL expression over the columns of both sides, and picks an index
 * for it. A join never changes, and what was opened from it may outlive it. Shared. */
rhumb_error *rhumb_bind_join(const char *condition, const rhumb_column *probe, int32_t probe_count,
                             const rhumb_column *build, int32_t build_count, rhumb_handle *join);

/* Is rhumb_bind_join with constants, which may be NULL. Shared. Since 1.1. */
rhumb_error *rhumb_bind_join_with(const char *condition, const rhumb_column *probe, int32_t probe_count,
                                  const rhumb_column *build, int32_t build_count, const rhumb_constants *constants,
                                  rhumb_handle *join);

/* Opens an empty index of the build side. kdb_tree is NULL, unless this is one partition of a shuffle
 * by that tree: the index then gives only the pairs that the partition owns, so that no pair comes
 * from two. Shared. */
rhumb_error *rhumb_open_index(rhumb_handle join, const char *kdb_tree, int32_t partition, rhumb_handle *index);

/* Copies what the join needs of the selected rows. Build rows are numbered from 0 through all batches,
 * selected or not. If it fails once the batch is accepted, every later call fails alike. */
rhumb_error *rhumb_index_add(rhumb_handle index, const rhumb_batch *batch);

/* Ends the build side, and indexes it. Threads can then share the index. */
rhumb_error *rhumb_index_seal(rhumb_handle index);

/* Opens one thread's prober of a sealed index. The index's memory stays, and counts towards handle 0,
 * until the index and all its probers are closed. Shared. */
rhumb_error *rhumb_open_prober(rhumb_handle index, rhumb_handle *prober);

/* Starts on a batch of the probe side, and drops the pairs left of the one before. The batch's BUFFERS
 * ARE BORROWED LONGER: until the last rhumb_next_pairs for it has returned. */
rhumb_error *rhumb_probe(rhumb_handle prober, const rhumb_batch *batch);

/* Writes up to capacity more pairs for which the condition is true, and their number to count, which
 * is 0 only at the end. Probe rows ascend. An error names the probe row, if one is to blame, and ends
 * the batch. */
rhumb_error *rhumb_next_pairs(rhumb_handle prober, int32_t capacity, int32_t *probe_rows, int32_t *build_rows,
                              int32_t *count);

/* ---- Partitioning ---- */

/* The sides of a join. */
#define RHUMB_BUILD_SIDE 0
#define RHUMB_PROBE_SIDE 1

/* Opens a partitioner for a join on a spatial predicate or a distance limit. Shared. */
rhumb_error *rhumb_open_partitioner(rhumb_handle join, rhumb_handle *partitioner);

/* Adds the selected rows to a sample of bounded size. */
rhumb_error *rhumb_sample(rhumb_handle partitioner, int32_t side, const rhumb_batch *batch);

/* Gives, in Presto's JSON, a KDB tree that shares the sample about evenly among about that many
 * partitions, and how many it has. */
rhumb_error *rhumb_make_tree(rhumb_handle partitioner, int32_t partitions, char **kdb_tree, int32_t *count);

/* Gives, as a list of int32 for each row of the batch, the partitions that the row must be sent to. The
 * list is empty if the row is not selected or cannot match. The tree is from rhumb_make_tree or
 * spatial_partitioning. schema may be NULL. */
rhumb_error *rhumb_partition(rhumb_handle partitioner, const char *kdb_tree, int32_t side, const rhumb_batch *batch,
                             struct ArrowSchema *schema, struct ArrowArray *partitions);

/* ---- SQL ---- */

/* Opens a query for one SELECT or EXPLAIN statement; docs/sql.md gives the language. Nothing is read
 * or checked until rhumb_query_run. */
rhumb_error *rhumb_open_query(const char *sql, rhumb_handle *query);

/* Gives the statement a table, which it may name in any letter case. Geometry is in fields with a
 * GeoArrow extension. The query takes the stream over and marks the caller's as released; after an
 * error, release it if it is not so marked. */
rhumb_error *rhumb_query_add_table(rhumb_handle query, const char *name, struct ArrowArrayStream *table);

/* Lets the statement read https://, http:// and s3:// URLs, which it otherwise cannot. Whoever writes it
 * can then reach any server that the process can, with the process's AWS credentials. Since 1.1. */
rhumb_error *rhumb_query_allow_urls(rhumb_handle query);

/* Plans the statement, once, and gives its result as a stream whose geometry is geoarrow.wkb. The call
 * reads each table that the statement names to its end, on the calling thread, and the result keeps
 * those batches until it is released. The statement runs as the result is read.
 *
 * Mistakes in the statement are returned here. Those in the data fail the stream's get_next, after
 * which get_last_error gives the code, a colon, a space and the message. Cancelling or closing the
 * query, also during get_next, fails the stream with USER_CANCELED; batches already read stay valid.
 *
 * The query's budget, or else options.memory_bytes, bounds what joins hold before they spill to the
 * temporary directory, and what sorts and aggregations hold. rhumb_memory does not count these. */
rhumb_error *rhumb_query_run(rhumb_handle query, struct ArrowArrayStream *result);

/* Gives the notices so far, such as that a file lacks a column, each ended by a newline. Shared. */
rhumb_error *rhumb_query_warnings(rhumb_handle query, char **lines);

#ifdef __cplusplus
}
#endif

#endif
