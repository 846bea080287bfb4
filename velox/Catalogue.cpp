#include "Catalogue.h"

#include <folly/json.h>

#include "Handle.h"
#include "Types.h"
#include "velox/functions/FunctionRegistry.h"

namespace facebook::velox::rhumb {
namespace {

bool isPlainInteger(const TypePtr& type) {
  return *type == *TINYINT() || *type == *SMALLINT() || *type == *INTEGER() ||
      *type == *BIGINT();
}

bool allMapped(const std::vector<TypePtr>& types) {
  return std::find(types.begin(), types.end(), nullptr) == types.end();
}

JoinRole toJoinRole(const std::string& name) {
  static const std::map<std::string, JoinRole> kRoles{
      {"predicate", JoinRole::kPredicate},
      {"distance", JoinRole::kDistance},
      {"nearest", JoinRole::kNearest}};
  return folly::get_default(kRoles, name, JoinRole::kNone);
}

std::optional<Signature> toSignature(
    const folly::dynamic& entry,
    const TypeMap& types) {
  Signature signature;
  signature.name = entry["name"].asString();
  for (const auto& argument : entry["arguments"]) {
    signature.parameters.push_back(types.find(argument.asString()));
  }
  signature.arguments = signature.parameters;
  signature.result = types.find(entry["returns"].asString());
  signature.calledOnNull = entry["called_on_null"].asBool();
  signature.joinRole = toJoinRole(entry["join"].asString());
  const auto* intermediate = entry.get_ptr("intermediate");
  if (intermediate != nullptr) {
    signature.intermediate = types.find(intermediate->asString());
  }
  if (!allMapped(signature.parameters) || !signature.result ||
      (intermediate != nullptr && !signature.intermediate)) {
    return std::nullopt;
  }
  return signature;
}

// Adds an overload for the argument types, if one differs from them only in the
// widths of integers.
void addWidthsOf(
    const std::vector<TypePtr>& arguments,
    std::vector<Signature>& overloads) {
  if (findOverload(overloads, arguments) != nullptr) {
    return;
  }
  const auto similar =
      std::find_if(overloads.begin(), overloads.end(), [&](const auto& other) {
        return std::equal(
            arguments.begin(),
            arguments.end(),
            other.parameters.begin(),
            other.parameters.end(),
            [](const auto& a, const auto& b) {
              return a->equivalent(*b) ||
                  (isPlainInteger(a) && isPlainInteger(b));
            });
      });
  if (similar != overloads.end()) {
    auto added = *similar;
    added.arguments = arguments;
    overloads.push_back(std::move(added));
  }
}

// Velox never converts an argument, and where Presto Java has an integer, its
// parser and its own functions may have a bigint or a tinyint.
void addOtherWidths(
    const std::string& name,
    const TypeMap& types,
    std::vector<Signature>& overloads) {
  std::vector<std::vector<TypePtr>> forms;
  for (const auto& overload : overloads) {
    for (auto& type : forms.emplace_back(overload.arguments)) {
      if (*type == *INTEGER()) {
        type = BIGINT();
      }
    }
  }
  for (const auto* hosts : getFunctionSignatures(name)) {
    auto& form = forms.emplace_back();
    for (const auto& type : hosts->argumentTypes()) {
      form.push_back(types.find(type));
    }
  }
  for (const auto& form : forms) {
    if (allMapped(form)) {
      addWidthsOf(form, overloads);
    }
  }
}

} // namespace

// static
Catalogue Catalogue::load(const std::string& prefix) {
  char* json = nullptr;
  check(rhumb_catalogue(RHUMB_CATALOGUE_ENGINE, &json));
  const auto document = folly::parseJson(Owned<char>(json, rhumb_free).get());

  TypeMap types;
  for (const auto& [name, storage] : document["types"].items()) {
    types.add(name.asString(), storage.asString());
  }

  Catalogue catalogue;
  catalogue.prefix = prefix;
  for (const auto& entry : document["functions"]) {
    const auto name = prefix + entry["name"].asString();
    auto signature = toSignature(entry, types);
    if (!signature) {
      catalogue.skipped.push_back(name + folly::toJson(entry["arguments"]));
    } else if (entry["kind"] == "cast") {
      catalogue.casts.push_back(std::move(*signature));
    } else if (signature->intermediate) {
      catalogue.aggregates[name].push_back(std::move(*signature));
    } else {
      catalogue.scalars[name].push_back(std::move(*signature));
    }
  }
  for (auto& [name, overloads] : catalogue.scalars) {
    addOtherWidths(name, types, overloads);
  }
  return catalogue;
}

const Signature* Catalogue::find(const core::ITypedExpr& expression) const {
  const auto* call = dynamic_cast<const core::CallTypedExpr*>(&expression);
  if (call == nullptr) {
    return nullptr;
  }
  const auto overloads = scalars.find(exec::sanitizeName(call->name()));
  if (overloads == scalars.end()) {
    return nullptr;
  }
  std::vector<TypePtr> arguments;
  for (const auto& input : call->inputs()) {
    arguments.push_back(input->type());
  }
  const auto* found = findOverload(overloads->second, arguments);
  return found != nullptr && found->result->equivalent(*call->type()) ? found
                                                                      : nullptr;
}

const Signature* findOverload(
    const std::vector<Signature>& overloads,
    const std::vector<TypePtr>& arguments) {
  for (const auto& overload : overloads) {
    if (std::equal(
            arguments.begin(),
            arguments.end(),
            overload.arguments.begin(),
            overload.arguments.end(),
            [](const auto& a, const auto& b) { return a->equivalent(*b); })) {
      return &overload;
    }
  }
  return nullptr;
}

} // namespace facebook::velox::rhumb
