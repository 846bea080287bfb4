#pragma once

#include <folly/dynamic.h>

#include "velox/core/PlanNode.h"
#include "velox/parse/ExpressionsParser.h"

namespace facebook::velox::rhumb::test {

/// Makes Velox's plans from the steps that velox/tests/plan_test.go writes.
/// Velox's own parser reads their SQL.
class Planner {
 public:
  Planner(const std::string& prefix, memory::MemoryPool* pool);

  /// Adds a batch to a table, which need not exist.
  void append(const std::string& table, RowVectorPtr batch);

  core::PlanNodePtr plan(const folly::dynamic& steps);

 private:
  using Expressions = std::vector<core::TypedExprPtr>;
  using Fields = std::vector<core::FieldAccessTypedExprPtr>;

  struct Named {
    std::vector<std::string> names;
    Expressions expressions;
  };

  core::PlanNodePtr add(const folly::dynamic& step, core::PlanNodePtr source);
  core::PlanNodePtr select(const folly::dynamic& step);
  core::PlanNodePtr aggregate(
      const folly::dynamic& step,
      core::PlanNodePtr source);
  core::PlanNodePtr window(
      const folly::dynamic& step,
      core::PlanNodePtr source);
  core::PlanNodePtr join(const folly::dynamic& step, core::PlanNodePtr probe);

  // Reads expressions with commas between them, each perhaps with an alias.
  Named parse(const folly::dynamic& sql, const RowTypePtr& input) const;
  Fields fields(const folly::dynamic& sql, const RowTypePtr& input) const;

  std::string nextId() {
    return std::to_string(++numNodes_);
  }

  parse::ParseOptions options_;
  memory::MemoryPool* const pool_;
  std::map<std::string, std::vector<RowVectorPtr>> tables_;
  int64_t numNodes_{0};
};

} // namespace facebook::velox::rhumb::test
