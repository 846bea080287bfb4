// rhumb's SQL types, and Velox's.
#pragma once

#include "velox/expression/CastExpr.h"
#include "velox/expression/FunctionSignature.h"

namespace facebook::velox::rhumb {

/// The types whose values can cross between Velox and rhumb.
class TypeMap {
 public:
  /// Starts with booleans, plain numbers, text and bytes.
  TypeMap();

  /// Adds a logical type, and registers it if the host lacks it. Does nothing
  /// if the host stores it otherwise, or if its name or storage is of a sort
  /// that needs more than relabelling.
  void add(const std::string& name, const std::string& storage);

  /// Returns one of the types, or an array or row of them, or else null.
  TypePtr find(const std::string& sql) const;
  TypePtr find(const exec::TypeSignature& type) const;

 private:
  std::map<std::string, TypePtr> byName_;
};

/// Returns a type of a TypeMap as SQL, which both rhumb and Velox's signatures
/// read.
std::string toSql(const TypePtr& type);

/// Registers a logical type, in place of any other of its name. 'casts' may be
/// null.
void registerType(const TypePtr& type, exec::CastOperatorPtr casts);

} // namespace facebook::velox::rhumb
