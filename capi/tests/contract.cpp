// Holds the library to what rhumb.h promises.
#include <signal.h>
#include <sys/mman.h>

#include <atomic>
#include <fstream>
#include <iostream>
#include <numeric>
#include <thread>

#include "host.hpp"

namespace {

int failures = 0;

template <typename Got, typename Want>
void expect(const Got& got, const Want& want, int line = __builtin_LINE()) {
  if (got == want) return;
  std::cerr << "line " << line << ": got " << got << ", want " << want << '\n';
  failures++;
}

// Returns "ok", or the error's code and the row that it blames.
std::string outcome(rhumb_error* error) {
  const std::string text = !error ? "ok" : error->code + (error->row < 0 ? "" : " " + std::to_string(error->row));
  rhumb_free(error);
  return text;
}

std::string json(const Column& column) {
  std::string text;
  for (int64_t row = 0; row < column.size(); row++) text += (row ? " " : "") + json_at(column.schema(), column.array(), row);
  return text;
}

// Returns the result as JSON, or else the outcome.
std::string attempt(rhumb_handle evaluator, const Column& column, int32_t mode = RHUMB_FAIL, const uint64_t* selected = nullptr) {
  const Column record = Column::record({column}, column.size()), result;
  const rhumb_batch batch = record.batch(selected);
  rhumb_error* error = rhumb_evaluate(evaluator, &batch, mode, result.schema(), result.array());
  return error ? outcome(error) : json(result);
}

// Calls a function of a handle and a batch of one column.
template <typename Function, typename... Rest>
std::string feed(Function function, rhumb_handle handle, const Column& record, const uint64_t* selected = nullptr, Rest... rest) {
  const rhumb_batch batch = record.batch(selected);
  return outcome(function(handle, &batch, rest...));
}

Column record_of(const Column& column) { return Column::record({column}, column.size()); }
Handle over_geometry(const char* sql) { return open_evaluator(bind_expression(sql, {{"g", "Geometry"}})); }

int64_t memory(rhumb_handle handle) {
  int64_t bytes;
  check(rhumb_memory(handle, &bytes));
  return bytes;
}

int64_t open_handles() {
  int64_t count;
  check(rhumb_count_handles(&count));
  return count;
}

Column squares(int count) {
  return geometries(std::vector<std::string>(count, "POLYGON ((0 0, 0 2, 2 2, 2 0, 0 0))"));
}

const std::string kMisuse = "GENERIC_USER_ERROR", kInvalid = "INVALID_FUNCTION_ARGUMENT", kTooLarge = "EXCEEDED_LOCAL_MEMORY_LIMIT";

void starting() {
  rhumb_handle handle = 0;
  expect(outcome(rhumb_bind_expression("1", nullptr, 0, &handle)), kMisuse);
  const rhumb_options future{RHUMB_VERSION + 1, 0, 0, 0};
  expect(outcome(rhumb_start(&future)), "NOT_SUPPORTED");
  expect(outcome(rhumb_start(nullptr)), kMisuse);
  const auto catalogue = [](int32_t functions) {
    char* text;
    start(kThreads, 0, functions);
    check(rhumb_catalogue(RHUMB_CATALOGUE_JSON, &text));
    return take_text(text);
  };
  expect(catalogue(RHUMB_PRESTO_FUNCTIONS).find("ST_KNN"), std::string::npos);
  expect(catalogue(RHUMB_ALL_FUNCTIONS).find("ST_KNN") != std::string::npos, true);
}

void binding() {
  rhumb_handle handle = 0;
  const char* types[] = {"Geometry", "no such type", "double) + (1"};
  expect(outcome(rhumb_bind_function("ST_Aria", types, 1, &handle)), "SYNTAX_ERROR");
  expect(outcome(rhumb_bind_function("ST_Buffer", types, 1, &handle)), "SYNTAX_ERROR");
  expect(outcome(rhumb_bind_function("abs", types + 1, 1, &handle)), "SYNTAX_ERROR");
  expect(outcome(rhumb_bind_function("abs", types + 2, 1, &handle)), "SYNTAX_ERROR");
  expect(outcome(rhumb_bind_function("ST_Area", nullptr, 1, &handle)), kMisuse);
  expect(outcome(rhumb_bind_function("ST_Area", types, -1, &handle)), kMisuse);
  expect(outcome(rhumb_bind_expression("ST_Area(", nullptr, 0, &handle)), "SYNTAX_ERROR");
  expect(outcome(rhumb_open_evaluator(bind_function("convex_hull_agg", {"geometry"}), 0, &handle)), kMisuse);
  expect(outcome(rhumb_open_aggregation(bind_expression("1"), 0, &handle)), kMisuse);
  expect(outcome(rhumb_open_evaluator(bind_expression("1"), 9, &handle)), kMisuse);
  expect(handle, 0u);
  expect(result_type(bind_function("st_linestring", {"array(geometry)"})), "Geometry");
  expect(result_type(bind_expression("r.x", {{"r", "row(x integer, y varchar(3))"}})), "integer");
}

void stale_handles() {
  rhumb_handle stale;
  { stale = over_geometry("ST_Area(g)"); }
  const Handle later = over_geometry("ST_Area(g)");
  expect(open_handles(), 1);
  expect(attempt(stale, squares(1)), kMisuse);
  expect(outcome(rhumb_close(stale)), kMisuse);
  expect(outcome(rhumb_cancel(stale)), kMisuse);
  expect(outcome(rhumb_index_seal(later)), kMisuse);
}

void errors_of_rows() {
  const Handle x = over_geometry("CAST(ST_X(g) AS integer)");
  const Column shapes = geometries({"POINT (1 2)", "LINESTRING (0 0, 1 1)", "POINT (3 4)", "LINESTRING (0 0, 1 1)"});
  expect(attempt(x, shapes), kInvalid + " 1");
  expect(attempt(x, shapes, RHUMB_TRY), "1 null 3 null");
  for (const auto& [n, want] : {std::pair{0, kInvalid + " 1"}, {1, kInvalid + " 3"}, {2, "ok"}}) {
    rhumb_error* error;
    check(rhumb_row_error(x, n, &error));
    expect(outcome(error), want);
  }
  const uint64_t third_and_past_the_end = 0b110100, none = 0;
  expect(attempt(x, shapes, RHUMB_FAIL, &third_and_past_the_end), "null null 3 null");
  expect(attempt(over_geometry("ST_X(g)"), shapes, RHUMB_FAIL, &none), "null null null null");

  const Column damaged = Column::strings("z", {std::string(string_at(shapes.array(), 0)), "\x04 cut short"});
  expect(attempt(x, damaged), kInvalid + " 1");
  expect(attempt(x, damaged, RHUMB_TRY), "1 null");
  // A wrong index is the host's mistake, which try() must not hide.
  expect(attempt(x, shapes.dictionary({0, 4}), RHUMB_TRY), kMisuse + " 1");
}

void encodings() {
  const Handle x = over_geometry("CAST(ST_X(g) AS integer)");
  const Column points = geometries({"POINT (1 2)", "POINT (3 4)", "POINT (5 6)"});
  expect(attempt(x, points.slice(1, 2)), "3 5");
  expect(attempt(x, points.slice(0, 0)), "");
  expect(attempt(x, points.constant(2, 2)), "5 5");
  expect(attempt(x, points.dictionary({2, 0, 1}).dictionary({0, 0, 2})), "5 5 3");
  expect(json(evaluate(x, record_of(points).slice(2, 1).batch())), "5");
  expect(attempt(x, evaluate(open_evaluator(bind_expression("NULL")), Column::record({}, 1).batch()).constant(0, 2)), "null null");

  const Handle to_wkb = open_evaluator(bind_expression("g", {{"g", "Geometry"}}), RHUMB_GEOARROW_WKB);
  const Column wkb = evaluate(to_wkb, record_of(points).batch());
  expect(json(wkb.slice(0, 1)), "\"0101000000000000000000f03f0000000000000040\"");
  // These three differ in their metadata alone.
  expect(attempt(x, points), "1 3 5");
  expect(attempt(x, wkb), "1 3 5");
  expect(attempt(x, points), "1 3 5");
  expect(attempt(x, wkb.dictionary({1, 1})), "3 3");
  expect(attempt(x, wkb.constant(2, 1)), "5");

  const Column xs = Column::numbers<double>("g", {7, 8}), ys = Column::numbers<double>("g", {0, 0});
  xs.schema()->name = "x";
  ys.schema()->name = "y";
  expect(attempt(x, Column::record({xs, ys}, 2).with_extension("geoarrow.point")), "7 8");
  expect(points.schema()->release && points.array()->release && xs.schema()->release && xs.array()->release, true);
}

// A worker refills its vectors, so nothing may be remembered by its address.
void reused_buffers() {
  const auto circle = [](const std::string& x) {
    const Handle buffer = open_evaluator(bind_expression("ST_Buffer(ST_Buffer(ST_Point(" + x + ", 0), 1), 1)"));
    return std::string(string_at(evaluate(buffer, Column::record({}, 1).batch()).array(), 0));
  };
  const std::string near = circle("0"), far = circle("64");
  const Column vector = Column::strings("z", {std::string(std::max(near.size(), far.size()), 0)});
  for (const char* sql : {"ST_Contains(g, ST_Point(0, 0))", "ST_Relate(g, ST_Point(0, 0), 'T********')"}) {
    const Handle holds_origin = over_geometry(sql);
    for (const std::string* shape : {&near, &far, &near}) {
      shape->copy(static_cast<char*>(const_cast<void*>(vector.array()->buffers[2])), shape->size());
      static_cast<int32_t*>(const_cast<void*>(vector.array()->buffers[1]))[1] = shape->size();
      const Column answers = evaluate(holds_origin, record_of(vector.constant(0, kBatchRows)).batch());
      expect(boolean_at(answers.array(), kBatchRows - 1), shape == &near);
    }
  }
}

void bad_batches() {
  const Handle area = over_geometry("ST_Area(g)");
  const Column result;
  const auto outcome_of = [&](const Column& record) { return feed(rhumb_evaluate, area, record, nullptr, RHUMB_FAIL, nullptr, result.array()); };
  expect(outcome(rhumb_evaluate(area, nullptr, RHUMB_FAIL, nullptr, result.array())), kMisuse);
  expect(outcome_of(Column()), kMisuse);
  expect(outcome_of(Column::record({}, 1)), kMisuse);
  expect(outcome_of(Column::record({squares(1)}, 2)), kMisuse);
  expect(outcome_of(record_of(Column::numbers<double>("g", {1}))), kMisuse);
  expect(outcome_of(record_of(Column::numbers<double>("?", {1}))), kMisuse);
  expect(outcome_of(record_of(Column::numbers<int32_t>("z", {0, 0}))), kMisuse);
  expect(result.array()->release == nullptr, true);
  expect(attempt(area, squares(1)), "4.0000000000000000e+00");
}

// A host's handler that is installed after the library has loaded passes faults on to Go's.
void faults() {
  static struct sigaction go;
  static std::atomic<int> seen;
  struct sigaction own {};
  own.sa_flags = SA_SIGINFO | SA_ONSTACK;
  own.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
    seen++;
    go.sa_sigaction(signal, info, context);
  };
  sigaction(SIGSEGV, &own, &go);
  const Column gone = Column::strings("z", {"bytes that the host has unmapped"});
  void* page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gone.array()->buffers[2] = page;
  expect(attempt(over_geometry("ST_Area(g)"), gone), kMisuse);
  expect(seen.load(), 1);
  munmap(page, 4096);
  sigaction(SIGSEGV, &go, nullptr);
}

