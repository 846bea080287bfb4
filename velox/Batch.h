// Vectors on their way into rhumb, and out of it.
#pragma once

#include <deque>

#include "Handle.h"
#include "velox/vector/BaseVector.h"
#include "velox/vector/DecodedVector.h"
#include "velox/vector/arrow/Abi.h"

namespace facebook::velox::rhumb {

/// The selected rows of some vectors, lent to rhumb as a batch of just those
/// rows. Velox may select a few rows of a huge vector, and leaves garbage in
/// the others, so they are never read.
///
/// The vectors may have any encoding, and must outlive the batch.
class Batch {
 public:
  Batch(
      const std::vector<VectorPtr>& columns,
      const SelectivityVector& rows,
      memory::MemoryPool* pool);

  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  const rhumb_batch* get() const {
    return &batch_;
  }

  vector_size_t size() const {
    return size_;
  }

  /// Returns the vectors' number for a row of the batch.
  vector_size_t rowAt(vector_size_t index) const {
    return rows_.empty() ? index : rows_[index];
  }

  /// Returns the runs of rows, with the batch's as the source and the vectors'
  /// as the target.
  std::vector<BaseVector::CopyRange> ranges() const;

 private:
  // An Arrow array with its schema and all that they point to.
  struct Column {
    Column() = default;
    Column(const Column&) = delete;
    Column& operator=(const Column&) = delete;
    ~Column();

    // Fills in the structures from 'buffers'.
    void describe(const char* format, vector_size_t size);

    ArrowSchema schema{};
    ArrowArray array{};
    std::vector<const void*> buffers;
    std::vector<BufferPtr> owned;
  };

  Column& addStrings(const BaseVector& vector, const SelectivityVector& rows);

  template <typename RowAt>
  Column&
  addViews(const DecodedVector& strings, vector_size_t size, RowAt rowAt);

  Column& addOther(const BaseVector& vector);

  template <typename T>
  T* allocate(Column& owner, size_t size);

  memory::MemoryPool* const pool_;
  const vector_size_t size_;
  // Empty if the selected rows are the first 'size_'.
  std::vector<vector_size_t> rows_;
  std::deque<Column> columns_;
  std::vector<ArrowSchema*> childSchemas_;
  std::vector<ArrowArray*> childArrays_;
  rhumb_batch batch_{};
};

/// Takes over a result of rhumb's, and copies its rows to a flat vector. Long
/// strings stay where they are, and count as the pool's until they go.
void copyResult(
    ArrowSchema& schema,
    ArrowArray& array,
    const std::vector<BaseVector::CopyRange>& ranges,
    BaseVector& target);

} // namespace facebook::velox::rhumb
