#include "JoinPlan.h"

#include <set>

#include "Sql.h"
#include "velox/functions/FunctionRegistry.h"

namespace facebook::velox::rhumb {
namespace {

using Expressions = std::vector<core::TypedExprPtr>;
using Names = std::set<std::string>;

// Returns the function's name, or nothing if the expression is no call.
std::string nameOfCall(const core::ITypedExpr& expression) {
  const auto* call = dynamic_cast<const core::CallTypedExpr*>(&expression);
  return call != nullptr ? exec::sanitizeName(call->name()) : "";
}

template <typename Visit>
void forEachPart(const core::ITypedExpr& expression, const Visit& visit) {
  visit(expression);
  if (const auto* lambda =
          dynamic_cast<const core::LambdaTypedExpr*>(&expression)) {
    forEachPart(*lambda->body(), visit);
  }
  for (const auto& input : expression.inputs()) {
    forEachPart(*input, visit);
  }
}

// The names of a lambda's parameters are among the result, which errs on the
// safe side.
Names columnsOf(const core::ITypedExpr& expression) {
  Names names;
  forEachPart(expression, [&](const auto& part) {
    const auto* field = dynamic_cast<const core::FieldAccessTypedExpr*>(&part);
    if (field != nullptr && field->isInputColumn()) {
      names.insert(field->name());
    }
  });
  return names;
}

bool reads(const core::ITypedExpr& expression, const RowType& side) {
  const auto names = columnsOf(expression);
  return std::any_of(names.begin(), names.end(), [&](const auto& name) {
    return side.containsChild(name);
  });
}

bool isRandom(const core::ITypedExpr& expression) {
  bool random = false;
  forEachPart(expression, [&](const auto& part) {
    random |= !isDeterministic(nameOfCall(part)).value_or(true);
  });
  return random;
}

RowTypePtr pickColumns(const RowType& type, const Names& wanted) {
  std::vector<std::string> names;
  std::vector<TypePtr> types;
  for (const auto& name : type.names()) {
    if (wanted.count(name) > 0) {
      names.push_back(name);
      types.push_back(type.findChild(name));
    }
  }
  return ROW(std::move(names), std::move(types));
}

void addConjuncts(const core::TypedExprPtr& condition, Expressions& conjuncts) {
  if (nameOfCall(*condition) != "and") {
    conjuncts.push_back(condition);
    return;
  }
  for (const auto& input : condition->inputs()) {
    addConjuncts(input, conjuncts);
  }
}

core::TypedExprPtr booleanCall(const std::string& name, Expressions inputs) {
  return std::make_shared<core::CallTypedExpr>(
      BOOLEAN(), std::move(inputs), name);
}

core::TypedExprPtr allOf(const Expressions& conjuncts) {
  if (conjuncts.size() < 2) {
    return conjuncts.empty() ? nullptr : conjuncts[0];
  }
  return booleanCall("and", conjuncts);
}

// A row for which the conjuncts fail or are null is kept, for the residual to
// judge if it is ever in a pair.
core::TypedExprPtr filterOf(const Expressions& conjuncts) {
  if (conjuncts.empty()) {
    return nullptr;
  }
  return booleanCall(
      "coalesce",
      {booleanCall("try", {allOf(conjuncts)}),
       std::make_shared<core::ConstantTypedExpr>(BOOLEAN(), true)});
}

// Writes one conjunct as SQL, if it is of a form that rhumb's index may serve.
class ConjunctWriter {
 public:
  ConjunctWriter(const Catalogue& catalogue, const core::TypedExprPtr& conjunct)
      : catalogue_(catalogue), writer_(catalogue), role_(roleOf(*conjunct)) {
    if (role_ != JoinRole::kNone || isEqualKeys(*conjunct)) {
      sql_ = write(conjunct);
    }
  }

  // Is empty for a conjunct of any other form.
  const std::string& sql() const {
    return sql_;
  }

  const Expressions& leaves() const {
    return writer_.leaves();
  }

  // Is kNone for equal keys, which only help beside a spatial conjunct.
  JoinRole role() const {
    return role_;
  }

 private:
  // Returns the SQL of an operator through which a distance or a predicate can
  // still be indexed, with question marks for its operands. Else it is null.
  const std::string* operatorOf(const core::ITypedExpr& expression) const {
    static const std::map<std::string, std::string> kOperators{
        {"eq", "(? = ?)"},
        {"lt", "(? < ?)"},
        {"lte", "(? <= ?)"},
        {"gt", "(? > ?)"},
        {"gte", "(? >= ?)"},
        {"between", "(? BETWEEN ? AND ?)"},
        {"multiply", "(? * ?)"},
        {"divide", "(? / ?)"}};
    const auto name = nameOfCall(expression);
    const auto& prefix = catalogue_.prefix;
    return name.compare(0, prefix.size(), prefix) == 0
        ? folly::get_ptr(kOperators, name.substr(prefix.size()))
        : nullptr;
  }

  JoinRole roleOf(const core::ITypedExpr& expression) const {
    if (const auto* signature = catalogue_.find(expression)) {
      return signature->joinRole;
    }
    if (operatorOf(expression) != nullptr) {
      for (const auto& input : expression.inputs()) {
        if (const auto role = roleOf(*input); role != JoinRole::kNone) {
          return role;
        }
      }
    }
    return JoinRole::kNone;
  }

