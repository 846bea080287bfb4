#include "calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// What rhumb uses of h3api.h, version 4, so that it builds without H3. A cell is H3Index.
typedef int64_t cell;
typedef uint32_t error;

typedef struct {
  int count;
  rhumbnative_h3_vertex vertices[10];
} cell_boundary;

typedef struct {
  int count;
  const rhumbnative_h3_vertex* vertices;
} geo_loop;

typedef struct {
  geo_loop shell;
  int hole_count;
  geo_loop* holes;
} geo_polygon;

enum { CONTAINMENT_CENTER = 0 };

#define FUNCTIONS(F)                                                              \
  F(error, latLngToCell, const rhumbnative_h3_vertex*, int, cell*)                      \
  F(error, cellToLatLng, cell, rhumbnative_h3_vertex*)                                  \
  F(error, cellToBoundary, cell, cell_boundary*)                                  \
  F(int, isValidCell, cell)                                                       \
  F(int, isPentagon, cell)                                                        \
  F(int, getResolution, cell)                                                     \
  F(error, cellAreaKm2, cell, double*)                                            \
  F(error, cellAreaM2, cell, double*)                                             \
  F(error, cellAreaRads2, cell, double*)                                          \
  F(error, cellToParent, cell, int, cell*)                                        \
  F(error, cellToCenterChild, cell, int, cell*)                                   \
  F(error, cellToChildrenSize, cell, int, int64_t*)                               \
  F(error, cellToChildren, cell, int, cell*)                                      \
  F(error, compactCells, const cell*, cell*, int64_t)                             \
  F(error, maxGridDiskSize, int, int64_t*)                                        \
  F(error, gridDisk, cell, int, cell*)                                            \
  F(error, gridDiskUnsafe, cell, int, cell*)                                      \
  F(error, gridDistance, cell, cell, int64_t*)                                    \
  F(error, gridPathCellsSize, cell, cell, int64_t*)                               \
  F(error, gridPathCells, cell, cell, cell*)                                      \
  F(error, polygonToCellsExperimental, const geo_polygon*, int, uint32_t, int64_t, cell*)

#define DECLARE(result, name, ...) static result (*name)(__VA_ARGS__);
FUNCTIONS(DECLARE)

#define SYMBOL(result, name, ...) {#name, &name},
const rhumbnative_h3_symbol* rhumbnative_h3_symbols(int* count) {
  static const rhumbnative_h3_symbol symbols[] = {FUNCTIONS(SYMBOL)};
  *count = sizeof symbols / sizeof *symbols;
  return symbols;
}

#define TRY(expression)            \
  do {                             \
    const error e_ = (expression); \
    if (e_ != 0) return e_;        \
  } while (0)

typedef struct {
  const cell* cells;
  const rhumbnative_h3_vertex* vertices;
  const rhumbnative_h3_run *rings, *pieces;
  int32_t most;
  const int32_t* stop;
  // The running call's output, and how much of it is written.
  int64_t* output;
  int64_t size;
} batch;

static int stopped(const batch* b) { return __atomic_load_n(b->stop, __ATOMIC_RELAXED); }

// Most of H3 trusts its arguments, and some of it reads out of bounds for a number that is no cell.
static error check(rhumbnative_h3_call* call, cell c) {
  call->number = c;
  return isValidCell(c) ? 0 : RHUMB_H3_INVALID_CELL;
}

static error check_room(const batch* b, int64_t more) { return more > b->most - b->size ? RHUMB_H3_TOO_MANY : 0; }

static int compare_cells(const void* a, const void* b) {
  const cell x = *(const cell*)a, y = *(const cell*)b;
  return (x > y) - (x < y);
}

// Sorts cells, drops repeats and the zeros that H3 leaves for none, and returns how many are left.
static int64_t sort_distinct(cell* cells, int64_t count) {
  qsort(cells, count, sizeof(cell), compare_cells);
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    if (cells[i] != 0 && (kept == 0 || cells[i] != cells[kept - 1])) cells[kept++] = cells[i];
  }
  return kept;
}

