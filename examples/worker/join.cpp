#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>

#include "commands.hpp"

namespace {

// A batch of one side, with the rows of it that take part. A shuffle would copy those to their partition.
struct Piece {
  Column record;
  int64_t first_row;
  std::vector<uint64_t> selected;

  rhumb_batch batch() const { return record.batch(selected.data()); }
};
using Side = std::vector<Piece>;
using Pairs = std::vector<std::pair<int64_t, int64_t>>;

Side pieces_of(const Column& shapes, uint64_t mask) {
  Side side;
  for (int64_t first = 0; first < shapes.size(); first += kBatchRows) {
    const int64_t rows = std::min<int64_t>(kBatchRows, shapes.size() - first);
    side.push_back({Column::record({shapes.slice(first, rows)}, rows), first, std::vector(kBatchRows / 64, mask)});
  }
  return side;
}

// Builds one index, which all threads then probe.
void join_partition(rhumb_handle join, const char* tree, int32_t partition, const Side& probe, const Side& build, Pairs& pairs) {
  const Handle index = Handle::from(rhumb_open_index, join, tree, partition);
  for (const Piece& piece : build) {
    const rhumb_batch batch = piece.batch();
    check(rhumb_index_add(index, &batch));
  }
  check(rhumb_index_seal(index));

  std::atomic<size_t> next_piece = 0;
  std::mutex output;
  on_each_thread([&](int) {
    const Handle prober = Handle::from(rhumb_open_prober, index);
    for (size_t i; (i = next_piece++) < probe.size();) {
      const rhumb_batch batch = probe[i].batch();
      check(rhumb_probe(prober, &batch));
      int32_t probe_rows[kBatchRows], build_rows[kBatchRows], count;
      do {
        // Between these calls a worker would apply its own conditions, emit a batch or yield.
        check(rhumb_next_pairs(prober, kBatchRows, probe_rows, build_rows, &count));
        const std::lock_guard lock(output);
        for (int32_t n = 0; n < count; n++) pairs.emplace_back(probe[i].first_row + probe_rows[n], build_rows[n]);
      } while (count > 0);
    }
  });
}

std::vector<Side> shuffle(rhumb_handle partitioner, const std::string& tree, int32_t count, int32_t side, const Column& shapes) {
  const Side pieces = pieces_of(shapes, 0);
  std::vector<Side> partitions(count, pieces);
  for (size_t i = 0; i < pieces.size(); i++) {
    const rhumb_batch batch = pieces[i].record.batch();
    const Column result;
    const ArrowArray* lists = result.array();
    check(rhumb_partition(partitioner, tree.c_str(), side, &batch, nullptr, result.array()));
    for (int64_t row = 0; row < lists->length; row++) {
      for (int32_t at = number_at<int32_t>(lists, row); at < number_at<int32_t>(lists, row + 1); at++) {
        partitions[number_at<int32_t>(lists->children[0], at)][i].selected[row / 64] |= uint64_t{1} << row % 64;
      }
    }
  }
  return partitions;
}

void join_in_partitions(rhumb_handle join, const Column& probe, const Column& build, int32_t wanted, Pairs& pairs) {
  const Handle partitioner = Handle::from(rhumb_open_partitioner, join);
  constexpr uint64_t kEveryFourthRow = 0x1111111111111111;
  for (const Piece& piece : pieces_of(probe, kEveryFourthRow)) {
    const rhumb_batch batch = piece.batch();
    check(rhumb_sample(partitioner, RHUMB_PROBE_SIDE, &batch));
  }
  char* json;
  int32_t count;
  check(rhumb_make_tree(partitioner, wanted, &json, &count));
  const std::string tree = take_text(json);
  const auto probes = shuffle(partitioner, tree, count, RHUMB_PROBE_SIDE, probe);
  const auto builds = shuffle(partitioner, tree, count, RHUMB_BUILD_SIDE, build);
  for (int32_t i = 0; i < count; i++) join_partition(join, tree.c_str(), i, probes[i], builds[i], pairs);
  std::cerr << "joined in " << count << " partitions\n";
}

}  // namespace

void join(const std::string& condition, const Column& probe, const Column& build, int32_t partitions) {
  const rhumb_column p{"p", "Geometry"}, b{"b", "Geometry"};
  const Handle join = Handle::from(rhumb_bind_join, condition.c_str(), &p, 1, &b, 1);
  Pairs pairs;
  if (partitions > 0) {
    join_in_partitions(join, probe, build, partitions, pairs);
  } else {
    join_partition(join, nullptr, 0, pieces_of(probe, UINT64_MAX), pieces_of(build, UINT64_MAX), pairs);
  }
  std::sort(pairs.begin(), pairs.end());
  for (const auto& [probe_row, build_row] : pairs) std::cout << '[' << probe_row << ',' << build_row << "]\n";
}
