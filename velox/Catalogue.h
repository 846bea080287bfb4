// What rhumb says that it offers, in Velox's types.
#pragma once

#include "velox/core/Expressions.h"
#include "velox/expression/FunctionSignature.h"

namespace facebook::velox::rhumb {

/// What an index can make of a function in a join's condition.
enum class JoinRole : uint8_t { kNone, kPredicate, kDistance, kNearest };

struct Signature {
  /// rhumb's name for the function, which has no prefix.
  std::string name;
  /// The types that Velox passes.
  std::vector<TypePtr> arguments;
  /// The types that rhumb takes, which may be integers of other widths.
  std::vector<TypePtr> parameters;
  TypePtr result;
  /// Null unless the function is an aggregate.
  TypePtr intermediate;
  bool calledOnNull{false};
  JoinRole joinRole{JoinRole::kNone};
};

using SignaturesByName = std::map<std::string, std::vector<Signature>>;

/// Never changes once it is made, and is shared by all threads.
struct Catalogue {
  /// Asks rhumb, which must have been started, and registers the types that the
  /// host lacks. A signature with a type that cannot cross is passed over.
  static Catalogue load(const std::string& prefix);

  /// Returns the scalar function that the expression calls, or null if it is no
  /// call of one of rhumb's.
  const Signature* find(const core::ITypedExpr& expression) const;

  /// What the host puts before the names of Presto's functions.
  std::string prefix;
  /// By their names in Velox, which are in lower case.
  SignaturesByName scalars;
  SignaturesByName aggregates;
  std::vector<Signature> casts;
  /// The signatures that were passed over, as text.
  std::vector<std::string> skipped;
};

/// Returns the overload with just these argument types, or null.
const Signature* findOverload(
    const std::vector<Signature>& overloads,
    const std::vector<TypePtr>& arguments);

} // namespace facebook::velox::rhumb
