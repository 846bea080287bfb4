// rhumb.h in Velox's terms: its errors, memory pools and cancellation.
#pragma once

#include <folly/CancellationToken.h>
#include <rhumb.h>

#include "velox/common/memory/MemoryPool.h"

namespace facebook::velox::rhumb {

/// Owns an error or text that rhumb returned.
template <typename T>
using Owned = std::unique_ptr<T, decltype(&rhumb_free)>;

/// Returns Presto's error code, a colon and the message. The code has to travel
/// as text, since a Presto worker reports a Velox error whose own code it does
/// not know as an internal error.
std::string describe(const rhumb_error& error);

/// Frees the error, unless it is null, and throws it as Velox's.
void check(rhumb_error* error);

/// Memory outside Velox that counts as a pool's until this is destroyed.
class Reservation {
 public:
  explicit Reservation(memory::MemoryPool* pool)
      : pool_(pool->shared_from_this()) {}

  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  ~Reservation() {
    refundDownTo(0);
  }

  /// Throws if the query has no room for that many bytes.
  void resize(int64_t bytes);

 private:
  struct Charge {
    int64_t bytes;
    void* receipt;
  };

  void refundDownTo(int64_t bytes);

  const std::shared_ptr<memory::MemoryPool> pool_;
  std::vector<Charge> charges_;
  int64_t bytes_{0};
};

/// Owns a handle, and closes it.
class Handle {
 public:
  /// Calls a function of rhumb.h whose last parameter receives a handle.
  template <typename Open, typename... Arguments>
  explicit Handle(Open open, const Arguments&... arguments) {
    check(open(arguments..., &id_));
  }

  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  ~Handle() {
    rhumb_free(rhumb_close(id_));
  }

  rhumb_handle id() const {
    return id_;
  }

 private:
  rhumb_handle id_{0};
};

/// A handle that works for a query: an evaluator, an aggregation, an index or a
/// prober. What it holds is reserved from the pool. If it is opened on a
/// driver's thread, the end of that driver's task interrupts its calls.
class QueryHandle {
 public:
  template <typename Open, typename... Arguments>
  QueryHandle(
      memory::MemoryPool* pool,
      Open open,
      const Arguments&... arguments)
      : reservation_(pool), handle_(open, arguments...) {
    attach(*pool);
  }

  /// Calls a function of rhumb.h on the handle, and then reserves what the
  /// handle has come to hold.
  template <typename Function, typename... Arguments>
  void call(Function function, const Arguments&... arguments) {
    check(function(id(), arguments...));
    reserve();
  }

  void reserve();

  rhumb_handle id() const {
    return handle_.id();
  }

 private:
  void attach(const memory::MemoryPool& pool);

  Reservation reservation_;
  const Handle handle_;
  std::optional<folly::CancellationCallback> cancellation_;
};

} // namespace facebook::velox::rhumb
