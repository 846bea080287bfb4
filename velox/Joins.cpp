// Puts the spatial join's operators in place of Velox's own as a driver is
// made. The plan stays as it is, and so do the task's pipelines and bridges.
#include "JoinOperators.h"
#include "Registration.h"

namespace facebook::velox::rhumb {
namespace {

// Replaces the driver's operator for the node, if rhumb takes that.
// Both pipelines of a join come to the same decision, since it rests on the
// node alone.
void replaceOperator(
    decltype(makeJoinBuild) make,
    const Catalogue& catalogue,
    const compatibility::JoinNode& join,
    const exec::DriverFactory& factory,
    exec::Driver& driver) {
  auto plan = JoinPlan::make(catalogue, join);
  const auto* old = plan ? driver.findOperator(join.node->id()) : nullptr;
  if (old != nullptr) {
    const auto id = old->operatorId();
    std::vector<std::unique_ptr<exec::Operator>> replacement;
    replacement.push_back(make(id, driver.driverCtx(), std::move(plan)));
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
          replaceOperator(makeJoinProbe, catalogue, *join, factory, driver);
        }
      }
    }
    const auto consumer = compatibility::JoinNode::from(factory.consumerNode);
    if (consumer && takeOver) {
      replaceOperator(makeJoinBuild, catalogue, *consumer, factory, driver);
    }
    // Other adapters may go on to the driver's other operators.
    return false;
  };
  exec::DriverFactory::registerAdapter({"rhumb", nullptr, adapt});
}

} // namespace facebook::velox::rhumb
