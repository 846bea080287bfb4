#pragma once

#include "Catalogue.h"
#include "Compatibility.h"

namespace facebook::velox::rhumb {

/// How a join's condition is shared out. rhumb gets the conjuncts that its
/// index can serve, and Velox tests the others on the pairs that pass those.
struct JoinPlan {
  /// What is computed for each row of one side, before any pair is made.
  struct Side {
    /// Returns the number of the key that equals the expression, if any.
    std::optional<size_t> findKey(const core::ITypedExpr& expression) const;

    RowTypePtr type;
    /// False for rows that the condition rules out by themselves, or null if
    /// there is no such test. It keeps a guard such as "kind = 'wkt'" ahead of
    /// the parsing that it guards.
    core::TypedExprPtr filter;
    /// The columns of rhumb's batches.
    std::vector<core::TypedExprPtr> keys;
  };

  /// Returns null unless the join is inner or left, and an index can serve it.
  static std::shared_ptr<const JoinPlan> make(
      const Catalogue& catalogue,
      const compatibility::JoinNode& join);

  compatibility::JoinNode join;
  Side probe;
  Side build;

  /// rhumb's conjuncts, and what their question marks stand for: a key of one
  /// side, or else a constant.
  std::string sql;
  std::vector<core::TypedExprPtr> leaves;

  /// Velox's conjuncts, or null, and the columns that they read.
  core::TypedExprPtr residual;
  RowTypePtr residualInput;

  /// The columns of the build side that are read after it is indexed.
  RowTypePtr keptColumns;
};

/// Throws if the join is a part of one that Presto has partitioned by
/// spatial_partitioning_table_name. The worker gives Velox no KDB tree, without
/// which a pair whose shapes share several partitions would come several times.
void refusePartitionedByPresto(
    const Catalogue& catalogue,
    const compatibility::JoinNode& join);

} // namespace facebook::velox::rhumb
