// The spatial join's operators, which take the place of Velox's own as a driver
// is made. The plan stays as it is, and so do the task's pipelines and bridges.
#include "JoinPlan.h"
#include "Registration.h"
#include "Sql.h"
#include "velox/exec/Operator.h"

namespace facebook::velox::rhumb {
namespace {

using JoinPlanPtr = std::shared_ptr<const JoinPlan>;

// Evaluates expressions for the rows of a vector.
std::vector<VectorPtr> evaluate(
    exec::ExprSet& expressions,
    const RowVector& input,
    const SelectivityVector& rows) {
  exec::EvalCtx context(expressions.execCtx(), &expressions, &input);
  std::vector<VectorPtr> results;
  expressions.eval(rows, context, results);
  return results;
}

// Returns the rows for which the one expression is true.
SelectivityVector select(exec::ExprSet& condition, const RowVector& input) {
  SelectivityVector rows(input.size());
  const auto results = evaluate(condition, input, rows);
  const DecodedVector truth(*results[0], rows);
  for (vector_size_t row = 0; row < input.size(); ++row) {
    rows.setValid(row, !truth.isNullAt(row) && truth.valueAt<bool>(row));
  }
  rows.updateBounds();
  return rows;
}

// Makes rhumb's batches from the vectors of one side.
class KeyReader {
 public:
  KeyReader(const JoinPlan::Side& side, core::ExecCtx* context)
      : keys_(side.keys, context) {
    if (side.filter) {
      filter_.emplace(std::vector{side.filter}, context);
    }
  }

  // Returns false if no row of the input, which is not empty, can match.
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

  // Is valid until the next read.
  const Batch& batch() const {
    return *batch_;
  }

 private:
  exec::ExprSet keys_;
  std::optional<exec::ExprSet> filter_;
  std::vector<VectorPtr> columns_;
  std::optional<Batch> batch_;
};

// The whole build side. Once it is published, probe drivers only read it.
struct BuildSide {
  std::optional<QueryHandle> index;
  // The plan's kept columns, with a row for each of the index's.
  RowVectorPtr rows;
};

// Collects a driver's share of the build side. The last driver to finish
// indexes all the shares.
class JoinBuild final : public exec::Operator {
 public:
  JoinBuild(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan)
      : Operator(driver, nullptr, id, plan->join.node->id(), "RhumbJoinBuild"),
        plan_(std::move(plan)) {}

  bool needsInput() const override {
    return !noMoreInput_;
  }

  void addInput(RowVectorPtr input) override {
    if (input->size() > 0) {
      input->loadedVector();
      inputs_.push_back(std::move(input));
    }
  }

  void noMoreInput() override {
    Operator::noMoreInput();
    if (takePeersInputs()) {
      // A bridge carries vectors, so the index crosses as an opaque value.
      auto value = BaseVector::create(OPAQUE<BuildSide>(), 1, pool());
      value->asFlatVector<std::shared_ptr<void>>()->set(0, build());
      plan_->join.publish(
          *operatorCtx_->driverCtx(),
          std::make_shared<RowVector>(
              pool(), ROW({value->type()}), nullptr, 1, std::vector{value}));
    }
  }

  RowVectorPtr getOutput() override {
    return nullptr;
  }

  exec::BlockingReason isBlocked(ContinueFuture* future) override {
    if (!peersFinished_.valid()) {
      return exec::BlockingReason::kNotBlocked;
    }
    *future = std::move(peersFinished_);
    return exec::BlockingReason::kWaitForJoinBuild;
  }

  bool isFinished() override {
    return noMoreInput_ && !peersFinished_.valid();
  }

  void close() override {
    takeInputs();
    Operator::close();
  }

 private:
  // A task that ends closes the drivers that wait, perhaps just as the last
  // driver comes for their inputs.
  std::deque<RowVectorPtr> takeInputs() {
    const std::scoped_lock lock(taking_);
    return std::exchange(inputs_, {});
  }

  // Returns false unless this is the last driver. The others then wait for it.
  bool takePeersInputs() {
    std::vector<ContinuePromise> promises;
    std::vector<std::shared_ptr<exec::Driver>> peers;
    SCOPE_EXIT {
      peers.clear();
      for (auto& promise : promises) {
        promise.setValue();
      }
    };
    if (!operatorCtx_->task()->allPeersFinished(
            planNodeId(),
            operatorCtx_->driver(),
            &peersFinished_,
            promises,
            peers)) {
      return false;
    }
    for (const auto& peer : peers) {
      const auto taken =
          dynamic_cast<JoinBuild&>(*peer->findOperator(planNodeId()))
              .takeInputs();
      inputs_.insert(inputs_.end(), taken.begin(), taken.end());
    }
    return true;
  }