static void put_vertex(batch* b, rhumbnative_h3_vertex vertex) {
  const double xy[] = {vertex.longitude * (180 / M_PI), vertex.latitude * (180 / M_PI)};
  memcpy(b->output + b->size, xy, sizeof xy);
  b->size += 2;
}

static error centre(batch* b, cell c) {
  rhumbnative_h3_vertex vertex;
  TRY(cellToLatLng(c, &vertex));
  put_vertex(b, vertex);
  return 0;
}

static error boundary(batch* b, cell c) {
  cell_boundary ring;
  TRY(cellToBoundary(c, &ring));
  for (int i = 0; i <= ring.count; i++) put_vertex(b, ring.vertices[i % ring.count]);
  return 0;
}

static error area(rhumbnative_h3_call* call) {
  switch (call->operand) {
    case RHUMB_H3_SQUARE_KILOMETRES:
      return cellAreaKm2(call->cell, &call->measure);
    case RHUMB_H3_SQUARE_METRES:
      return cellAreaM2(call->cell, &call->measure);
    default:
      return cellAreaRads2(call->cell, &call->measure);
  }
}

static error children(batch* b, rhumbnative_h3_call* call) {
  for (int32_t i = call->start; i < call->end; i++) {
    int64_t count;
    TRY(check(call, b->cells[i]));
    TRY(cellToChildrenSize(b->cells[i], call->operand, &count));
    TRY(check_room(b, count));
    TRY(cellToChildren(b->cells[i], call->operand, b->output + b->size));
    b->size += count;
  }
  return 0;
}

static error compact(batch* b, rhumbnative_h3_call* call) {
  const cell* cells = b->cells + call->start;
  const int64_t count = call->end - call->start;
  for (int64_t i = 0; i < count; i++) {
    TRY(check(call, cells[i]));
    if (getResolution(cells[i]) != getResolution(cells[0])) return RHUMB_H3_RESOLUTION_MISMATCH;
  }
  if (count == 0) return 0;
  // H3 notices only some repeats, and takes others for siblings. The second half is for its result.
  cell* distinct = calloc(2 * count, sizeof(cell));
  if (distinct == NULL) return RHUMB_H3_NO_MEMORY;
  cell* compacted = distinct + count;
  memcpy(distinct, cells, count * sizeof(cell));
  int64_t size = sort_distinct(distinct, count);
  error e = compactCells(distinct, compacted, size);
  size = sort_distinct(compacted, size);
  if (e == 0) e = check_room(b, size);
  if (e == 0) {
    memcpy(b->output, compacted, size * sizeof(cell));
    b->size = size;
  }
  free(distinct);
  return e;
}

static int is_among(cell c, const cell* start, const cell* end) {
  return bsearch(&c, start, end - start, sizeof(cell), compare_cells) != NULL;
}

// Around a pentagon gridDisk takes time in the cube of the steps, so it is asked for one step at a time.
static error disk_by_rings(batch* b, cell origin, int steps) {
  enum { NEIGHBOURHOOD = 7 };
  cell *inner = b->output, *ring = b->output, *outer = b->output + 1;
  *ring = origin;
  for (int step = 0; step < steps; step++) {
    int64_t count = 0;
    for (const cell* c = ring; c < outer; c++) {
      cell near[NEIGHBOURHOOD] = {0};
      TRY(gridDisk(*c, 1, near));
      for (int i = 0; i < NEIGHBOURHOOD; i++) {
        if (!is_among(near[i], inner, ring) && !is_among(near[i], ring, outer)) outer[count++] = near[i];
      }
    }
    inner = ring;
    ring = outer;
    outer += sort_distinct(ring, count);
  }
  b->size = outer - b->output;
  return 0;
}

static error disk(batch* b, cell origin, int steps) {
  int64_t count;
  TRY(maxGridDiskSize(steps, &count));
  TRY(check_room(b, count));
  if (gridDiskUnsafe(origin, steps, b->output) != 0) return disk_by_rings(b, origin, steps);
  b->size = count;
  return 0;
}

static error path(batch* b, cell from, cell to) {
  int64_t count;
  TRY(gridPathCellsSize(from, to, &count));
  TRY(check_room(b, count));
  b->size = count;
  return gridPathCells(from, to, b->output);
}

