#include "binding.h"

#include <stdio.h>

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

static __thread report latest;

report *rhumbnative_gdal_report(void) { return &latest; }

static void note(int level, int number, text message) {
  enum { debug = 1, warning = 2 };
  char *place = level == warning ? latest.warning : latest.failure;
  if (level > debug && place[0] == 0) snprintf(place, sizeof latest.failure, "%s", message);
}

void rhumbnative_gdal_take_reports(void) { gdal_CPLSetErrorHandler(note); }
