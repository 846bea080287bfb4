#include "Batch.h"

#include <folly/container/F14Map.h>

#include "velox/vector/FlatVector.h"
#include "velox/vector/arrow/Bridge.h"

namespace facebook::velox::rhumb {
namespace {

// Arrow's view of a string. One of up to 12 bytes is laid out as a StringView
// is. A longer one has these last two fields in place of the pointer.
struct ArrowView {
  int32_t size;
  int32_t prefix;
  int32_t buffer;
  int32_t offset;
};
static_assert(sizeof(ArrowView) == sizeof(StringView));

// Finds which of a vector's string buffers a string is in, and lists the
// buffers that were found.
class StringBuffers {
 public:
  explicit StringBuffers(const BaseVector& vector) {
    if (const auto* flat = vector.asFlatVector<StringView>()) {
      for (const auto& buffer : flat->stringBuffers()) {
        // A view's offset has 32 bits.
        const auto size = std::min<size_t>(buffer->size(), INT32_MAX);
        all_.push_back({buffer->as<char>(), size});
      }
      std::sort(all_.begin(), all_.end(), [](const auto& a, const auto& b) {
        return std::less<>()(a.start, b.start);
      });
    }
  }

  struct Span {
    // The subtraction wraps around for a string before the start.
    bool holds(const StringView& string) const {
      const auto offset = offsetOf(string);
      return offset < size && offset + string.size() <= size;
    }

    uintptr_t offsetOf(const StringView& string) const {
      return reinterpret_cast<uintptr_t>(string.data()) -
          reinterpret_cast<uintptr_t>(start);
    }

    const char* start{nullptr};
    size_t size{0};
    int32_t number{-1};
  };

  Span find(const StringView& string) {
    const auto after = std::upper_bound(
        all_.begin(),
        all_.end(),
        string.data(),
        [](const char* address, const Span& span) {
          return std::less<>()(address, span.start);
        });
    // A constant's string is in no listed buffer, and becomes one by itself.
    Span alone{string.data(), string.size()};
    auto& span =
        after != all_.begin() && after[-1].holds(string) ? after[-1] : alone;
    if (span.number < 0) {
      span.number = static_cast<int32_t>(starts.size());
      starts.push_back(span.start);
      sizes.push_back(static_cast<int64_t>(span.size));
    }
    return span;
  }

  std::vector<const void*> starts;
  std::vector<int64_t> sizes;

 private:
  std::vector<Span> all_;
};

// A result's memory, and its reservation.
struct ResultMemory {
  ResultMemory(const ArrowArray& array, memory::MemoryPool* pool)
      : array(array), reservation(pool) {}

  ~ResultMemory() {
    array.release(&array);
  }

