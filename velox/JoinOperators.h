// What the two operators of a spatial join share.
#pragma once

#include "Batch.h"
#include "JoinPlan.h"
#include "velox/exec/Operator.h"

namespace facebook::velox::rhumb {

using JoinPlanPtr = std::shared_ptr<const JoinPlan>;

std::unique_ptr<exec::Operator>
makeJoinBuild(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan);

std::unique_ptr<exec::Operator>
makeJoinProbe(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan);

/// The whole build side. Once it is published, probe drivers only read it.
struct BuildSide {
  std::optional<QueryHandle> index;
  /// The plan's kept columns, with a row for each of the index's.
  RowVectorPtr rows;
};

/// Evaluates expressions for the rows of a vector.
inline std::vector<VectorPtr> evaluate(
    exec::ExprSet& expressions,
    const RowVector& input,
    const SelectivityVector& rows) {
  exec::EvalCtx context(expressions.execCtx(), &expressions, &input);
  std::vector<VectorPtr> results;
  expressions.eval(rows, context, results);
  return results;
}

/// Returns the rows for which the one expression is true.
inline SelectivityVector select(
    exec::ExprSet& condition,
    const RowVector& input) {
  SelectivityVector rows(input.size());
  const auto results = evaluate(condition, input, rows);
  const DecodedVector truth(*results[0], rows);
  for (vector_size_t row = 0; row < input.size(); ++row) {
    rows.setValid(row, !truth.isNullAt(row) && truth.valueAt<bool>(row));
  }
  rows.updateBounds();
  return rows;
}

/// Makes rhumb's batches from the vectors of one side.
class KeyReader {
 public:
  KeyReader(const JoinPlan::Side& side, core::ExecCtx* context)
      : keys_(side.keys, context) {
    if (side.filter) {
      filter_.emplace(std::vector{side.filter}, context);
    }
  }

  /// Returns false if no row of the input, which is not empty, can match.
  bool read(const RowVector& input) {
    batch_.reset();
    const auto rows =
        filter_ ? select(*filter_, input) : SelectivityVector(input.size());
    if (!rows.hasSelections()) {
      return false;
    }
    columns_ = evaluate(keys_, input, rows);
    batch_.emplace(columns_, rows, keys_.execCtx()->pool());
    return true;
  }

  /// Is valid until the next read.
  const Batch& batch() const {
    return *batch_;
  }

 private:
  exec::ExprSet keys_;
  std::optional<exec::ExprSet> filter_;
  std::vector<VectorPtr> columns_;
  std::optional<Batch> batch_;
};

} // namespace facebook::velox::rhumb
