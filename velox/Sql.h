// Velox's expressions as SQL for rhumb to bind.
//
// The SQL has a question mark for each value that Velox supplies, and no
// literals. So pieces can be put together without renumbering, and no user's
// text ever becomes SQL.
#pragma once

#include "Batch.h"
#include "Catalogue.h"

namespace facebook::velox::rhumb {

/// The special form that stands for nested calls. Its first input is their SQL,
/// and the others are the values for its question marks.
inline constexpr std::string_view kNestedCalls = "$rhumb";

/// Returns a call, given the SQL of its arguments.
std::string callToSql(
    const Signature& signature,
    const std::vector<std::string>& arguments);

/// Takes calls of rhumb's functions into SQL, and leaves the rest to Velox.
class SqlWriter {
 public:
  explicit SqlWriter(const Catalogue& catalogue) : catalogue_(catalogue) {}

  /// Returns the SQL, and adds its values to leaves(). The expression's type
  /// must be one that can cross.
  std::string write(const core::TypedExprPtr& expression);

  /// What the question marks so far stand for, in order.
  const std::vector<core::TypedExprPtr>& leaves() const {
    return leaves_;
  }

  /// How many calls the SQL so far has.
  int64_t numCalls() const {
    return numCalls_;
  }

 private:
  const Catalogue& catalogue_;
  std::vector<core::TypedExprPtr> leaves_;
  int64_t numCalls_{0};
};

/// Returns the SQL with the names in place of its question marks.
std::string withNames(
    const std::string& sql,
    const std::vector<std::string>& names);

/// The columns that SQL can name, for one argument of a call that binds it.
class Columns {
 public:
  /// The columns' names start with the prefix.
  explicit Columns(std::string prefix) : prefix_(std::move(prefix)) {}

  /// Adds a column, and returns its name.
  std::string add(const TypePtr& type);

  const rhumb_column* data() const {
    return columns_.data();
  }

  int32_t size() const {
    return static_cast<int32_t>(columns_.size());
  }

 private:
  const std::string prefix_;
  // A deque never moves its strings, which 'columns_' point into.
  std::deque<std::string> text_;
  std::vector<rhumb_column> columns_;
};

/// The constants that SQL can name.
class Constants {
 public:
  /// Adds the vector's first row, and returns its name.
  std::string add(VectorPtr value);

  /// The result is valid while this is.
  const rhumb_constants* lend(memory::MemoryPool* pool);

 private:
  Columns columns_{"k"};
  std::vector<VectorPtr> values_;
  std::optional<Batch> batch_;
  rhumb_constants lent_{};
};

} // namespace facebook::velox::rhumb
