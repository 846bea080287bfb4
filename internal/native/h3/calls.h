// Runs many calls of one of H3's functions in one crossing from Go.
#include <stdint.h>

typedef enum {
  RHUMB_H3_PLACE_TO_CELL,
  RHUMB_H3_CENTRE,
  RHUMB_H3_BOUNDARY,
  RHUMB_H3_IS_VALID,
  RHUMB_H3_IS_PENTAGON,
  RHUMB_H3_RESOLUTION,
  RHUMB_H3_AREA,
  RHUMB_H3_PARENT,
  RHUMB_H3_CENTRE_CHILD,
  RHUMB_H3_CHILDREN,
  RHUMB_H3_COMPACT,
  RHUMB_H3_DISK,
  RHUMB_H3_DISTANCE,
  RHUMB_H3_PATH,
  RHUMB_H3_FILL,
} rhumbnative_h3_operation;

typedef enum { RHUMB_H3_SQUARE_KILOMETRES, RHUMB_H3_SQUARE_METRES, RHUMB_H3_STERADIANS } rhumbnative_h3_unit;

// The values of H3Error that rhumb tells apart, and one of its own.
enum {
  RHUMB_H3_FAILED = 1,
  RHUMB_H3_INVALID_CELL = 5,
  RHUMB_H3_RESOLUTION_MISMATCH = 12,
  RHUMB_H3_NO_MEMORY = 13,
  RHUMB_H3_TOO_MANY = 1000,
};

// The most cells in a piece of a polygon, and in the neighbours of one ring of a disk.
enum { RHUMB_H3_SLACK = 1 << 16 };

typedef struct {
  int64_t cell;
  // A resolution, a number of steps, a unit or another cell.
  int64_t operand;
  // The run of the batch's cells, vertices or pieces that the call reads.
  int32_t start, end;

  // The result. After an error, number is the cell at fault.
  int64_t number;
  double measure;
  // The run of the batch's output that the call wrote.
  int32_t output_start, output_end;
  uint32_t error;
} rhumbnative_h3_call;

// H3's LatLng, in radians.
typedef struct {
  double latitude, longitude;
} rhumbnative_h3_vertex;

typedef struct {
  int32_t start, end;
} rhumbnative_h3_run;

// The functions of H3 that are called, each with the address of the pointer that is to hold it.
typedef struct {
  const char* name;
  void* pointer;
} rhumbnative_h3_symbol;

const rhumbnative_h3_symbol* rhumbnative_h3_symbols(int* count);

// Makes calls until all are done, the output has more than `most` values or *stop is set, and returns how many are done.
// A piece is a run of rings, the shell first, and a ring is a run of vertices. The output gets cells, or x and y in
// degrees as doubles. It has room for 2 * most + RHUMB_H3_SLACK values.
int32_t rhumbnative_h3_make_calls(rhumbnative_h3_operation operation, rhumbnative_h3_call* calls, int32_t count, const int64_t* cells,
                            const rhumbnative_h3_vertex* vertices, const rhumbnative_h3_run* rings, const rhumbnative_h3_run* pieces,
                            int64_t* output, int32_t most, const int32_t* stop);
