#include "Types.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "Compatibility.h"

namespace facebook::velox::rhumb {
namespace {

template <typename Storage>
class LogicalType final : public Storage {
 public:
  explicit LogicalType(std::string name) : name_(std::move(name)) {}

  bool equivalent(const Type& other) const override {
    return this == &other;
  }

  const char* name() const override {
    return name_.c_str();
  }

  std::string toString() const override {
    return name_;
  }

  folly::dynamic serialize() const override {
    return folly::dynamic::object("name", "Type")("type", name_);
  }

 private:
  const std::string name_;
};

class LogicalTypeFactory final : public compatibility::TypeFactory {
 public:
  LogicalTypeFactory(TypePtr type, exec::CastOperatorPtr casts)
      : type_(std::move(type)), casts_(std::move(casts)) {}

  TypePtr getType(
      const std::vector<TypeParameter>& /*parameters*/) const override {
    return type_;
  }

  exec::CastOperatorPtr getCastOperator() const override {
    return casts_;
  }

  AbstractInputGeneratorPtr getInputGenerator(
      const InputGeneratorConfig& /*config*/) const override {
    return nullptr;
  }

 private:
  const TypePtr type_;
  const exec::CastOperatorPtr casts_;
};

TypePtr makeLogicalType(const std::string& name, const std::string& storage) {
  if (storage == "varbinary") {
    return std::make_shared<LogicalType<VarbinaryType>>(name);
  }
  if (storage == "varchar") {
    return std::make_shared<LogicalType<VarcharType>>(name);
  }
  if (storage == "bigint") {
    return std::make_shared<LogicalType<BigintType>>(name);
  }
  return nullptr;
}

} // namespace

TypeMap::TypeMap() {
  for (const auto& type : std::initializer_list<TypePtr>{
           BOOLEAN(),
           TINYINT(),
           SMALLINT(),
           INTEGER(),
           BIGINT(),
           REAL(),
           DOUBLE(),
           VARCHAR(),
           VARBINARY()}) {
    byName_[type->name()] = type;
  }
}

void TypeMap::add(const std::string& name, const std::string& storage) {
  const auto key = boost::algorithm::to_upper_copy(name);
  const auto type = makeLogicalType(key, storage);
  // Decimals, intervals and times have parameters or units of their own.
  if (!type || key.find_first_of(" (") != std::string::npos) {
    return;
  }
  if (!hasType(key)) {
    registerType(type, nullptr);
  }
  if (auto hosts = getCustomType(key, {});
      hosts && hosts->kind() == type->kind()) {
    byName_[key] = std::move(hosts);
  }
}

TypePtr TypeMap::find(const std::string& sql) const {
  try {
    return find(exec::parseTypeSignature(sql));
  } catch (const VeloxException&) {
    return nullptr;
  }
}

TypePtr TypeMap::find(const exec::TypeSignature& type) const {
  const auto name = boost::algorithm::to_upper_copy(type.baseName());
  std::vector<std::string> fields;
  std::vector<TypePtr> parts;
  for (const auto& parameter : type.parameters()) {
    fields.push_back(parameter.rowFieldName().value_or(""));
    if (!parts.emplace_back(find(parameter))) {
      return nullptr;
    }
  }
  if (parts.empty()) {
    return folly::get_default(byName_, name);
  }
  if (name == "ARRAY") {
    return ARRAY(parts[0]);
  }
  return name == "ROW" ? ROW(std::move(fields), std::move(parts)) : nullptr;
}

std::string toSql(const TypePtr& type) {
  auto name = boost::algorithm::to_lower_copy(std::string(type->name()));
  std::vector<std::string> parts;
  for (uint32_t i = 0; i < type->size(); ++i) {
    const auto field = type->isRow() ? type->asRow().nameOf(i) : "";
    parts.push_back(
        (field.empty() ? "" : '"' + field + "\" ") + toSql(type->childAt(i)));
  }
  return parts.empty() ? name : name + "(" + folly::join(",", parts) + ")";
}

void registerType(const TypePtr& type, exec::CastOperatorPtr casts) {
  unregisterCustomType(type->name());
  registerCustomType(
      type->name(),
      std::make_unique<const LogicalTypeFactory>(type, std::move(casts)));
}

} // namespace facebook::velox::rhumb
