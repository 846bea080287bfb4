#include "Planner.h"

#include "velox/exec/Aggregate.h"
#include "velox/exec/AggregateFunctionRegistry.h"
#include "velox/exec/RoundRobinPartitionFunction.h"
#include "velox/parse/Expressions.h"
#include "velox/vector/LazyVector.h"

namespace facebook::velox::rhumb::test {
namespace {

// Returns three rows of the value. A gap makes the middle one null, unless the
// vector is a constant, and Velox then selects only the other two.
VectorPtr
encode(const VectorPtr& value, const std::string& encoding, bool gap) {
  if (encoding == "constant") {
    return BaseVector::wrapInConstant(3, 0, value);
  }
  auto flat = BaseVector::create(value->type(), 3, value->pool());
  for (vector_size_t row = 0; row < 3; ++row) {
    flat->copy(value.get(), row, 0, 1);
  }
  if (gap) {
    flat->setNull(1, true);
  }
  if (encoding == "flat") {
    return flat;
  }
  // Each column has indices of its own, so Velox cannot take them all off.
  auto indices = allocateIndices(3, value->pool());
  std::copy_n(std::array{2, 1, 2}.begin(), 3, indices->asMutable<int32_t>());
  return BaseVector::wrapInDictionary(nullptr, indices, 3, flat);
}

// Returns the expression with a new column of 'input' for each literal.
core::TypedExprPtr withoutLiterals(
    const core::TypedExprPtr& expression,
    const std::string& encoding,
    bool gap,
    memory::MemoryPool* pool,
    std::vector<VectorPtr>& input) {
  const auto& type = expression->type();
  if (const auto literal = core::TypedExprs::asConstant(expression)) {
    input.push_back(encode(literal->toConstantVector(pool), encoding, gap));
    return std::make_shared<core::FieldAccessTypedExpr>(
        type, "c" + std::to_string(input.size() - 1));
  }
  // A null in an array would be an error rather than a gap.
  gap &= !type->isArray();
  std::vector<core::TypedExprPtr> inputs;
  for (const auto& part : expression->inputs()) {
    inputs.push_back(withoutLiterals(part, encoding, gap, pool, input));
  }
  const auto* any = expression.get();
  if (const auto* call = dynamic_cast<const core::CallTypedExpr*>(any)) {
    return std::make_shared<core::CallTypedExpr>(type, inputs, call->name());
  }
  if (const auto* cast = dynamic_cast<const core::CastTypedExpr*>(any)) {
    return std::make_shared<core::CastTypedExpr>(
        type, inputs, cast->nullOnFailure());
  }
  return expression;
}

class Loader final : public VectorLoader {
 public:
  explicit Loader(VectorPtr values) : values_(std::move(values)) {}

 private:
  // A reader of files would push the values into the hook, if there is one.
  void loadInternal(
      RowSet /*rows*/,
      ValueHook* hook,
      vector_size_t /*resultSize*/,
      VectorPtr* result) override {
    VELOX_CHECK_NULL(hook);
    *result = values_;
  }

