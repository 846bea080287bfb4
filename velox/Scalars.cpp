// Registers the scalar functions and the casts.
#include <boost/algorithm/string/predicate.hpp>

#include "Compatibility.h"
#include "Registration.h"
#include "ScalarFunction.h"
#include "Sql.h"
#include "Types.h"
#include "velox/functions/FunctionRegistry.h"

namespace facebook::velox::rhumb {
namespace {

bool haveSameArguments(
    const exec::FunctionSignature& a,
    const exec::FunctionSignature& b) {
  return boost::algorithm::equals(
      a.argumentTypes(), b.argumentTypes(), [](const auto& x, const auto& y) {
        return boost::algorithm::iequals(x.toString(), y.toString());
      });
}

void registerScalar(
    const std::string& name,
    const std::vector<Signature>& overloads) {
  std::vector<exec::FunctionSignaturePtr> signatures;
  exec::VectorFunctionMetadata metadata;
  for (const auto& overload : overloads) {
    exec::FunctionSignatureBuilder builder;
    for (const auto& type : overload.arguments) {
      builder.argumentType(toSql(type));
    }
    signatures.push_back(builder.returnType(toSql(overload.result)).build());
    metadata.defaultNullBehavior &= !overload.calledOnNull;
  }

  // Velox would prefer these to its own simple functions anyway, but a sidecar
  // would list both. They stay only if they have an overload that rhumb lacks.
  const auto hosts = getFunctionSignatures(name);
  if (std::all_of(hosts.begin(), hosts.end(), [&](const auto* theirs) {
        return std::any_of(
            signatures.begin(), signatures.end(), [&](const auto& ours) {
              return haveSameArguments(*ours, *theirs);
            });
      })) {
    removeFunction(name);
  }

  exec::registerStatefulVectorFunction(
      name,
      std::move(signatures),
      [&overloads](
          const std::string& /*name*/,
          const std::vector<exec::VectorFunctionArg>& args,
          const core::QueryConfig& /*config*/) {
        std::vector<TypePtr> types;
        std::vector<ScalarFunction::Input> inputs;
        for (const auto& arg : args) {
          types.push_back(arg.type);
          inputs.push_back({arg.type, arg.constantValue, inputs.size()});
        }
        const auto* overload = findOverload(overloads, types);
        VELOX_CHECK_NOT_NULL(overload);
        return std::make_shared<ScalarFunction>(
            callToSql(*overload, std::vector<std::string>(args.size(), "?")),
            std::move(inputs));
      },
      metadata);
}

// The casts to and from one logical type.
class Casts final : public compatibility::CastOperator {
 public:
  Casts(TypePtr type, const std::vector<Signature>& all)
      : type_(std::move(type)), all_(all) {}

  using CastOperator::castTo;

  void castTo(
      const BaseVector& input,
      exec::EvalCtx& context,
      const SelectivityVector& rows,
      const TypePtr& resultType,
      VectorPtr& result) const override {
    castFrom(input, context, rows, resultType, result);
  }

  void castFrom(
      const BaseVector& input,
      exec::EvalCtx& context,
      const SelectivityVector& rows,
      const TypePtr& resultType,
      VectorPtr& result) const override {
    // All threads share this object, so each batch gets an evaluator.
    const ScalarFunction cast(
        fmt::format("CAST(? AS {})", toSql(resultType)),
        {{input.type(), nullptr, 0}});
    std::vector<VectorPtr> args{input.slice(0, rows.end())};
    cast.apply(rows, args, resultType, context, result);
  }

 private:
  TypePtr type() const override {
    return type_;
  }

  bool supports(const Type& from, const Type& to) const override {
    return std::any_of(all_.begin(), all_.end(), [&](const auto& cast) {
      return *cast.arguments[0] == from && *cast.result == to;
    });
  }

  const TypePtr type_;
  const std::vector<Signature>& all_;
};

} // namespace

void registerScalars(const Catalogue& catalogue) {
  for (const auto& [name, overloads] : catalogue.scalars) {
    registerScalar(name, overloads);
  }
  for (const auto& cast : catalogue.casts) {
    for (const auto& type : {cast.arguments[0], cast.result}) {
      if (customTypeExists(type->name())) {
        registerType(type, std::make_shared<Casts>(type, catalogue.casts));
      }
    }
  }
  // Only now, since registering a type again drops its rules.
  for (const auto& cast : catalogue.casts) {
    compatibility::allowCast(*cast.arguments[0], *cast.result);
  }
}

} // namespace facebook::velox::rhumb
