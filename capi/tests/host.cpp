#include "host.hpp"

#include <future>

void check(rhumb_error* error) {
  const std::unique_ptr<rhumb_error, void (*)(void*)> owner(error, rhumb_free);
  if (error) throw Error(*error);
}

std::string take_text(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, rhumb_free);
  return text;
}

void start(int32_t threads, int64_t memory_bytes, int32_t functions) {
  const rhumb_options options{RHUMB_VERSION, threads, memory_bytes, functions};
  check(rhumb_start(&options));
}

Handle bind_function(const std::string& name, const std::vector<std::string>& types) {
  std::vector<const char*> names;
  for (const std::string& type : types) names.push_back(type.c_str());
  return Handle::from(rhumb_bind_function, name.c_str(), names.data(), names.size());
}

Handle bind_expression(const std::string& sql, const std::vector<rhumb_column>& columns) {
  return Handle::from(rhumb_bind_expression, sql.c_str(), columns.data(), columns.size());
}

std::string result_type(rhumb_handle expression) {
  char* type;
  check(rhumb_result_type(expression, &type));
  return take_text(type);
}

Handle open_evaluator(rhumb_handle expression, int32_t encoding) {
  return Handle::from(rhumb_open_evaluator, expression, encoding);
}

Column evaluate(rhumb_handle evaluator, const rhumb_batch& batch, int32_t mode) {
  Column result;
  check(rhumb_evaluate(evaluator, &batch, mode, result.schema(), result.array()));
  return result;
}

Column geometries(const std::vector<std::string>& wkt) {
  const Handle parser = open_evaluator(bind_function("ST_GeometryFromText", {"varchar"}));
  return evaluate(parser, Column::record({Column::views("vu", wkt)}, wkt.size()).batch());
}

void on_each_thread(const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads;
  for (int thread = 0; thread < kThreads; thread++) threads.push_back(std::async(std::launch::async, work, thread));
  for (auto& thread : threads) thread.get();
}
