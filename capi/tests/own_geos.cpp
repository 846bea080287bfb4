// A host that holds a static GEOS of another version, as Velox does, and uses both it and rhumb's.
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

#include "host.hpp"

static const std::string kLine = "LINESTRING (0 0, 10 0, 10 10)";

static double own_buffer_area() {
  GEOSContextHandle_t context = GEOS_init_r();
  GEOSWKTReader* reader = GEOSWKTReader_create_r(context);
  GEOSGeometry* line = GEOSWKTReader_read_r(context, reader, kLine.c_str());
  GEOSGeometry* buffer = GEOSBuffer_r(context, line, 1, 8);
  double area = 0;
  GEOSArea_r(context, buffer, &area);
  GEOSGeom_destroy_r(context, buffer);
  GEOSGeom_destroy_r(context, line);
  GEOSWKTReader_destroy_r(context, reader);
  GEOS_finish_r(context);
  return area;
}

// ST_Relate and the check of validity are GEOS's work, whatever does the buffer.
static double rhumbs_buffer_area() {
  const std::string line = "ST_GeometryFromText('" + kLine + "')", buffer = "ST_Buffer(" + line + ", 1)";
  const std::string sql = "CASE WHEN ST_IsValid(" + buffer + ") AND ST_Relate(" + buffer + ", " + line +
                          ", '102FF1FF2') THEN ST_Area(" + buffer + ") ELSE 0 END";
  return number_at<double>(evaluate(open_evaluator(bind_expression(sql)), Column::record({}, 1).batch()).array(), 0);
}

int main() try {
  start();
  if (std::string(GEOSversion()).find(GEOS_CAPI_VERSION) != 0) throw std::runtime_error("the host's calls reach rhumb's GEOS");
  on_each_thread([](int thread) {
    // The host's old GEOS is not safe for threads.
    for (int round = 0; round < 50; round++) {
      const double area = thread == 0 ? own_buffer_area() : rhumbs_buffer_area();
      if (std::abs(area - 42.9018) > 1e-3) throw std::runtime_error("a buffer has the area " + std::to_string(area));
    }
  });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << std::endl;
  std::_Exit(1);  // two GEOS that share symbols would free their static objects twice
}
