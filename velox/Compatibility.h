// All that differs between the Velox in pyvelox 0.2.0, of April 2025, and that
// of August 2026. Each difference is detected by itself, since they came one by
// one.
#pragma once

#include "velox/core/PlanNode.h"
#include "velox/exec/NestedLoopJoinBuild.h"
#include "velox/exec/Task.h"
#include "velox/expression/CastExpr.h"
#include "velox/expression/VectorFunction.h"

#if __has_include("velox/exec/SpatialJoinBuild.h")
#define RHUMB_VELOX_HAS_SPATIAL_JOIN
#include "velox/exec/SpatialJoinBuild.h"
#endif
#if __has_include("velox/expression/ExprRewriteRegistry.h")
#define RHUMB_VELOX_HAS_REWRITE_REGISTRY
#include "velox/expression/ExprRewriteRegistry.h"
#endif
#if __has_include("velox/type/CastRegistry.h")
#define RHUMB_VELOX_HAS_CAST_RULES
#include "velox/type/CastRegistry.h"
#endif

namespace facebook::velox::rhumb::compatibility {

namespace detail {
template <typename Register>
struct FactoryOf;
template <typename Factory>
struct FactoryOf<bool (*)(const std::string&, std::unique_ptr<const Factory>)> {
  using Type = Factory;
};

template <typename Pool, typename = void>
inline constexpr bool kCountsExternalMemory = false;
template <typename Pool>
inline constexpr bool kCountsExternalMemory<
    Pool,
    std::void_t<decltype(&Pool::reportExternalAllocation)>> = true;
} // namespace detail

/// CustomTypeFactories, which became CustomTypeFactory.
using TypeFactory = detail::FactoryOf<decltype(&registerCustomType)>::Type;

/// A type's casts, which say for themselves what they support unless Velox has
/// a registry of cast rules.
class CastOperator : public exec::CastOperator {
#ifndef RHUMB_VELOX_HAS_CAST_RULES
 public:
  bool isSupportedFromType(const TypePtr& other) const override {
    return supports(*other, *type());
  }

  bool isSupportedToType(const TypePtr& other) const override {
    return supports(*type(), *other);
  }
#endif

 protected:
  virtual TypePtr type() const = 0;
  virtual bool supports(const Type& from, const Type& to) const = 0;
};

inline void allowCast(
    [[maybe_unused]] const Type& from,
    [[maybe_unused]] const Type& to) {
#ifdef RHUMB_VELOX_HAS_CAST_RULES
  registerCastRules({{.fromType = from.name(), .toType = to.name()}});
#endif
}

/// The older Velox rewrites from the root down, and the newer from the leaves
/// up and more than once.
inline void registerRewrite(
    std::function<core::TypedExprPtr(const core::TypedExprPtr&)> rewrite) {
#ifdef RHUMB_VELOX_HAS_REWRITE_REGISTRY
  expression::ExprRewriteRegistry::instance().registerRewrite(
      std::move(rewrite));
#else
  exec::registerExpressionRewrite(std::move(rewrite));
#endif
}

/// Counts bytes that are held elsewhere as the pool's, or throws if the query
/// has no room. Returns a receipt for refund(). A pool that counts only its own
/// memory is asked for a block, which is never touched.
template <typename Pool>
void* charge(Pool& pool, int64_t bytes) {
  if constexpr (detail::kCountsExternalMemory<Pool>) {
    pool.reportExternalAllocation(bytes);
    return nullptr;
  } else {
    return pool.allocate(bytes);
  }
}

template <typename Pool>
void refund(Pool& pool, int64_t bytes, [[maybe_unused]] void* receipt) {
  if constexpr (detail::kCountsExternalMemory<Pool>) {
    pool.reportExternalFree(bytes);
  } else {
    pool.free(receipt, bytes);
  }
}

/// A NestedLoopJoinNode or a SpatialJoinNode.
struct JoinNode {
  core::PlanNodePtr node;
  core::JoinType type;
  /// Null for a cross join.
  core::TypedExprPtr condition;

  /// Returns nullopt for any other node, and for null.
  static std::optional<JoinNode> from(const core::PlanNodePtr& node) {
#ifdef RHUMB_VELOX_HAS_SPATIAL_JOIN
    if (const auto* join =
            dynamic_cast<const core::SpatialJoinNode*>(node.get())) {
      return JoinNode{node, join->joinType(), join->joinCondition()};
    }
#endif
    if (const auto* join =
            dynamic_cast<const core::NestedLoopJoinNode*>(node.get())) {
      return JoinNode{node, join->joinType(), join->joinCondition()};
    }
    return std::nullopt;
  }

  /// Hands a vector to the probe side, by the bridge that the task has made for
  /// the node.
  void publish(const exec::DriverCtx& driver, RowVectorPtr vector) const {
#ifdef RHUMB_VELOX_HAS_SPATIAL_JOIN
    if (dynamic_cast<const core::SpatialJoinNode*>(node.get()) != nullptr) {
      driver.task->getSpatialJoinBridge(driver.splitGroupId, node->id())
          ->setData({{std::move(vector)}, nullptr});
      return;
    }
#endif
    driver.task->getNestedLoopJoinBridge(driver.splitGroupId, node->id())
        ->setData({std::move(vector)});
  }

  /// Returns what was published, or else null and a future to wait for.
  RowVectorPtr receive(const exec::DriverCtx& driver, ContinueFuture* future)
      const {
#ifdef RHUMB_VELOX_HAS_SPATIAL_JOIN
    if (dynamic_cast<const core::SpatialJoinNode*>(node.get()) != nullptr) {
      auto result =
          driver.task->getSpatialJoinBridge(driver.splitGroupId, node->id())
              ->dataOrFuture(future);
      return result ? result->buildVectors.at(0) : nullptr;
    }
#endif
    auto vectors =
        driver.task->getNestedLoopJoinBridge(driver.splitGroupId, node->id())
            ->dataOrFuture(future);
    return vectors ? vectors->at(0) : nullptr;
  }
};

} // namespace facebook::velox::rhumb::compatibility