  const VectorPtr values_;
};

RowVectorPtr makeLazy(const RowVectorPtr& batch) {
  auto columns = batch->children();
  for (auto& column : columns) {
    column = std::make_shared<LazyVector>(
        batch->pool(),
        column->type(),
        batch->size(),
        std::make_unique<Loader>(column));
  }
  return std::make_shared<RowVector>(
      batch->pool(), batch->type(), nullptr, batch->size(), columns);
}

std::vector<TypePtr> typesOf(const std::vector<core::TypedExprPtr>& all) {
  std::vector<TypePtr> types;
  types.reserve(all.size());
  for (const auto& expression : all) {
    types.push_back(expression->type());
  }
  return types;
}

} // namespace

Planner::Planner(const std::string& prefix, memory::MemoryPool* pool)
    : pool_(pool) {
  options_.parseIntegerAsBigint = false;
  options_.functionPrefix = prefix;
}

void Planner::append(const std::string& table, RowVectorPtr batch) {
  tables_[table].push_back(std::move(batch));
}

core::PlanNodePtr Planner::plan(const folly::dynamic& steps) {
  core::PlanNodePtr node;
  for (const auto& step : steps) {
    node = add(step, node);
  }
  return node;
}

core::PlanNodePtr Planner::add(
    const folly::dynamic& step,
    core::PlanNodePtr source) {
  const auto& kind = step["kind"].getString();
  if (kind == "table" || kind == "lazy table") {
    auto batches = tables_.at(step["name"].getString());
    if (kind != "table") {
      std::transform(batches.begin(), batches.end(), batches.begin(), makeLazy);
    }
    return std::make_shared<core::ValuesNode>(nextId(), batches);
  }
  if (kind == "select") {
    return select(step);
  }
  const auto input = source->outputType();
  if (kind == "project") {
    auto [names, expressions] = parse(step["sql"], input);
    return std::make_shared<core::ProjectNode>(
        nextId(), names, expressions, source);
  }
  if (kind == "filter") {
    return std::make_shared<core::FilterNode>(
        nextId(), parse(step["sql"], input).expressions.at(0), source);
  }
  if (kind == "spread") {
    return std::make_shared<core::LocalPartitionNode>(
        nextId(),
        core::LocalPartitionNode::Type::kRepartition,
        /*scaleWriter=*/false,
        std::make_shared<exec::RoundRobinPartitionFunctionSpec>(),
        std::vector{source});
  }
  if (kind == "gather") {
    return core::LocalPartitionNode::gather(nextId(), {source});
  }
  if (kind == "unnest") {
    return std::make_shared<core::UnnestNode>(
        nextId(),
        fields(step["keys"], input),
        fields(step["sql"], input),
        std::vector{step["name"].getString()},
        std::nullopt,
        source);
  }
  if (kind == "aggregate") {
    return aggregate(step, std::move(source));
  }
  if (kind == "window") {
    return window(step, std::move(source));
  }
  VELOX_CHECK_EQ(kind, "join");
  return join(step, std::move(source));
}

core::PlanNodePtr Planner::select(const folly::dynamic& step) {
  auto [names, expressions] = parse(step["sql"], ROW({}, {}));
  std::vector<VectorPtr> columns;
  if (const auto& encoding = step["name"].getString(); encoding != "literal") {
    for (auto& expression : expressions) {
      expression =
          withoutLiterals(expression, encoding, /*gap=*/true, pool_, columns);
    }
  }
  std::vector<std::string> columnNames;
  std::vector<TypePtr> types;
  for (const auto& column : columns) {
    columnNames.push_back("c" + std::to_string(types.size()));
    types.push_back(column->type());
  }
  const auto input = std::make_shared<RowVector>(
      pool_,
      ROW(std::move(columnNames), std::move(types)),
      nullptr,
      3,
      columns);
  return std::make_shared<core::ProjectNode>(
      nextId(),
      names,
      expressions,
      std::make_shared<core::ValuesNode>(nextId(), std::vector{input}));
}

// The result is called "state" after a partial step, and otherwise "result".
core::PlanNodePtr Planner::aggregate(
    const folly::dynamic& step,
    core::PlanNodePtr source) {
  const auto input = source->outputType();
  const auto stage =
      core::AggregationNode::stepFromName(step["stage"].asString());
  const auto name = options_.functionPrefix + step["name"].getString();
  const auto arguments = parse(step["sql"], input).expressions;
  core::AggregationNode::Aggregate call;
  call.rawInputTypes = typesOf(arguments);
  // A later step takes its types from the partial one, if that is in the plan.
  for (auto node = source; !exec::isRawInput(stage) && !node->sources().empty();
       node = node->sources()[0]) {
    if (const auto* partial =
            dynamic_cast<const core::AggregationNode*>(node.get())) {
      call.rawInputTypes = partial->aggregates()[0].rawInputTypes;
      break;
    }
  }
  const auto [result, state] =
      exec::resolveAggregateFunction(name, call.rawInputTypes);
  const bool givesState = exec::isPartialOutput(stage);
  call.call = std::make_shared<core::CallTypedExpr>(
      givesState ? state : result, arguments, name);
  if (const auto mask = fields(step["mask"], input); !mask.empty()) {
    call.mask = mask[0];
  }
  const auto keys = fields(step["keys"], input);
  return std::make_shared<core::AggregationNode>(
      nextId(),
      stage,
      keys,
      step["sorted"].asBool() ? keys : Fields{},
      std::vector<std::string>{givesState ? "state" : "result"},
      std::vector{call},
      /*ignoreNullKeys=*/false,
      std::move(source));
}

// Adds the column "result": an aggregate of each row and the one before it.
core::PlanNodePtr Planner::window(
    const folly::dynamic& step,
    core::PlanNodePtr source) {
  using Node = core::WindowNode;
  const auto input = source->outputType();
  const auto name = options_.functionPrefix + step["name"].getString();
  const auto arguments = parse(step["sql"], input).expressions;
  const Node::Function function{
      std::make_shared<core::CallTypedExpr>(
          exec::resolveAggregateFunction(name, typesOf(arguments)).first,
          arguments,
          name),
      {Node::WindowType::kRows,
       Node::BoundType::kPreceding,
       parse("1", input).expressions[0],
       Node::BoundType::kCurrentRow,
       nullptr},
      /*ignoreNulls=*/false};
  return std::make_shared<Node>(
      nextId(),
      Fields{},
      fields(step["keys"], input),
      std::vector{core::SortOrder(true, true)},
      std::vector<std::string>{"result"},
      std::vector{function},
      /*inputsSorted=*/false,
      std::move(source));
}

core::PlanNodePtr Planner::join(
    const folly::dynamic& step,
    core::PlanNodePtr probe) {
  auto build = plan(step["build"]);
  const auto both = probe->outputType()->unionWith(build->outputType());
  auto [names, output] = parse(step["keys"], both);
  return std::make_shared<core::NestedLoopJoinNode>(
      nextId(),
      core::joinTypeFromName(step["name"].getString()),
      parse(step["sql"], both).expressions.at(0),
      std::move(probe),
      std::move(build),
      ROW(std::move(names), typesOf(output)));
}

Planner::Named Planner::parse(
    const folly::dynamic& sql,
    const RowTypePtr& input) const {
  Named named;
  if (sql.empty()) {
    return named;
  }
  for (const auto& parsed :
       parse::parseMultipleExpressions(sql.getString(), options_)) {
    auto typed = core::Expressions::inferTypes(parsed, input, pool_);
    const auto field = core::TypedExprs::asFieldAccess(typed);
    named.names.push_back(parsed->alias().value_or(
        field ? field->name() : "_col" + std::to_string(named.names.size())));
    named.expressions.push_back(std::move(typed));
  }
  return named;
}

Planner::Fields Planner::fields(
    const folly::dynamic& sql,
    const RowTypePtr& input) const {
  Fields fields;
  for (const auto& expression : parse(sql, input).expressions) {
    fields.push_back(core::TypedExprs::asFieldAccess(expression));
  }
  return fields;
}

} // namespace facebook::velox::rhumb::test
