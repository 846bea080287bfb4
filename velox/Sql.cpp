#include "Sql.h"

#include "Types.h"

namespace facebook::velox::rhumb {

std::string callToSql(
    const Signature& signature,
    const std::vector<std::string>& arguments) {
  auto converted = arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!signature.arguments[i]->equivalent(*signature.parameters[i])) {
      converted[i] = fmt::format(
          "CAST({} AS {})", arguments[i], toSql(signature.parameters[i]));
    }
  }
  return fmt::format("{}({})", signature.name, folly::join(", ", converted));
}

std::string SqlWriter::write(const core::TypedExprPtr& expression) {
  // With a cast around each, this is still well within the 1,000 levels that
  // rhumb's parser takes. Further calls make an expression of their own.
  constexpr int64_t kMaxCalls = 200;
  const auto& inputs = expression->inputs();
  const auto* call = dynamic_cast<const core::CallTypedExpr*>(expression.get());
  if (call != nullptr && call->name() == kNestedCalls) {
    auto sql = dynamic_cast<const core::ConstantTypedExpr&>(*inputs.at(0))
                   .value()
                   .value<TypeKind::VARCHAR>();
    const auto numCalls = numCalls_ + std::count(sql.begin(), sql.end(), '(');
    if (numCalls <= kMaxCalls) {
      numCalls_ = numCalls;
      leaves_.insert(leaves_.end(), inputs.begin() + 1, inputs.end());
      return sql;
    }
  }
  // Velox is told that a null in any leaf makes the whole null.
  if (const auto* signature = catalogue_.find(*expression);
      signature != nullptr && !signature->calledOnNull &&
      numCalls_ < kMaxCalls) {
    ++numCalls_;
    std::vector<std::string> arguments;
    arguments.reserve(inputs.size());
    for (const auto& input : inputs) {
      arguments.push_back(write(input));
    }
    return callToSql(*signature, arguments);
  }
  leaves_.push_back(expression);
  return "?";
}

std::string withNames(
    const std::string& sql,
    const std::vector<std::string>& names) {
  std::string named;
  size_t next = 0;
  for (const char character : sql) {
    if (character == '?') {
      named += names.at(next++);
    } else {
      named += character;
    }
  }
  return named;
}

std::string Columns::add(const TypePtr& type) {
  const auto& name = text_.emplace_back(prefix_ + std::to_string(size()));
  columns_.push_back({name.c_str(), text_.emplace_back(toSql(type)).c_str()});
  return name;
}

std::string Constants::add(VectorPtr value) {
  return columns_.add(values_.emplace_back(std::move(value))->type());
}

const rhumb_constants* Constants::lend(memory::MemoryPool* pool) {
  batch_.emplace(values_, SelectivityVector(1), pool);
  lent_ = {columns_.data(), columns_.size(), *batch_->get()};
  return &lent_;
}

} // namespace facebook::velox::rhumb
