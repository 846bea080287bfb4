// Rewrites nested calls of rhumb's functions into one expression, in which no
// geometry is serialized.
#include "Compatibility.h"
#include "Registration.h"
#include "ScalarFunction.h"
#include "Sql.h"
#include "velox/expression/ConstantExpr.h"
#include "velox/expression/SpecialFormRegistry.h"

namespace facebook::velox::rhumb {
namespace {

core::TypedExprPtr rewrite(
    const Catalogue& catalogue,
    const core::TypedExprPtr& expression) {
  // Presto's sidecar also rewrites expressions, and sends them to a coordinator
  // that knows no such special form. It has no drivers.
  if (exec::driverThreadContext() == nullptr ||
      catalogue.find(*expression) == nullptr) {
    return nullptr;
  }
  SqlWriter writer(catalogue);
  auto sql = writer.write(expression);
  if (writer.numCalls() < 2) {
    return nullptr;
  }
  std::vector<core::TypedExprPtr> inputs{
      std::make_shared<core::ConstantTypedExpr>(VARCHAR(), std::move(sql))};
  inputs.insert(inputs.end(), writer.leaves().begin(), writer.leaves().end());
  return std::make_shared<core::CallTypedExpr>(
      expression->type(), std::move(inputs), std::string(kNestedCalls));
}

VectorPtr constantOf(const exec::Expr& expression) {
  const auto* constant = dynamic_cast<const exec::ConstantExpr*>(&expression);
  return constant != nullptr ? constant->value() : nullptr;
}

// A special form, because only that takes its result type from the call.
class NestedCalls final : public exec::FunctionCallToSpecialForm {
 public:
  TypePtr resolveType(const std::vector<TypePtr>& /*argTypes*/) override {
    VELOX_USER_FAIL("Function is not for use in SQL: {}", kNestedCalls);
  }

  exec::ExprPtr constructSpecialForm(
      const TypePtr& type,
      std::vector<exec::ExprPtr>&& compiledChildren,
      bool trackCpuUsage,
      const core::QueryConfig& /*config*/) override {
    auto leaves = std::move(compiledChildren);
    const auto text = constantOf(*leaves.at(0));
    VELOX_CHECK_NOT_NULL(text);
    const auto sql = text->as<SimpleVector<StringView>>()->valueAt(0).str();
    leaves.erase(leaves.begin());

    std::vector<ScalarFunction::Input> inputs;
    for (const auto& leaf : leaves) {
      // Velox compiles equal expressions into one object.
      const auto first = std::find(leaves.begin(), leaves.end(), leaf);
      inputs.push_back(
          {leaf->type(),
           constantOf(*leaf),
           static_cast<size_t>(first - leaves.begin())});
    }
    return std::make_shared<exec::Expr>(
        type,
        std::move(leaves),
        std::make_shared<ScalarFunction>(sql, std::move(inputs)),
        exec::VectorFunctionMetadata{},
        sql,
        trackCpuUsage);
  }
};

} // namespace

void registerNestedCalls(const Catalogue& catalogue) {
  exec::registerFunctionCallToSpecialForm(
      std::string(kNestedCalls), std::make_unique<NestedCalls>());
  compatibility::registerRewrite(
      [&catalogue](const core::TypedExprPtr& expression) {
        return rewrite(catalogue, expression);
      });
}

} // namespace facebook::velox::rhumb
