#include "binding.h"

#include <stdio.h>
#include <string.h>

#define DEFINE(result, name, parameters, arguments) result(*rhumbnative_gdal_##name) parameters;
GDAL_FUNCTIONS(DEFINE)

text rhumbnative_gdal_symbol(int number, void **pointer) {
#define LIST(result, name, parameters, arguments) {#name, &rhumbnative_gdal_##name},
  static const struct {
    text name;
    void *pointer;
  } symbols[] = {GDAL_FUNCTIONS(LIST){NULL, NULL}};
  *pointer = symbols[number].pointer;
  return symbols[number].name;
}

// This is only a pointer, since dlopen has under 2 KB for all the thread-local variables of Go's libraries.
static __thread report *latest;

void rhumbnative_gdal_report_to(report *next) { latest = next; }

static void note(int level, int number, text message) {
  enum { warning = 2 };
  if (latest == NULL) {
    return;
  }
  const size_t longest = sizeof latest->failure, used = strlen(latest->warnings);
  if (level == warning && used + longest < sizeof latest->warnings && strstr(latest->warnings, message) == NULL) {
    snprintf(latest->warnings + used, longest, "%.500s\n", message);
  } else if (level > warning && latest->failure[0] == 0) {
    snprintf(latest->failure, longest, "%s", message);
  }
}

void rhumbnative_gdal_take_reports(void) { gdal_CPLSetErrorHandler(note); }
