#include <algorithm>
#include <iostream>

#include "commands.hpp"

namespace {

// Each value travels as the one selected row of a batch of three.
constexpr int32_t kRows = 3, kRow = 1;
constexpr uint64_t kSelected = 1 << kRow;

struct Value {
  std::string type;
  Column column;
};

Value compute(const Handle& expression, const std::vector<Column>& columns) {
  return {result_type(expression), evaluate(open_evaluator(expression), Column::record(columns, kRows).batch(&kSelected))};
}

std::string lower(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

// Cuts SQL at the commas outside quotes and brackets. It gives nothing if a bracket closes too early.
std::vector<std::string> split(const std::string& list) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool quoted = false;
  for (char c : list) {
    quoted ^= c == '\'';
    if (!quoted) depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth < 0) return {};
    if (!quoted && depth == 0 && c == ',') {
      items.emplace_back();
    } else if (c != ' ' || !items.back().empty()) {
      items.back() += c;
    }
  }
  return items;
}

// Evaluates calls singly, and hands each its arguments in the next of the forms that Velox exports.
class CallByCall {
 public:
  CallByCall(const std::string& catalogue, size_t first_form) : catalogue_(catalogue), form_(first_form) {}

  Value value_of(const std::string& sql) {
    const size_t open = sql.find('(');
    const std::string name = lower(sql.substr(0, open));
    std::vector<std::string> arguments, types;
    if (open != std::string::npos && sql.back() == ')' && name != "cast" && catalogue_.find(json_of(name)) != std::string::npos) {
      arguments = split(sql.substr(open + 1, sql.size() - open - 2));
    }
    if (arguments.empty()) return compute(bind_expression(sql), {});
    std::vector<Column> columns;
    for (const std::string& argument : arguments) {
      const Value value = value_of(argument);
      types.push_back(value.type);
      columns.push_back(encode(value.column));
    }
    return compute(bind_function(name, types), columns);
  }

 private:
  Column encode(const Column& flat) {
    const size_t form = form_++ % 4;
    const std::string format = flat.schema()->format;
    if (form == 0) return flat.constant(kRow, kRows);
    if (form == 1) return flat.dictionary({0, kRow, kRow});
    if (form == 2 && (format == "u" || format == "z") && !is_null(flat.array(), kRow)) {
      return Column::views(format == "u" ? "vu" : "vz", {"unread", std::string(string_at(flat.array(), kRow)), "unread"});
    }
    return flat;
  }

  const std::string& catalogue_;
  size_t form_;
};

std::string answer_of(const std::string& list, const std::function<Value(const std::string&)>& value_of) {
  try {
    std::string types, values, comma;
    const std::vector<std::string> items = split(list);
    // What cannot be split is left whole, for rhumb to say what is wrong with it.
    for (const std::string& item : items.empty() ? std::vector{list} : items) {
      const Value value = value_of(item);
      types += comma + json_of(value.type);
      values += comma + json_at(value.column.schema(), value.column.array(), kRow);
      comma = ",";
    }
    return R"({"types":[)" + types + R"(],"rows":[[)" + values + "]]}";
  } catch (const Error& error) {
    return R"({"error":{"code":)" + json_of(error.code) + R"(,"message":)" + json_of(error.what()) + "}}";
  }
}

}  // namespace

void answer(const std::vector<std::string>& lists, bool call_by_call) {
  char* json;
  check(rhumb_catalogue(RHUMB_CATALOGUE_SIDECAR, &json));
  const std::string catalogue = take_text(json);
  std::vector<std::string> answers(lists.size());
  on_each_thread([&](int thread) {
    for (size_t i = thread; i < lists.size(); i += kThreads) {
      CallByCall singly(catalogue, i);
      answers[i] = answer_of(lists[i], [&](const std::string& sql) {
        return call_by_call ? singly.value_of(sql) : compute(bind_expression(sql), {});
      });
    }
  });
  for (const std::string& line : answers) std::cout << line << '\n';
}
