// What the Go files see of C. Including rhumb.h makes the compiler check each exported function
// against its declaration there.
#ifndef RHUMB_BINDING_H
#define RHUMB_BINDING_H

#include <stdlib.h>

#include "rhumb.h"
#include "rhumb_arrow.h"

// Go has no const, so a parameter that points to one needs a name for its type.
typedef const char const_char;
typedef const rhumb_options const_options;
typedef const rhumb_batch const_batch;
typedef const rhumb_column const_column;
typedef const rhumb_constants const_constants;
typedef const int32_t const_int32;
typedef const char *const const_text;

#endif