// Functions written on go-geos keep their contexts for ever, which must not look like a leak.
void additions() {
  expect(attempt(over_geometry("ST_NumPoints(ST_ConcaveHull(ST_Boundary(g), 1)) > 0 AND ST_HausdorffDistance(g, g) = 0"), squares(1)), "true");
}

void aggregates() {
  const Handle sum = bind_function("sum", {"integer"});
  const Handle first = Handle::from(rhumb_open_aggregation, sum, 0), last = Handle::from(rhumb_open_aggregation, sum, 0);
  const Column numbers = record_of(Column::numbers<int32_t>("i", {1, 10, 100, 1000})), states, results;
  const int32_t groups[] = {1, 99, 1, 0}, swapped[] = {1, 0};
  const uint64_t all_but_second = 0b1101;
  expect(feed(rhumb_aggregate_add, first, numbers, nullptr, groups, 2), kMisuse + " 1");
  expect(feed(rhumb_aggregate_add, first, numbers, &all_but_second, groups, 2), "ok");
  check(rhumb_aggregate_partial(first, 0, 2, states.schema(), states.array()));
  expect(feed(rhumb_aggregate_merge, last, record_of(states), nullptr, swapped, 2), "ok");
  expect(feed(rhumb_aggregate_add, last, numbers, nullptr, nullptr, 1), "ok");
  check(rhumb_aggregate_final(last, 0, 3, results.schema(), results.array()));
  expect(json(results), "1212 1000 null");

  const Handle hull = Handle::from(rhumb_open_aggregation, bind_function("convex_hull_agg", {"Geometry"}), 0);
  expect(feed(rhumb_aggregate_add, hull, record_of(Column::strings("z", {"?"})), nullptr, nullptr, 1), kInvalid + " 0");
  expect(outcome(rhumb_aggregate_final(hull, 0, 1, nullptr, Column().array())), kInvalid + " 0");
}

