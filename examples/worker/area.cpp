#include <algorithm>
#include <cmath>
#include <ctime>
#include <iostream>

#include "commands.hpp"

void time_area(const Column& shapes, int rounds, int batches) {
  const Handle evaluator = open_evaluator(bind_function("ST_Area", {"Geometry"}));
  const Column record = Column::record({shapes}, shapes.size());
  const rhumb_batch batch = record.batch();
  double fastest = INFINITY;
  for (int round = 0; round < rounds; round++) {
    const std::clock_t began = std::clock();
    for (int i = 0; i < batches; i++) {
      ArrowArray areas;
      check(rhumb_evaluate(evaluator, &batch, RHUMB_FAIL, nullptr, &areas));
      areas.release(&areas);
    }
    fastest = std::min(fastest, 1e9 * (std::clock() - began) / CLOCKS_PER_SEC);
  }
  std::cout << fastest / batches / shapes.size() << '\n';
}
