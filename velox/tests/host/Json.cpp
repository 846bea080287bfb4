#include "Json.h"

#include "velox/vector/FlatVector.h"

namespace facebook::velox::rhumb::test {
namespace {

void set(BaseVector& column, vector_size_t row, const folly::dynamic& value) {
  if (value.isNull()) {
    column.setNull(row, true);
    return;
  }
  switch (column.typeKind()) {
    case TypeKind::BIGINT:
      column.asFlatVector<int64_t>()->set(row, value.asInt());
      return;
    case TypeKind::INTEGER:
      column.asFlatVector<int32_t>()->set(
          row, static_cast<int32_t>(value.asInt()));
      return;
    case TypeKind::DOUBLE:
      column.asFlatVector<double>()->set(row, value.asDouble());
      return;
    default:
      const auto bytes = column.typeKind() == TypeKind::VARBINARY
          ? folly::unhexlify(value.getString())
          : value.getString();
      column.asFlatVector<StringView>()->set(row, StringView(bytes));
  }
}

template <typename T>
T at(const BaseVector& vector, vector_size_t row) {
  return vector.asUnchecked<SimpleVector<T>>()->valueAt(row);
}

folly::dynamic toJson(double value) {
  if (std::isinf(value)) {
    return value > 0 ? "Infinity" : "-Infinity";
  }
  return std::isnan(value) ? folly::dynamic("NaN") : value;
}

} // namespace

RowVectorPtr fromJson(
    const RowTypePtr& type,
    const folly::dynamic& rows,
    memory::MemoryPool* pool) {
  const auto size = static_cast<vector_size_t>(rows.size());
  auto vector = BaseVector::create<RowVector>(type, size, pool);
  for (vector_size_t row = 0; row < size; ++row) {
    for (column_index_t i = 0; i < type->size(); ++i) {
      set(*vector->childAt(i), row, rows[row][i]);
    }
  }
  return vector;
}

folly::dynamic toJson(const BaseVector& vector, vector_size_t row) {
  if (vector.isNullAt(row)) {
    return nullptr;
  }
  const auto& base = *vector.wrappedVector();
  row = vector.wrappedIndex(row);
  auto parts = folly::dynamic::array();
  switch (base.typeKind()) {
    case TypeKind::BOOLEAN:
      return at<bool>(base, row);
    case TypeKind::TINYINT:
      return at<int8_t>(base, row);
    case TypeKind::INTEGER:
      return at<int32_t>(base, row);
    case TypeKind::BIGINT:
      return at<int64_t>(base, row);
    case TypeKind::DOUBLE:
      return toJson(at<double>(base, row));
    case TypeKind::VARCHAR:
      return at<StringView>(base, row).str();
    case TypeKind::VARBINARY:
      return folly::hexlify(at<StringView>(base, row).str());
    case TypeKind::ARRAY: {
      const auto& array = *base.asUnchecked<ArrayVector>();
      for (vector_size_t i = 0; i < array.sizeAt(row); ++i) {
        parts.push_back(toJson(*array.elements(), array.offsetAt(row) + i));
      }
      return parts;
    }
    case TypeKind::ROW:
      for (const auto& child : base.asUnchecked<RowVector>()->children()) {
        parts.push_back(toJson(*child, row));
      }
      return parts;
    default:
      return base.toString(row);
  }
}

} // namespace facebook::velox::rhumb::test