Handle bind_join(const char* condition) {
  const rhumb_column p{"p", "Geometry"}, b{"b", "Geometry"};
  return Handle::from(rhumb_bind_join, condition, &p, 1, &b, 1);
}

Handle open_index(const char* condition) { return Handle::from(rhumb_open_index, bind_join(condition), nullptr, 0); }

// Takes the pairs one at a time.
std::string pairs(rhumb_handle prober) {
  for (std::string text;;) {
    int32_t probe_row, build_row, count;
    if (rhumb_error* error = rhumb_next_pairs(prober, 1, &probe_row, &build_row, &count)) return outcome(error);
    if (count == 0) return text;
    text += std::to_string(probe_row) + ':' + std::to_string(build_row) + ' ';
  }
}

void joins() {
  const Column points = record_of(geometries({"POINT (0 0)", "POINT (1 1)", "POINT (2 2)", "POINT (3 3)"}));
  const uint64_t even = 0b0101, last = 0b1000, all_but_second = 0b1101, none = 0;
  const Handle prober = [&] {
    const Handle index = open_index("ST_Distance(p, b) < 0.5");
    rhumb_handle early;
    expect(outcome(rhumb_open_prober(index, &early)), kMisuse);
    for (const uint64_t* mask : {&even, &none, &last}) expect(feed(rhumb_index_add, index, points, mask), "ok");
    check(rhumb_index_seal(index));
    expect(feed(rhumb_index_add, index, points), kMisuse);
    return Handle::from(rhumb_open_prober, index);
  }();
  expect(memory(0) > memory(prober), true);
  expect(pairs(prober), "");
  expect(feed(rhumb_probe, prober, points), "ok");
  expect(feed(rhumb_probe, prober, points, &all_but_second), "ok");
  expect(pairs(prober), "0:0 2:2 3:11 ");
  expect(feed(rhumb_probe, prober, points, &none), "ok");
  expect(pairs(prober), "");
  expect(feed(rhumb_probe, prober, record_of(Column::strings("z", {"?", "?", "?", "?"})), &last), kInvalid + " 3");

  const Handle nearest = open_index("ST_KNN(p, b, 1)");
  expect(feed(rhumb_index_add, nearest, points, &even), "ok");
  check(rhumb_index_seal(nearest));
  const Handle seeker = Handle::from(rhumb_open_prober, nearest);
  expect(feed(rhumb_probe, seeker, points, &all_but_second), "ok");
  expect(pairs(seeker), "0:0 2:2 3:2 ");

  const Handle index = open_index("ST_Intersects(p, b) AND ST_X(ST_Intersection(p, b)) > 0");
  expect(feed(rhumb_index_add, index, record_of(squares(3))), "ok");
  check(rhumb_index_seal(index));
  const Handle failing = Handle::from(rhumb_open_prober, index);
  const Column mixed = record_of(geometries({"POINT (1 1)", "POINT (1 1)", "POINT (1 1)", "LINESTRING (0 0, 1 1)"}));
  expect(feed(rhumb_probe, failing, mixed, &all_but_second), "ok");
  expect(pairs(failing), kInvalid + " 3");
}