  // Only columns, which cannot fail, of types that both compare alike.
  bool isEqualKeys(const core::ITypedExpr& expression) const {
    const auto& inputs = expression.inputs();
    return nameOfCall(expression) == catalogue_.prefix + "eq" &&
        std::all_of(inputs.begin(), inputs.end(), [](const auto& input) {
             const auto& type = *input->type();
             return core::TypedExprs::isFieldAccess(input) &&
                 (type == *INTEGER() || type == *BIGINT() ||
                  type == *VARCHAR());
           });
  }

  std::string write(const core::TypedExprPtr& expression) {
    const auto* sql = operatorOf(*expression);
    if (sql == nullptr ||
        (roleOf(*expression) == JoinRole::kNone && !isEqualKeys(*expression))) {
      return writer_.write(expression);
    }
    std::vector<std::string> operands;
    for (const auto& input : expression->inputs()) {
      operands.push_back(write(input));
    }
    return withNames(*sql, operands);
  }

  const Catalogue& catalogue_;
  SqlWriter writer_;
  const JoinRole role_;
  std::string sql_;
};

void addKey(const core::TypedExprPtr& leaf, JoinPlan::Side& side) {
  if (reads(*leaf, *side.type) && !side.findKey(*leaf)) {
    side.keys.push_back(leaf);
  }
}

} // namespace

std::optional<size_t> JoinPlan::Side::findKey(
    const core::ITypedExpr& expression) const {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (*keys[i] == expression) {
      return i;
    }
  }
  return std::nullopt;
}

// static
std::shared_ptr<const JoinPlan> JoinPlan::make(
    const Catalogue& catalogue,
    const compatibility::JoinNode& join) {
  // Parts of the condition are computed once a row rather than once a pair.
  if (!join.condition || isRandom(*join.condition) ||
      !(core::isInnerJoin(join.type) || core::isLeftJoin(join.type))) {
    return nullptr;
  }
  auto plan = std::make_shared<JoinPlan>();
  plan->join = join;
  const auto& probe = plan->probe.type = join.node->sources()[0]->outputType();
  const auto& build = plan->build.type = join.node->sources()[1]->outputType();
  const auto readsBoth = [&](const auto& expression) {
    return reads(*expression, *probe) && reads(*expression, *build);
  };

  Expressions conjuncts;
  addConjuncts(join.condition, conjuncts);
  std::vector<std::string> sql;
  std::set<JoinRole> roles;
  Expressions residual;
  Expressions ofProbe;
  Expressions ofBuild;
  for (const auto& conjunct : conjuncts) {
    if (!readsBoth(conjunct)) {
      (reads(*conjunct, *build) ? ofBuild : ofProbe).push_back(conjunct);
      residual.push_back(conjunct);
      continue;
    }
    const ConjunctWriter written(catalogue, conjunct);
    const auto& leaves = written.leaves();
    if (written.sql().empty() ||
        std::any_of(leaves.begin(), leaves.end(), readsBoth)) {
      residual.push_back(conjunct);
      continue;
    }
    sql.push_back(written.sql());
    roles.insert(written.role());
    plan->leaves.insert(plan->leaves.end(), leaves.begin(), leaves.end());
  }
  roles.erase(JoinRole::kNone);
  if (roles.empty()) {
    return nullptr;
  }

  plan->sql = folly::join(" AND ", sql);
  for (const auto& leaf : plan->leaves) {
    addKey(leaf, plan->probe);
    addKey(leaf, plan->build);
  }
  plan->probe.filter = filterOf(ofProbe);
  // The nearest rows are chosen before any other conjunct applies.
  if (roles.count(JoinRole::kNearest) == 0) {
    plan->build.filter = filterOf(ofBuild);
  }
  plan->residual = allOf(residual);
  auto kept = plan->residual ? columnsOf(*plan->residual) : Names{};
  plan->residualInput = pickColumns(*probe->unionWith(build), kept);
  const auto& output = join.node->outputType()->names();
  kept.insert(output.begin(), output.end());
  plan->keptColumns = pickColumns(*build, kept);
  return plan;
}

// Presto leaves no unread column in a plan but these, which it calls pid,
// pid_1 and so on.
void refusePartitionedByPresto(
    const Catalogue& catalogue,
    const compatibility::JoinNode& join) {
  bool isSpatial = false;
  if (join.condition) {
    forEachPart(*join.condition, [&](const auto& part) {
      isSpatial |= catalogue.find(part) != nullptr;
    });
  }
  if (!isSpatial) {
    return;
  }
  const auto read = columnsOf(*join.condition);
  for (const auto& source : join.node->sources()) {
    const auto& names = source->outputType()->names();
    if (std::none_of(names.begin(), names.end(), [&](const auto& name) {
          return (name == "pid" || name.rfind("pid_", 0) == 0) &&
              read.count(name) == 0 &&
              !join.node->outputType()->containsChild(name);
        })) {
      return;
    }
  }
  VELOX_UNSUPPORTED(
      "A native worker is not given the KDB tree of a partitioned spatial "
      "join, and would repeat rows. Unset the session property "
      "spatial_partitioning_table_name.");
}

} // namespace facebook::velox::rhumb
