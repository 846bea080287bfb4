// Vectors to and from JSON. Bytes, and so geometry, are in hexadecimal.
#pragma once

#include <folly/dynamic.h>

#include "velox/vector/ComplexVector.h"

namespace facebook::velox::rhumb::test {

/// 'rows' has an array for each row. The types must be scalars.
RowVectorPtr fromJson(
    const RowTypePtr& type,
    const folly::dynamic& rows,
    memory::MemoryPool* pool);

folly::dynamic toJson(const BaseVector& vector, vector_size_t row);

} // namespace facebook::velox::rhumb::test