void constants() {
  const rhumb_column g{"g", "Geometry"}, other{"other", "Geometry"}, named[] = {{"zone", "Geometry"}, {"r", "double"}};
  const auto values = [](const Column& zones) { return Column::record({zones, Column::numbers<double>("g", {1.5, 0})}, zones.size()); };
  const Column points = geometries({"POINT (1 1)", "POINT (3 1)", "POINT (4 1)"});
  const auto bind = [&](auto function, auto... arguments) {
    // The values are copied, so they may go at once.
    const Column record = values(squares(1));
    const rhumb_constants given{named, 2, record.batch()};
    return Handle::from(function, arguments..., &given);
  };
  expect(attempt(open_evaluator(bind(rhumb_bind_expression_with, "ST_Distance(zone, g) < r", &g, 1)), points), "true true false");

  const Handle join = bind(rhumb_bind_join_with, "ST_Distance(g, other) < r AND ST_Disjoint(zone, g)", &g, 1, &other, 1);
  const Handle index = Handle::from(rhumb_open_index, join, nullptr, 0);
  expect(feed(rhumb_index_add, index, record_of(points)), "ok");
  check(rhumb_index_seal(index));
  const Handle prober = Handle::from(rhumb_open_prober, index);
  const Column probe = record_of(points.slice(0, 2));
  expect(feed(rhumb_probe, prober, probe), "ok");
  const std::string found = pairs(prober);
  expect(found == "1:1 1:2 " || found == "1:2 1:1 ", true);

  for (const auto& [zones, want] : {std::pair{squares(2), kMisuse}, {Column::strings("z", {"?"}), kInvalid + " 0"}}) {
    const Column record = values(zones);
    const rhumb_constants given{named, 2, record.batch()};
    rhumb_handle handle;
    expect(outcome(rhumb_bind_expression_with("r", nullptr, 0, &given, &handle)), want);
  }
}

