#include <algorithm>
#include <chrono>
#include <iostream>

#include "commands.hpp"

void time_area(const Column& shapes, int rounds, int batches) {
  const Handle evaluator = open_evaluator(bind_function("ST_Area", {"Geometry"}));
  const Column record = Column::record({shapes}, shapes.size());
  const rhumb_batch batch = record.batch();
  auto fastest = std::chrono::duration<double, std::nano>::max();
  for (int round = 0; round < rounds; round++) {
    const auto began = std::chrono::steady_clock::now();
    for (int i = 0; i < batches; i++) {
      ArrowArray areas;
      check(rhumb_evaluate(evaluator, &batch, RHUMB_FAIL, nullptr, &areas));
      areas.release(&areas);
    }
    fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - began);
  }
  std::cout << fastest.count() / batches / shapes.size() << '\n';
}
