#include "JoinOperators.h"

namespace facebook::velox::rhumb {
namespace {

// Gives each probe row's matches, or for a left join its want of any, in the
// order of the probe rows, as Velox's own operators do.
class JoinProbe final : public exec::Operator {
 public:
  JoinProbe(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan)
      : Operator(
            driver,
            plan->join.node->outputType(),
            id,
            plan->join.node->id(),
            "RhumbJoinProbe"),
        plan_(std::move(plan)) {}

  void initialize() override {
    Operator::initialize();
    keys_.emplace(plan_->probe, operatorCtx_->execCtx());
    if (plan_->residual) {
      residual_.emplace(std::vector{plan_->residual}, operatorCtx_->execCtx());
    }
  }

  exec::BlockingReason isBlocked(ContinueFuture* future) override {
    if (!build_) {
      const auto published =
          plan_->join.receive(*operatorCtx_->driverCtx(), future);
      if (!published) {
        return exec::BlockingReason::kWaitForJoinBuild;
      }
      const auto& value = published->childAt(0);
      VELOX_CHECK(
          *value->type() == *OPAQUE<BuildSide>(),
          "Another driver adapter has taken the build side of this join.");
      build_ = std::static_pointer_cast<const BuildSide>(
          value->asFlatVector<std::shared_ptr<void>>()->valueAt(0));
      prober_.emplace(pool(), rhumb_open_prober, build_->index->id());
    }
    return exec::BlockingReason::kNotBlocked;
  }

  bool needsInput() const override {
    return build_ && !input_ && !noMoreInput_;
  }

  void addInput(RowVectorPtr input) override {
    if (input->size() == 0) {
      return;
    }
    // A lazy vector loads once, and this one may be in many outputs.
    input->loadedVector();
    input_ = std::move(input);
    numSettledRows_ = 0;
    hasCandidates_ = keys_->read(*input_);
    if (hasCandidates_) {
      prober_->call(rhumb_probe, keys_->batch().get());
    }
  }

  RowVectorPtr getOutput() override {
    if (!input_) {
      return nullptr;
    }
    auto pairs = nextCandidates();
    if (residual_ && pairs.size > 0) {
      keepMatches(pairs);
    }
    if (core::isLeftJoin(plan_->join.type)) {
      pairs = withUnmatchedRows(pairs);
    }
    auto output = pairs.size > 0 ? gather(outputType_, pairs) : nullptr;
    if (!hasCandidates_) {
      input_.reset();
    }
    return output;
  }

  bool isFinished() override {
    return noMoreInput_ && !input_;
  }

  void close() override {
    prober_.reset();
    build_.reset();
    keys_.reset();
    residual_.reset();
    Operator::close();
  }

 private:
  struct Pairs {
    Pairs(vector_size_t capacity, memory::MemoryPool* pool)
        : probeRows(AlignedBuffer::allocate<vector_size_t>(capacity, pool)),
          buildRows(AlignedBuffer::allocate<vector_size_t>(capacity, pool)),
          probe(probeRows->asMutable<vector_size_t>()),
          build(buildRows->asMutable<vector_size_t>()) {}

    void add(vector_size_t probeRow, vector_size_t buildRow) {
      probe[size] = probeRow;
      build[size++] = buildRow;
    }

    BufferPtr probeRows;
    BufferPtr buildRows;
    vector_size_t* probe;
    vector_size_t* build;
    // Marks the pairs that have no build row. It is null in an inner join.
    BufferPtr unmatched;
    vector_size_t size{0};
  };

  // Returns the next pairs that pass rhumb's conjuncts.
  Pairs nextCandidates() {
    const auto capacity = std::max(outputBatchRows(), input_->size());
    Pairs pairs(capacity, pool());
    while (hasCandidates_ && pairs.size < capacity) {
      int32_t count = 0;
      prober_->call(
          rhumb_next_pairs,
          capacity - pairs.size,
          pairs.probe + pairs.size,
          pairs.build + pairs.size,
          &count);
      pairs.size += count;
      hasCandidates_ = count > 0;
    }
    for (vector_size_t i = 0; i < pairs.size; ++i) {
      pairs.probe[i] = keys_->batch().rowAt(pairs.probe[i]);
    }
    return pairs;
  }

  void keepMatches(Pairs& pairs) {
    const auto rows = select(*residual_, *gather(plan_->residualInput, pairs));
    // Not in place, since Velox may still hold the candidates' indices.
    Pairs matches(rows.countSelected(), pool());
    rows.applyToSelected(
        [&](auto i) { matches.add(pairs.probe[i], pairs.build[i]); });
    pairs = std::move(matches);
  }

  // Puts in the probe rows that can now be seen to have no match.
  Pairs withUnmatchedRows(const Pairs& matches) {
    const auto capacity = matches.size + input_->size() - numSettledRows_;
    Pairs all(capacity, pool());
    all.unmatched = allocateNulls(capacity, pool());
    const auto settleUpTo = [&](vector_size_t end) {
      for (; numSettledRows_ < end; ++numSettledRows_) {
        bits::setNull(all.unmatched->asMutable<uint64_t>(), all.size);
        all.add(numSettledRows_, 0);
      }
    };
    for (vector_size_t i = 0; i < matches.size; ++i) {
      settleUpTo(matches.probe[i]);
      all.add(matches.probe[i], matches.build[i]);
      numSettledRows_ = matches.probe[i] + 1;
    }
    if (!hasCandidates_) {
      settleUpTo(input_->size());
    }
    return all;
  }

  RowVectorPtr gather(const RowTypePtr& type, const Pairs& pairs) {
    std::vector<VectorPtr> columns;
    for (const auto& name : type->names()) {
      if (const auto i = plan_->probe.type->getChildIdxIfExists(name)) {
        columns.push_back(
            BaseVector::wrapInDictionary(
                nullptr,
                pairs.probeRows,
                pairs.size,
                BaseVector::loadedVectorShared(input_->childAt(*i))));
      } else {
        columns.push_back(gatherBuild(
            build_->rows->childAt(plan_->keptColumns->getChildIdx(name)),
            pairs));
      }
    }
    return std::make_shared<RowVector>(
        pool(), type, nullptr, pairs.size, std::move(columns));
  }

  VectorPtr gatherBuild(const VectorPtr& column, const Pairs& pairs) {
    // A dictionary lets later expressions work once for each build row, but has
    // them allocate a result as long as the whole build side in each batch.
    constexpr vector_size_t kMaxDictionaryRows = 1 << 16;
    if (column->size() == 0) {
      return BaseVector::createNullConstant(column->type(), pairs.size, pool());
    }
    auto gathered = BaseVector::wrapInDictionary(
        pairs.unmatched, pairs.buildRows, pairs.size, column);
    if (column->size() > kMaxDictionaryRows) {
      BaseVector::flattenVector(gathered);
    }
    return gathered;
  }

  const JoinPlanPtr plan_;
  std::optional<KeyReader> keys_;
  std::optional<exec::ExprSet> residual_;
  std::shared_ptr<const BuildSide> build_;
  std::optional<QueryHandle> prober_;
  // Whether rhumb may have more pairs for 'input_'.
  bool hasCandidates_{false};
  // The rows of 'input_' before this one have matched or been given unmatched.
  vector_size_t numSettledRows_{0};
};

} // namespace

std::unique_ptr<exec::Operator>
makeJoinProbe(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan) {
  return std::make_unique<JoinProbe>(id, driver, std::move(plan));
}

} // namespace facebook::velox::rhumb