static error fill_piece(batch* b, rhumbnative_h3_run piece, int resolution) {
  const int count = piece.end - piece.start;
  geo_loop* loops = malloc(count * sizeof(geo_loop));
  if (loops == NULL) return RHUMB_H3_NO_MEMORY;
  for (int i = 0; i < count; i++) {
    const rhumbnative_h3_run ring = b->rings[piece.start + i];
    loops[i] = (geo_loop){ring.end - ring.start, b->vertices + ring.start};
  }
  // H3 does not say how many cells it wrote.
  cell* found = memset(b->output + b->size, 0, RHUMB_H3_SLACK * sizeof(cell));
  const geo_polygon polygon = {loops[0], count - 1, loops + 1};
  const error e = polygonToCellsExperimental(&polygon, resolution, CONTAINMENT_CENTER, RHUMB_H3_SLACK - 1, found);
  free(loops);
  for (; *found != 0; found++) b->size++;
  return e;
}

static error fill(batch* b, const rhumbnative_h3_call* call) {
  for (int32_t i = call->start; i < call->end && !stopped(b); i++) {
    TRY(fill_piece(b, b->pieces[i], call->operand));
    TRY(check_room(b, 0));
  }
  b->size = sort_distinct(b->output, b->size);
  return 0;
}

// The operations on one cell, which is valid.
static error call_on_cell(batch* b, rhumbnative_h3_operation operation, rhumbnative_h3_call* call) {
  switch (operation) {
    case RHUMB_H3_CENTRE:
      return centre(b, call->cell);
    case RHUMB_H3_BOUNDARY:
      return boundary(b, call->cell);
    case RHUMB_H3_RESOLUTION:
      call->number = getResolution(call->cell);
      return 0;
    case RHUMB_H3_AREA:
      return area(call);
    case RHUMB_H3_PARENT:
      return cellToParent(call->cell, call->operand, &call->number);
    case RHUMB_H3_CENTRE_CHILD:
      return cellToCenterChild(call->cell, call->operand, &call->number);
    case RHUMB_H3_DISK:
      return disk(b, call->cell, call->operand);
    case RHUMB_H3_DISTANCE:
      TRY(check(call, call->operand));
      return gridDistance(call->cell, call->operand, &call->number);
    case RHUMB_H3_PATH:
      TRY(check(call, call->operand));
      return path(b, call->cell, call->operand);
    default:
      return RHUMB_H3_FAILED;
  }
}

static error make_call(batch* b, rhumbnative_h3_operation operation, rhumbnative_h3_call* call) {
  switch (operation) {
    case RHUMB_H3_PLACE_TO_CELL:
      return latLngToCell(b->vertices + call->start, call->operand, &call->number);
    case RHUMB_H3_IS_VALID:
      call->number = isValidCell(call->cell);
      return 0;
    case RHUMB_H3_IS_PENTAGON:
      call->number = isValidCell(call->cell) && isPentagon(call->cell);
      return 0;
    case RHUMB_H3_CHILDREN:
      return children(b, call);
    case RHUMB_H3_COMPACT:
      return compact(b, call);
    case RHUMB_H3_FILL:
      return fill(b, call);
    default:
      TRY(check(call, call->cell));
      return call_on_cell(b, operation, call);
  }
}

int32_t rhumbnative_h3_make_calls(rhumbnative_h3_operation operation, rhumbnative_h3_call* calls, int32_t count, const int64_t* cells,
                            const rhumbnative_h3_vertex* vertices, const rhumbnative_h3_run* rings, const rhumbnative_h3_run* pieces,
                            int64_t* output, int32_t most, const int32_t* stop) {
  batch b = {.cells = cells, .vertices = vertices, .rings = rings, .pieces = pieces, .most = most, .stop = stop};
  int32_t done = 0;
  for (int32_t used = 0; done < count && used <= most && !stopped(&b); done++) {
    rhumbnative_h3_call* call = calls + done;
    b.output = output + used;
    b.size = 0;
    call->error = make_call(&b, operation, call);
    call->output_start = used;
    if (call->error == 0) used += b.size;
    call->output_end = used;
  }
  return done;
}
