#include "JoinOperators.h"
#include "Sql.h"

namespace facebook::velox::rhumb {
namespace {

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

} // namespace

std::unique_ptr<exec::Operator>
makeJoinBuild(int32_t id, exec::DriverCtx* driver, JoinPlanPtr plan) {
  return std::make_unique<JoinBuild>(id, driver, std::move(plan));
}

} // namespace facebook::velox::rhumb
