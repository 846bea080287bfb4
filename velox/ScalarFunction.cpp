#include "ScalarFunction.h"

#include "Sql.h"
#include "velox/expression/EvalCtx.h"

namespace facebook::velox::rhumb {
namespace {

void reportRowErrors(
    rhumb_handle evaluator,
    const Batch& batch,
    exec::EvalCtx& context) {
  for (int64_t i = 0;; ++i) {
    rhumb_error* error = nullptr;
    check(rhumb_row_error(evaluator, i, &error));
    if (error == nullptr) {
      return;
    }
    const Owned<rhumb_error> owner(error, rhumb_free);
    context.setStatus(
        batch.rowAt(static_cast<vector_size_t>(error->row)),
        Status::UserError("{}", describe(*error)));
  }
}

} // namespace

void ScalarFunction::open(memory::MemoryPool* pool) const {
  Columns columns("c");
  Constants constants;
  std::vector<std::string> names;
  for (const auto& input : inputs_) {
    if (input.first < names.size()) {
      names.push_back(names[input.first]);
    } else if (input.constant) {
      names.push_back(constants.add(input.constant));
    } else {
      names.push_back(columns.add(input.type));
    }
  }
  const Handle expression(
      rhumb_bind_expression_with,
      withNames(sql_, names).c_str(),
      columns.data(),
      columns.size(),
      constants.lend(pool));
  evaluator_.emplace(
      pool, rhumb_open_evaluator, expression.id(), RHUMB_PRESTO_BYTES);
}

void ScalarFunction::apply(
    const SelectivityVector& rows,
    std::vector<VectorPtr>& args,
    const TypePtr& outputType,
    exec::EvalCtx& context,
    VectorPtr& result) const {
  auto* pool = context.pool();
  context.ensureWritable(rows, outputType, result);
  if (!evaluator_) {
    try {
      open(pool);
    } catch (const VeloxUserError& error) {
      // A bad constant is each row's error, but try() must not hide that a
      // library is missing.
      if (error.errorCode() == error_code::kUnsupported.c_str()) {
        throw;
      }
      context.setErrors(rows, std::current_exception());
      return;
    }
  }

  std::vector<VectorPtr> columns;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].first == i && !inputs_[i].constant) {
      columns.push_back(args[i]);
    }
  }
  const Batch batch(columns, rows, pool);
  ArrowSchema schema;
  ArrowArray array;
  check(rhumb_evaluate(
      evaluator_->id(), batch.get(), RHUMB_TRY, &schema, &array));
  // A row that failed is null.
  const bool mayHaveErrors = array.null_count != 0;
  copyResult(schema, array, batch.ranges(), *result);
  evaluator_->reserve();
  if (mayHaveErrors) {
    reportRowErrors(evaluator_->id(), batch, context);
  }
}

} // namespace facebook::velox::rhumb