void partitions() {
  const Handle join = bind_join("ST_Intersects(p, b)"), partitioner = Handle::from(rhumb_open_partitioner, join);
  const Column points = geometries({"POINT (0 0)", "POINT (1 0)", "POINT (8 0)", "POINT (9 0)"}), record = record_of(points), lists;
  const Handle sampler = Handle::from(rhumb_open_aggregation, bind_function("spatial_partitioning", {"Geometry", "integer"}), 0);
  const Column two = Column::numbers<int32_t>("i", {2}).constant(0, 4), trees;
  expect(feed(rhumb_aggregate_add, sampler, Column::record({points, two}, 4), nullptr, nullptr, 1), "ok");
  check(rhumb_aggregate_final(sampler, 0, 1, trees.schema(), trees.array()));
  const std::string tree(string_at(trees.array(), 0));
  const uint64_t all_but_second = 0b1101;
  const rhumb_batch batch = record.batch(&all_but_second);
  check(rhumb_partition(partitioner, tree.c_str(), RHUMB_PROBE_SIDE, &batch, lists.schema(), lists.array()));
  expect(json(lists), "[0] [] [1] [1]");

  char* sampled;
  int32_t count;
  const rhumb_batch whole = record.batch();
  check(rhumb_sample(partitioner, RHUMB_BUILD_SIDE, &whole));
  check(rhumb_make_tree(partitioner, 2, &sampled, &count));
  const std::string own_tree = take_text(sampled);
  expect(count, 2);
  // A line through both partitions meets itself in just one of them.
  const Column line = record_of(geometries({"LINESTRING (0 0, 9 0)"}));
  std::string found;
  for (int32_t partition = 0; partition < count; partition++) {
    const Handle index = Handle::from(rhumb_open_index, join, own_tree.c_str(), partition);
    expect(feed(rhumb_index_add, index, line), "ok");
    check(rhumb_index_seal(index));
    const Handle prober = Handle::from(rhumb_open_prober, index);
    expect(feed(rhumb_probe, prober, line), "ok");
    found += pairs(prober);
  }
  expect(found, "0:0 ");

  rhumb_handle handle;
  expect(outcome(rhumb_partition(partitioner, "{", RHUMB_PROBE_SIDE, &batch, nullptr, Column().array())), kInvalid);
  expect(outcome(rhumb_open_index(join, tree.c_str(), 2, &handle)), kInvalid);
  expect(outcome(rhumb_open_partitioner(bind_join("ST_X(p) < ST_X(b)"), &handle)), "NOT_SUPPORTED");
}

