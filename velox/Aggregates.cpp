// The aggregate functions. rhumb holds the states, and each of Velox's groups
// holds only the number of its own.
#include "Batch.h"
#include "Registration.h"
#include "Types.h"
#include "velox/exec/Aggregate.h"

namespace facebook::velox::rhumb {
namespace {

// rhumb frees states only all together, and Velox destroys groups in lots, when
// it flushes, spills or streams. So the groups that are made between two such
// lots share one aggregation, a generation, which goes with the last of them.
class Aggregate final : public exec::Aggregate {
 public:
  Aggregate(const Signature& signature, TypePtr resultType)
      : exec::Aggregate(std::move(resultType)), signature_(signature) {}

  int32_t accumulatorFixedWidthSize() const override {
    return sizeof(State);
  }

  int32_t accumulatorAlignmentSize() const override {
    return alignof(State);
  }

  bool accumulatorUsesExternalMemory() const override {
    return true;
  }

  void addRawInput(
      char** groups,
      const SelectivityVector& rows,
      const std::vector<VectorPtr>& args,
      bool /*mayPushdown*/) override {
    feed(rhumb_aggregate_add, rows, args, [&](auto i) { return groups[i]; });
  }

  void addIntermediateResults(
      char** groups,
      const SelectivityVector& rows,
      const std::vector<VectorPtr>& args,
      bool /*mayPushdown*/) override {
    feed(rhumb_aggregate_merge, rows, args, [&](auto i) { return groups[i]; });
  }

  void addSingleGroupRawInput(
      char* group,
      const SelectivityVector& rows,
      const std::vector<VectorPtr>& args,
      bool /*mayPushdown*/) override {
    feed(rhumb_aggregate_add, rows, args, [&](auto) { return group; });
  }

  void addSingleGroupIntermediateResults(
      char* group,
      const SelectivityVector& rows,
      const std::vector<VectorPtr>& args,
      bool /*mayPushdown*/) override {
    feed(rhumb_aggregate_merge, rows, args, [&](auto) { return group; });
  }

  void extractValues(char** groups, int32_t numGroups, VectorPtr* result)
      override {
    extract(rhumb_aggregate_final, groups, numGroups, **result);
  }

  void extractAccumulators(char** groups, int32_t numGroups, VectorPtr* result)
      override {
    extract(rhumb_aggregate_partial, groups, numGroups, **result);
  }

 private:
  struct State {
    uint32_t generation;
    int32_t number;
  };

  struct Generation {
    std::optional<QueryHandle> aggregation;
    int32_t numGroups{0};
    int32_t numLiveGroups{0};
  };

  void initializeNewGroupsInternal(
      char** groups,
      folly::Range<const vector_size_t*> indices) override {
    if (indices.empty()) {
      return;
    }
    auto& generation = generations_[newest_];
    if (!generation.aggregation) {
      open(generation);
    }
    for (const auto index : indices) {
      *value<State>(groups[index]) = {newest_, generation.numGroups++};
      ++generation.numLiveGroups;
    }
  }

  void destroyInternal(folly::Range<char**> groups) override {
    ++newest_;
    for (auto* group : groups) {
      if (!isInitialized(group)) {
        continue;
      }
      const auto it = generations_.find(value<State>(group)->generation);
      if (it != generations_.end() && --it->second.numLiveGroups == 0) {
        generations_.erase(it);
      }
    }
  }

  // A window may start its one group again after this, without destroying it.
  void clearInternal() override {
    exec::Aggregate::clearInternal();
    generations_.clear();
    ++newest_;
  }

  void open(Generation& generation) {
    if (!function_) {
      std::vector<std::string> types;
      std::vector<const char*> pointers;
      types.reserve(signature_.parameters.size());
      pointers.reserve(signature_.parameters.size());
      for (const auto& type : signature_.parameters) {
        pointers.push_back(types.emplace_back(toSql(type)).c_str());
      }
      function_.emplace(
          rhumb_bind_function,
          signature_.name.c_str(),
          pointers.data(),
          static_cast<int32_t>(pointers.size()));
    }
    generation.aggregation.emplace(
        allocator_->pool(),
        rhumb_open_aggregation,
        function_->id(),
        RHUMB_PRESTO_BYTES);
  }

  template <typename GroupAt>
  void feed(
      decltype(rhumb_aggregate_add) function,
      const SelectivityVector& rows,
      const std::vector<VectorPtr>& args,
      GroupAt groupAt) {
    for (auto& [id, generation] : generations_) {
      numbers_.clear();
      ownRows_ = rows;
      rows.applyToSelected([&, id = id](auto row) {
        if (const auto& state = *value<State>(groupAt(row));
            state.generation == id) {
          numbers_.push_back(state.number);
        } else {
          ownRows_.setValid(row, false);
        }
      });
      if (!numbers_.empty()) {
        ownRows_.updateBounds();
        const Batch batch(args, ownRows_, allocator_->pool());
        generation.aggregation->call(
            function, batch.get(), numbers_.data(), generation.numGroups);
      }
    }
  }

  // Reserves no more for the states, since this is also how Velox spills them.
  void extract(
      decltype(rhumb_aggregate_final) function,
      char** groups,
      int32_t numGroups,
      BaseVector& result) {
    result.resize(numGroups);
    // rhumb gives runs of consecutive groups, which Velox mostly asks for.
    for (int32_t begin = 0, size = 0; begin < numGroups; begin += size) {
      const auto first = *value<State>(groups[begin]);
      for (size = 1; begin + size < numGroups; ++size) {
        const auto next = *value<State>(groups[begin + size]);
        if (next.generation != first.generation ||
            next.number != first.number + size) {
          break;
        }
      }
      ArrowSchema schema;
      ArrowArray array;
      {
        const std::scoped_lock lock(extracting_);
        const auto id = generations_.at(first.generation).aggregation->id();
        check(function(id, first.number, size, &schema, &array));
      }
      copyResult(schema, array, {{0, /*targetIndex=*/begin, size}}, result);
    }
  }

  const Signature& signature_;
  std::optional<Handle> function_;
  std::map<uint32_t, Generation> generations_;
  uint32_t newest_{0};
  // Velox spills from several threads at once.
  std::mutex extracting_;
  // The rows of one generation, and their groups' numbers.
  SelectivityVector ownRows_;
  std::vector<int32_t> numbers_;
};

} // namespace

void registerAggregates(const Catalogue& catalogue) {
  for (const auto& [name, overloads] : catalogue.aggregates) {
    std::vector<exec::AggregateFunctionSignaturePtr> signatures;
    for (const auto& overload : overloads) {
      exec::AggregateFunctionSignatureBuilder builder;
      for (const auto& type : overload.arguments) {
        builder.argumentType(toSql(type));
      }
      builder.intermediateType(toSql(overload.intermediate));
      signatures.push_back(builder.returnType(toSql(overload.result)).build());
    }
    exec::registerAggregateFunction(
        name,
        signatures,
        [&overloads = overloads](
            core::AggregationNode::Step /*step*/,
            const std::vector<TypePtr>& rawTypes,
            const TypePtr& resultType,
            const core::QueryConfig& /*config*/) {
          const auto* overload = findOverload(overloads, rawTypes);
          VELOX_CHECK_NOT_NULL(overload);
          return std::make_unique<Aggregate>(*overload, resultType);
        },
        /*registerCompanionFunctions=*/false,
        /*overwrite=*/true);
  }
}

} // namespace facebook::velox::rhumb
