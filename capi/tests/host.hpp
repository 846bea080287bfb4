// rhumb.h in C++'s terms: exceptions for errors, and owners for handles and text.
#pragma once

#include <functional>
#include <stdexcept>
#include <utility>

#include "column.hpp"

struct Error : std::runtime_error {
  explicit Error(const rhumb_error& error) : std::runtime_error(error.message), code(error.code), row(error.row) {}
  std::string code;
  int64_t row;
};

// Throws and frees the error, if there is one.
void check(rhumb_error* error);
// Copies and frees text that rhumb returned.
std::string take_text(char* text);

class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  ~Handle() { rhumb_free(rhumb_close(id_)); }

  // Calls a function of rhumb.h whose last parameter receives a handle.
  template <typename Function, typename... Args>
  static Handle from(Function open, const Args&... args) {
    Handle handle;
    check(open(args..., &handle.id_));
    return handle;
  }

  operator rhumb_handle() const { return id_; }

 private:
  rhumb_handle id_ = 0;
};

constexpr int kThreads = 4;
constexpr int kBatchRows = 1024;

void start(int32_t threads = kThreads, int64_t memory_bytes = 0, int32_t functions = RHUMB_ALL_FUNCTIONS);
Handle bind_function(const std::string& name, const std::vector<std::string>& types);
Handle bind_expression(const std::string& sql, const std::vector<rhumb_column>& columns = {});
std::string result_type(rhumb_handle expression);
Handle open_evaluator(rhumb_handle expression, int32_t encoding = RHUMB_PRESTO_BYTES);
Column evaluate(rhumb_handle evaluator, const rhumb_batch& batch, int32_t mode = RHUMB_FAIL);

// Returns the geometries, as Presto's bytes.
Column geometries(const std::vector<std::string>& wkt);

// Runs work(thread) on kThreads threads, and throws what one of them threw.
void on_each_thread(const std::function<void(int)>& work);