  ArrowArray array;
  Reservation reservation;
};

} // namespace

Batch::Column::~Column() {
  if (array.release != nullptr) {
    array.release(&array);
  }
  if (schema.release != nullptr) {
    schema.release(&schema);
  }
}

void Batch::Column::describe(const char* format, vector_size_t size) {
  schema.format = format;
  schema.flags = ARROW_FLAG_NULLABLE;
  schema.release = [](ArrowSchema* released) { released->release = nullptr; };
  array.length = size;
  array.n_buffers = static_cast<int64_t>(buffers.size());
  array.buffers = buffers.data();
  array.release = [](ArrowArray* released) { released->release = nullptr; };
}

Batch::Batch(
    const std::vector<VectorPtr>& columns,
    const SelectivityVector& rows,
    memory::MemoryPool* pool)
    : pool_(pool), size_(rows.countSelected()) {
  if (size_ != rows.end()) {
    rows_.reserve(size_);
    rows.applyToSelected([&](auto row) { rows_.push_back(row); });
  }
  for (const auto& vector : columns) {
    const auto kind = vector->typeKind();
    auto& column = kind == TypeKind::VARCHAR || kind == TypeKind::VARBINARY
        ? addStrings(*vector, rows)
        : addOther(*vector->loadedVector());
    childSchemas_.push_back(&column.schema);
    childArrays_.push_back(&column.array);
  }
  auto& root = columns_.emplace_back();
  root.buffers = {nullptr};
  root.describe("+s", size_);
  root.schema.n_children = static_cast<int64_t>(columns.size());
  root.schema.children = childSchemas_.data();
  root.array.n_children = root.schema.n_children;
  root.array.children = childArrays_.data();
  batch_ = {&root.schema, &root.array, nullptr};
}

std::vector<BaseVector::CopyRange> Batch::ranges() const {
  if (rows_.empty()) {
    return {{0, 0, size_}};
  }
  std::vector<BaseVector::CopyRange> ranges;
  for (vector_size_t i = 0; i < size_; ++i) {
    if (i > 0 && rows_[i] == rows_[i - 1] + 1) {
      ++ranges.back().count;
    } else {
      ranges.push_back({/*sourceIndex=*/i, /*targetIndex=*/rows_[i], 1});
    }
  }
  return ranges;
}

template <typename T>
T* Batch::allocate(Column& owner, size_t size) {
  return owner.owned
      .emplace_back(AlignedBuffer::allocate<char>(size * sizeof(T), pool_))
      ->template asMutable<T>();
}

// Velox's bridge would copy every string, or with views overwrite the vector.
Batch::Column& Batch::addStrings(
    const BaseVector& vector,
    const SelectivityVector& rows) {
  const DecodedVector strings(vector, rows);
  bool mayRepeat = false;
  if (!strings.isIdentityMapping()) {
    for (vector_size_t i = 1; i < size_ && !mayRepeat; ++i) {
      mayRepeat = strings.index(rowAt(i)) <= strings.index(rowAt(i - 1));
    }
  }
  if (!mayRepeat) {
    return addViews(strings, size_, [&](auto i) { return rowAt(i); });
  }

  // As a dictionary, a geometry that repeats is decoded and prepared once.
  auto& column = columns_.emplace_back();
  auto* indices = allocate<int32_t>(column, size_);
  folly::F14FastMap<vector_size_t, int32_t> entries;
  std::vector<vector_size_t> firstRows;
  for (vector_size_t i = 0; i < size_; ++i) {
    const auto row = rowAt(i);
    const auto [entry, isNew] = entries.try_emplace(
        strings.isNullAt(row) ? -1 : strings.index(row), firstRows.size());
    if (isNew) {
      firstRows.push_back(row);
    }
    indices[i] = entry->second;
  }
  auto& values = addViews(
      strings, static_cast<vector_size_t>(firstRows.size()), [&](auto i) {
        return firstRows[i];
      });
  column.buffers = {nullptr, indices};
  column.describe("i", size_);
  column.schema.dictionary = &values.schema;
  column.array.dictionary = &values.array;
  return column;
}

template <typename RowAt>
Batch::Column&
Batch::addViews(const DecodedVector& strings, vector_size_t size, RowAt rowAt) {
  auto& column = columns_.emplace_back();
  auto* views = allocate<ArrowView>(column, size);
  auto* nulls = allocate<uint64_t>(column, bits::nwords(size));
  std::fill_n(nulls, bits::nwords(size), bits::kNotNull64);
  StringBuffers buffers(*strings.base());
  StringBuffers::Span span;
  const auto* values = strings.data<StringView>();
  const bool isPlain = strings.isIdentityMapping() && !strings.mayHaveNulls();
  for (vector_size_t i = 0; i < size; ++i) {
    const auto row = rowAt(i);
    if (!isPlain && strings.isNullAt(row)) {
      views[i] = {};
      bits::setNull(nulls, i);
      ++column.array.null_count;
      continue;
    }
    const auto& string = values[isPlain ? row : strings.index(row)];
    ArrowView view;
    std::memcpy(&view, &string, sizeof(view));
    if (!string.isInline()) {
      if (FOLLY_UNLIKELY(!span.holds(string))) {
        span = buffers.find(string);
      }
      view.buffer = span.number;
      view.offset = static_cast<int32_t>(span.offsetOf(string));
    }
    views[i] = view;
  }
  auto* sizes = allocate<int64_t>(column, buffers.sizes.size());
  std::copy(buffers.sizes.begin(), buffers.sizes.end(), sizes);
  column.buffers = {nulls, views};
  column.buffers.insert(
      column.buffers.end(), buffers.starts.begin(), buffers.starts.end());
  column.buffers.push_back(sizes);
  column.describe(
      strings.base()->typeKind() == TypeKind::VARCHAR ? "vu" : "vz", size);
  return column;
}

Batch::Column& Batch::addOther(const BaseVector& vector) {
  VectorPtr flat;
  if (rows_.empty() && vector.isFlatEncoding()) {
    flat = vector.slice(0, size_);
  } else {
    flat = BaseVector::create(vector.type(), size_, pool_);
    flat->copy(
        &vector,
        SelectivityVector(size_),
        rows_.empty() ? nullptr : rows_.data());
  }
  auto& column = columns_.emplace_back();
  exportToArrow(flat, column.schema);
  exportToArrow(flat, column.array, pool_);
  return column;
}

void copyResult(
    ArrowSchema& schema,
    ArrowArray& array,
    const std::vector<BaseVector::CopyRange>& ranges,
    BaseVector& target) {
  using Owner = std::shared_ptr<ResultMemory>;
  const auto owner = std::make_shared<ResultMemory>(array, target.pool());
  array.private_data = new Owner(owner);
  array.release = [](ArrowArray* released) {
    delete static_cast<Owner*>(released->private_data);
    released->release = nullptr;
  };
  const auto values = importFromArrowAsOwner(schema, array, target.pool());
  values->setType(target.type());
  if (!target.type()->isFixedWidth()) {
    owner->reservation.resize(static_cast<int64_t>(values->retainedSize()));
  }
  target.copyRanges(values.get(), ranges);
}

} // namespace facebook::velox::rhumb
