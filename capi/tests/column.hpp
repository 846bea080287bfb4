// Just enough of Arrow to stand in for a worker's own vectors, in the forms that Velox exports them.
#pragma once

#include <rhumb.h>
#include <rhumb_arrow.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// An Arrow array with its schema. Copies share them, and the last one releases them.
class Column {
 public:
  // A column for rhumb to write a result to.
  Column();

  // format is Arrow's for T, such as "g" for double.
  template <typename T>
  static Column numbers(const char* format, const std::vector<T>& values) {
    return make(format, values.size(), {{}, buffer_of(values)});
  }
  // format is "u" for text and "z" for bytes.
  static Column strings(const char* format, const std::vector<std::string>& values);
  // format is "vu" for text and "vz" for bytes.
  static Column views(const char* format, const std::vector<std::string>& values);
  static Column record(const std::vector<Column>& columns, int64_t rows);

  // One row's value, that many times over, as a single run.
  Column constant(int64_t row, int32_t rows) const;
  Column dictionary(const std::vector<int32_t>& indices) const;
  Column slice(int64_t first, int64_t rows) const;
  Column with_extension(const std::string& name) const;

  ArrowSchema* schema() const;
  ArrowArray* array() const;
  int64_t size() const { return array()->length; }
  // Lends a record to rhumb.
  rhumb_batch batch(const uint64_t* selected = nullptr) const { return {schema(), array(), selected}; }

 private:
  using Buffer = std::vector<char>;
  struct State;

  template <typename T>
  static Buffer buffer_of(const std::vector<T>& values) {
    const char* bytes = reinterpret_cast<const char*>(values.data());
    return {bytes, bytes + values.size() * sizeof(T)};
  }
  static Column make(const char* format, int64_t rows, std::vector<Buffer> buffers, std::vector<Column> children = {});

  std::shared_ptr<State> state_;
};

// Readers of the flat arrays that rhumb returns.

template <typename T>
T number_at(const ArrowArray* array, int64_t row) {
  return static_cast<const T*>(array->buffers[1])[array->offset + row];
}
bool is_null(const ArrowArray* array, int64_t row);
bool boolean_at(const ArrowArray* array, int64_t row);
std::string_view string_at(const ArrowArray* array, int64_t row);
std::string hex_of(std::string_view bytes);
// Bytes, and so geometry, are shown in hexadecimal.
std::string json_at(const ArrowSchema* schema, const ArrowArray* array, int64_t row);
std::string json_of(std::string_view text);
