#include "column.hpp"

#include <cstdio>
#include <cstring>
#include <stdexcept>

struct Column::State {
  ArrowSchema schema{};
  ArrowArray array{};
  // What the two point to, unless rhumb made them.
  std::vector<Buffer> buffers;
  std::string metadata;
  std::vector<Column> parts;
  std::vector<const void*> addresses;
  std::vector<ArrowSchema*> child_schemas;
  std::vector<ArrowArray*> child_arrays;

  void own_structures() {
    schema.release = [](ArrowSchema* self) { self->release = nullptr; };
    array.release = [](ArrowArray* self) { self->release = nullptr; };
  }

  ~State() {
    if (schema.release) schema.release(&schema);
    if (array.release) array.release(&array);
  }
};

Column::Column() : state_(std::make_shared<State>()) {}
ArrowSchema* Column::schema() const { return &state_->schema; }
ArrowArray* Column::array() const { return &state_->array; }

Column Column::make(const char* format, int64_t rows, std::vector<Buffer> buffers, std::vector<Column> children) {
  Column column;
  State& s = *column.state_;
  s.buffers = std::move(buffers);
  s.parts = std::move(children);
  for (const Buffer& buffer : s.buffers) s.addresses.push_back(buffer.empty() ? nullptr : buffer.data());
  for (const Column& child : s.parts) {
    s.child_schemas.push_back(child.schema());
    s.child_arrays.push_back(child.array());
  }
  s.schema.format = format;
  s.schema.flags = ARROW_FLAG_NULLABLE;
  s.schema.n_children = s.array.n_children = s.parts.size();
  s.schema.children = s.child_schemas.data();
  s.array.children = s.child_arrays.data();
  s.array.length = rows;
  s.array.n_buffers = s.addresses.size();
  s.array.buffers = s.addresses.data();
  s.own_structures();
  return column;
}

Column Column::strings(const char* format, const std::vector<std::string>& values) {
  std::vector<int32_t> offsets{0};
  Buffer data;
  for (const std::string& value : values) {
    data.insert(data.end(), value.begin(), value.end());
    offsets.push_back(data.size());
  }
  return make(format, values.size(), {{}, buffer_of(offsets), data});
}

Column Column::views(const char* format, const std::vector<std::string>& values) {
  struct View {
    int32_t size;
    char start[12];  // a short value, or a long one's first 4 bytes, its buffer and its offset
  };
  std::vector<View> views;
  Buffer data;
  for (const std::string& value : values) {
    View view{static_cast<int32_t>(value.size()), {}};
    value.copy(view.start, sizeof view.start);
    if (value.size() > sizeof view.start) {
      const int32_t place[] = {0, static_cast<int32_t>(data.size())};
      std::memcpy(view.start + 4, place, sizeof place);
      data.insert(data.end(), value.begin(), value.end());
    }
    views.push_back(view);
  }
  const std::vector<int64_t> sizes{static_cast<int64_t>(data.size())};
  return make(format, values.size(), {{}, buffer_of(views), data, buffer_of(sizes)});
}

Column Column::record(const std::vector<Column>& columns, int64_t rows) { return make("+s", rows, {Buffer{}}, columns); }

Column Column::constant(int64_t row, int32_t rows) const {
  return make("+r", rows, {}, {numbers<int32_t>("i", {rows}), slice(row, 1)});
}

Column Column::dictionary(const std::vector<int32_t>& indices) const {
  Column column = numbers("i", indices);
  column.state_->parts = {*this};
  column.schema()->dictionary = schema();
  column.array()->dictionary = array();
  return column;
}

Column Column::slice(int64_t first, int64_t rows) const {
  Column column;
  State& s = *column.state_;
  s.parts = {*this};
  s.schema = *schema();
  s.array = *array();
  s.array.offset += first;
  s.array.length = rows;
  if (s.array.null_count != 0) s.array.null_count = -1;
  s.own_structures();
  return column;
}

Column Column::with_extension(const std::string& name) const {
  const auto count = [](int32_t n) { return std::string(reinterpret_cast<const char*>(&n), sizeof n); };
  const std::string key = "ARROW:extension:name";
  Column column = slice(0, size());
  column.state_->metadata = count(1) + count(key.size()) + key + count(name.size()) + name;
  column.schema()->metadata = column.state_->metadata.data();
  return column;
}

static bool bit_at(const ArrowArray* array, int buffer, int64_t row) {
  const int64_t bit = array->offset + row;
  return static_cast<const uint8_t*>(array->buffers[buffer])[bit / 8] >> bit % 8 & 1;
}

bool is_null(const ArrowArray* array, int64_t row) {
  return array->n_buffers == 0 || (array->buffers[0] && !bit_at(array, 0, row));
}

bool boolean_at(const ArrowArray* array, int64_t row) { return bit_at(array, 1, row); }

std::string_view string_at(const ArrowArray* array, int64_t row) {
  const int32_t start = number_at<int32_t>(array, row), end = number_at<int32_t>(array, row + 1);
  return {static_cast<const char*>(array->buffers[2]) + start, static_cast<size_t>(end - start)};
}

std::string hex_of(std::string_view bytes) {
  std::string hex;
  for (unsigned char byte : bytes) hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return hex;
}

std::string json_of(std::string_view text) {
  std::string json = "\"";
  for (const char& c : text) {
    const bool special = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    json += special ? "\\u00" + hex_of({&c, 1}) : std::string(1, c);
  }
  return json + '"';
}

static std::string json_of_double(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.16e", value);
  return text;
}

std::string json_at(const ArrowSchema* schema, const ArrowArray* array, int64_t row) {
  if (is_null(array, row)) return "null";
  const std::string format = schema->format;
  if (format == "b") return boolean_at(array, row) ? "true" : "false";
  if (format == "i") return std::to_string(number_at<int32_t>(array, row));
  if (format == "l") return std::to_string(number_at<int64_t>(array, row));
  if (format == "g") return json_of_double(number_at<double>(array, row));
  if (format == "u") return json_of(string_at(array, row));
  if (format == "z") return json_of(hex_of(string_at(array, row)));
  std::string items;
  const auto add = [&](int64_t child, int64_t at) {
    items += (items.empty() ? "" : ",") + json_at(schema->children[child], array->children[child], at);
  };
  if (format == "+l") {
    for (int32_t at = number_at<int32_t>(array, row); at < number_at<int32_t>(array, row + 1); at++) add(0, at);
  } else if (format == "+s") {
    for (int64_t child = 0; child < array->n_children; child++) add(child, array->offset + row);
  } else {
    throw std::runtime_error("the tests cannot show Arrow's format " + format);
  }
  return '[' + items + ']';
}
