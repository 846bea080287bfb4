#include <iostream>
#include <numeric>

#include "commands.hpp"

void aggregate(const std::string& function, const Column& shapes, int32_t group_count) {
  const Handle bound = bind_function(function, {"Geometry"});

  // Each thread stands for a worker of the first stage, with its share of the rows.
  std::vector<Column> states(kThreads);
  on_each_thread([&](int thread) {
    const int64_t first = shapes.size() * thread / kThreads, end = shapes.size() * (thread + 1) / kThreads;
    std::vector<int32_t> groups;
    for (int64_t row = first; row < end; row++) groups.push_back(row % group_count);
    const Column record = Column::record({shapes.slice(first, end - first)}, end - first);
    const rhumb_batch batch = record.batch();
    const Handle partial = Handle::from(rhumb_open_aggregation, bound, RHUMB_PRESTO_BYTES);
    check(rhumb_aggregate_add(partial, &batch, groups.data(), group_count));
    check(rhumb_aggregate_partial(partial, 0, group_count, states[thread].schema(), states[thread].array()));
  });

  std::vector<int32_t> groups(group_count);
  std::iota(groups.begin(), groups.end(), 0);
  const Handle last_stage = Handle::from(rhumb_open_aggregation, bound, RHUMB_PRESTO_BYTES);
  for (const Column& state : states) {
    const Column record = Column::record({state}, group_count);
    const rhumb_batch batch = record.batch();
    check(rhumb_aggregate_merge(last_stage, &batch, groups.data(), group_count));
  }
  const Column results;
  check(rhumb_aggregate_final(last_stage, 0, group_count, results.schema(), results.array()));
  for (int32_t group : groups) std::cout << json_at(results.schema(), results.array(), group) << '\n';
}