void budgets() {
  const Column many = squares(20000);
  const Handle evaluator = over_geometry("ST_NumPoints(g)");
  expect(attempt(evaluator, squares(1)), "4");
  const int64_t small = memory(evaluator);
  check(rhumb_set_budget(evaluator, small + 1000));
  expect(attempt(evaluator, squares(1)), "4");
  expect(attempt(evaluator, many, RHUMB_TRY), kTooLarge);
  expect(memory(evaluator) > small + 20000 * 80, true);
  expect(attempt(evaluator, squares(1)), kTooLarge);

  // A batch is stopped at the row that passes the budget, and not at its end.
  for (const char* sql : {"cardinality(geometry_to_bing_tiles(g, 14))", "ST_NumPoints(ST_Buffer(g, 1))"}) {
    const Handle greedy = over_geometry(sql);
    check(rhumb_set_budget(greedy, 1 << 20));
    expect(attempt(greedy, squares(1).constant(0, 100000), RHUMB_TRY), kTooLarge);
    expect(memory(greedy) > 1 << 20 && memory(greedy) < 3 << 20, true);
  }

  const Handle index = open_index("ST_Intersects(p, b)");
  check(rhumb_set_budget(index, 1 << 20));
  expect(feed(rhumb_index_add, index, record_of(many)), kTooLarge);

  const Handle hulls = Handle::from(rhumb_open_aggregation, bind_function("convex_hull_agg", {"Geometry"}), 0);
  check(rhumb_set_budget(hulls, 1 << 20));
  expect(feed(rhumb_aggregate_add, hulls, record_of(squares(1)), nullptr, nullptr, INT32_MAX), kTooLarge);

  start(kThreads, memory(0) + (1 << 20));
  expect(attempt(over_geometry("ST_NumPoints(g)"), many), kTooLarge);
  start();
}

// Left alone, the call would run for minutes. One thread of the library's must be enough to stop it.
void interrupt(rhumb_error* (*stop)(rhumb_handle)) {
  start(1);
  std::vector<double> distances(1000000);
  std::iota(distances.begin(), distances.end(), 1);
  const Handle evaluator = open_evaluator(bind_expression(
      "ST_IsValid(ST_Buffer(ST_Buffer(ST_GeometryFromText('LINESTRING (0 0, 9e6 0, 0 9e6, 9e6 9e6)'), d), -d / 2))", {{"d", "double"}}));
  std::string result;
  std::thread caller([&] {
    do result = attempt(evaluator, Column::numbers("g", distances));
    while (result == kMisuse);
  });
  // A second call is refused once the first is running.
  for (rhumb_error* none; outcome(rhumb_row_error(evaluator, 0, &none)) != kMisuse;) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  check(stop(evaluator));
  caller.join();
  expect(result, "USER_CANCELED");
  start();
}

void prestos_bytes(const char* path) {
  const auto field = [](const std::string& line, const std::string& key) {
    const size_t start = line.find('"', line.find(json_of(key)) + key.size() + 2) + 1;
    return line.substr(start, line.find('"', start) - start);
  };
  const Handle same = over_geometry("g");
  std::ifstream file(path);
  int count = 0;
  for (std::string line; std::getline(file, line); count++) {
    const std::string wkt = field(line, "wkt"), hex = field(line, "hex"), envelope = "ENVELOPE";
    const Column written = wkt.find(envelope) != 0 ? geometries({wkt})
        : evaluate(over_geometry("ST_Envelope(g)"), record_of(geometries({"LINESTRING" + wkt.substr(envelope.size())})).batch());
    expect(wkt + json(written), wkt + json_of(hex));
    std::string bytes;
    for (size_t i = 0; i < hex.size(); i += 2) bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    expect(wkt + attempt(same, Column::views("vz", {bytes})), wkt + json_of(hex));
  }
  expect(count > 0, true);
}

}  // namespace

int main(int argc, char** argv) {
  for (auto test : {starting, binding, stale_handles, errors_of_rows, encodings, reused_buffers, bad_batches,
                    faults, additions, aggregates, joins, constants, partitions, budgets}) {
    test();
  }
  interrupt(rhumb_cancel);
  interrupt(rhumb_close);
  prestos_bytes(argv[argc - 1]);
  expect(memory(0), 0);
  expect(open_handles(), 0);
  return failures > 0;
}
