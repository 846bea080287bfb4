#pragma once

#include "Handle.h"
#include "velox/expression/VectorFunction.h"

namespace facebook::velox::rhumb {

/// Evaluates SQL from Sql.h: one call, a cast or nested calls. It keeps rhumb's
/// evaluator from batch to batch, so it serves one expression of one driver.
class ScalarFunction final : public exec::VectorFunction {
 public:
  /// What one question mark stands for, which is the argument of that number.
  struct Input {
    TypePtr type;
    /// Null unless the argument is the same in all batches.
    VectorPtr constant;
    /// The first argument that is known to have the same values.
    size_t first;
  };

  ScalarFunction(std::string sql, std::vector<Input> inputs)
      : sql_(std::move(sql)), inputs_(std::move(inputs)) {}

  void apply(
      const SelectivityVector& rows,
      std::vector<VectorPtr>& args,
      const TypePtr& outputType,
      exec::EvalCtx& context,
      VectorPtr& result) const override;

 private:
  void open(memory::MemoryPool* pool) const;

  const std::string sql_;
  const std::vector<Input> inputs_;
  // Opened by the first batch, since only then is there a pool.
  mutable std::optional<QueryHandle> evaluator_;
};

} // namespace facebook::velox::rhumb