  std::shared_ptr<BuildSide> build() {
    auto side = std::make_shared<BuildSide>();
    openIndex(side->index);
    const auto& columns = plan_->keptColumns;
    side->rows = BaseVector::create<RowVector>(columns, 0, pool());
    side->rows->resize(numRows());
    KeyReader keys(plan_->build, operatorCtx_->execCtx());
    vector_size_t size = 0;
    // Each input goes as soon as it is copied.
    for (; !inputs_.empty(); inputs_.pop_front()) {
      const auto& input = *inputs_.front();
      if (!keys.read(input)) {
        continue;
      }
      const auto& batch = keys.batch();
      side->index->call(rhumb_index_add, batch.get());
      auto ranges = batch.ranges();
      for (auto& range : ranges) {
        range = {range.targetIndex, size + range.sourceIndex, range.count};
      }
      size += batch.size();
      for (column_index_t i = 0; i < columns->size(); ++i) {
        const auto from = plan_->build.type->getChildIdx(columns->nameOf(i));
        side->rows->childAt(i)->copyRanges(
            input.childAt(from)->loadedVector(), ranges);
      }
    }
    side->rows->resize(size);
    side->index->call(rhumb_index_seal);
    return side;
  }

  vector_size_t numRows() const {
    int64_t rows = 0;
    for (const auto& input : inputs_) {
      rows += input->size();
    }
    VELOX_USER_CHECK_LE(
        rows, INT32_MAX, "Partition the spatial join, which is too large.");
    return static_cast<vector_size_t>(rows);
  }

  void openIndex(std::optional<QueryHandle>& index) {
    Columns probe("p");
    Columns build("b");
    for (const auto& key : plan_->probe.keys) {
      probe.add(key->type());
    }
    for (const auto& key : plan_->build.keys) {
      build.add(key->type());
    }
    Constants constants;
    std::vector<std::string> names;
    for (const auto& leaf : plan_->leaves) {
      if (const auto ofProbe = plan_->probe.findKey(*leaf)) {
        names.emplace_back(probe.data()[*ofProbe].name);
      } else if (const auto ofBuild = plan_->build.findKey(*leaf)) {
        names.emplace_back(build.data()[*ofBuild].name);
      } else {
        exec::ExprSet constant({leaf}, operatorCtx_->execCtx());
        const RowVector oneRow(pool(), ROW({}, {}), nullptr, 1, {});
        names.push_back(constants.add(
            evaluate(constant, oneRow, SelectivityVector(1)).at(0)));
      }
    }
    const Handle join(
        rhumb_bind_join_with,
        withNames(plan_->sql, names).c_str(),
        probe.data(),
        probe.size(),
        build.data(),
        build.size(),
        constants.lend(pool()));
    index.emplace(pool(), rhumb_open_index, join.id(), nullptr, 0);
  }

  const JoinPlanPtr plan_;
  std::deque<RowVectorPtr> inputs_;
  std::mutex taking_;
  ContinueFuture peersFinished_{ContinueFuture::makeEmpty()};
};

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

// Puts a T in place of the driver's operator for the node, if rhumb takes that.
// Both pipelines of a join come to the same decision, since it rests on the
// node alone.
template <typename T>
void replaceOperator(
    const Catalogue& catalogue,
    const compatibility::JoinNode& join,
    const exec::DriverFactory& factory,
    exec::Driver& driver) {
  auto plan = JoinPlan::make(catalogue, join);
  const auto* old = plan ? driver.findOperator(join.node->id()) : nullptr;
  if (old != nullptr) {
    const auto id = old->operatorId();
    std::vector<std::unique_ptr<exec::Operator>> replacement;
    replacement.push_back(
        std::make_unique<T>(id, driver.driverCtx(), std::move(plan)));
    factory.replaceOperators(driver, id, id + 1, std::move(replacement));
  }
}

} // namespace

void registerJoins(const Catalogue& catalogue, bool takeOver) {
  const auto adapt = [&catalogue, takeOver](
                         const exec::DriverFactory& factory,
                         exec::Driver& driver) {
    for (const auto& node : factory.planNodes) {
      if (const auto join = compatibility::JoinNode::from(node)) {
        refusePartitionedByPresto(catalogue, *join);
        if (takeOver) {
          replaceOperator<JoinProbe>(catalogue, *join, factory, driver);
        }
      }
    }
    const auto consumer = compatibility::JoinNode::from(factory.consumerNode);
    if (consumer && takeOver) {
      replaceOperator<JoinBuild>(catalogue, *consumer, factory, driver);
    }
    // Other adapters may go on to the driver's other operators.
    return false;
  };
  exec::DriverFactory::registerAdapter({"rhumb", nullptr, adapt});
}

} // namespace facebook::velox::rhumb
