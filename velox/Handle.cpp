#include "Handle.h"

#include "Compatibility.h"

namespace facebook::velox::rhumb {

std::string describe(const rhumb_error& error) {
  return fmt::format("{}: {}", error.code, error.message);
}

void check(rhumb_error* error) {
  if (error == nullptr) {
    return;
  }
  const Owned<rhumb_error> owner(error, rhumb_free);
  const std::string_view code = error->code;
  if (code == "EXCEEDED_LOCAL_MEMORY_LIMIT") {
    VELOX_MEM_POOL_CAP_EXCEEDED(describe(*error));
  }
  if (code == "NOT_SUPPORTED") {
    VELOX_UNSUPPORTED("{}", describe(*error));
  }
  // try() and constant folding swallow user errors, and must not swallow these.
  // The SQL is the plug-in's own, so a mistake in it is not the user's.
  if (code == "GENERIC_INTERNAL_ERROR" || code == "USER_CANCELED" ||
      code == "SYNTAX_ERROR") {
    VELOX_FAIL("{}", describe(*error));
  }
  VELOX_USER_FAIL("{}", describe(*error));
}

void Reservation::resize(int64_t bytes) {
  refundDownTo(bytes);
  if (const auto more = bytes - bytes_; more > 0) {
    charges_.reserve(bits::nextPowerOfTwo(charges_.size() + 1));
    charges_.push_back({more, compatibility::charge(*pool_, more)});
    bytes_ = bytes;
  }
}

void Reservation::refundDownTo(int64_t bytes) {
  for (; bytes_ > bytes; charges_.pop_back()) {
    const auto& last = charges_.back();
    compatibility::refund(*pool_, last.bytes, last.receipt);
    bytes_ -= last.bytes;
  }
}

void QueryHandle::reserve() {
  // Keeps a handle that grows a little in each call from making many charges.
  constexpr int64_t kGranuleBytes = 64 << 10;
  int64_t bytes = 0;
  check(rhumb_memory(id(), &bytes));
  reservation_.resize(bits::roundUp(bytes, kGranuleBytes));
}

void QueryHandle::attach(const memory::MemoryPool& pool) {
  // The pool hears of growth only after a call, so this stops a runaway within
  // one. It is the query's whole limit, since Velox can spill to make room.
  if (pool.maxCapacity() != memory::kMaxMemory) {
    check(rhumb_set_budget(id(), pool.maxCapacity()));
  }
  if (const auto* thread = exec::driverThreadContext()) {
    cancellation_.emplace(
        thread->driverCtx()->task->getCancellationToken(),
        [id = id()]() noexcept { rhumb_free(rhumb_cancel(id)); });
  }
}

} // namespace facebook::velox::rhumb
