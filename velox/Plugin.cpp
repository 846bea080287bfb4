// The entry point, which a worker calls once it has registered its functions.
#include <folly/synchronization/CallOnce.h>

#include <csignal>

#include "Handle.h"
#include "Registration.h"
#include "velox/expression/SimpleFunctionRegistry.h"

namespace facebook::velox::rhumb {
namespace {

// A plug-in is given no configuration, so its settings are in the environment.
bool isEnabled(const char* variable, bool byDefault) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') {
    return byDefault;
  }
  const auto parsed = folly::tryTo<bool>(value);
  VELOX_USER_CHECK(
      parsed.hasValue(), "{} must be true or false: {}", variable, value);
  return parsed.value();
}

// Returns what the host has put before the names of Presto's functions.
std::string findPrefix() {
  if (const char* prefix = std::getenv("RHUMB_VELOX_PREFIX")) {
    return exec::sanitizeName(prefix);
  }
  // Every Velox has this among Presto's functions, and not among Spark's.
  constexpr std::string_view kWitness = "url_extract_fragment";
  std::vector<std::string> prefixes;
  for (const auto& name : exec::simpleFunctions().getFunctionNames()) {
    const auto at = name.rfind(kWitness);
    if (at != std::string::npos && at + kWitness.size() == name.size()) {
      prefixes.push_back(name.substr(0, at));
    }
  }
  VELOX_USER_CHECK(
      prefixes.size() == 1,
      "Load rhumb after Presto's functions are registered under one prefix, or "
      "set RHUMB_VELOX_PREFIX. Prefixes found: [{}]",
      folly::join(", ", prefixes));
  return prefixes[0];
}

// Go installs its handlers as the library loads, and passes on what is not its
// own. One that has replaced Go's since then would overflow a goroutine's
// stack, unless it asks for the alternate one.
void checkSignalHandlers() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGURG}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    VELOX_USER_CHECK(
        (action.sa_flags & SA_ONSTACK) != 0,
        "A signal handler has replaced rhumb's. Install it before "
        "librhumb_velox.so is loaded, or give it SA_ONSTACK and have it call "
        "the handler that it replaced. Signal: {} ({})",
        signal,
        strsignal(signal));
  }
}

size_t countSignatures(const SignaturesByName& functions) {
  size_t count = 0;
  for (const auto& [name, overloads] : functions) {
    count += overloads.size();
  }
  return count;
}

void registerAll() {
  const auto prefix = findPrefix();
  const bool additions = isEnabled("RHUMB_VELOX_ADDITIONS", false);
  const bool rewrite = isEnabled("RHUMB_VELOX_REWRITE", true);
  const bool joins = isEnabled("RHUMB_VELOX_JOINS", true);
  checkSignalHandlers();

  rhumb_options options{};
  options.version = RHUMB_VERSION;
  options.functions = additions ? RHUMB_ALL_FUNCTIONS : RHUMB_PRESTO_FUNCTIONS;
  check(rhumb_start(&options));

  // Never freed, since Velox's registries are destroyed in no known order.
  static const auto& catalogue = *new Catalogue(Catalogue::load(prefix));
  registerScalars(catalogue);
  registerAggregates(catalogue);
  if (rewrite) {
    registerNestedCalls(catalogue);
  }
  registerJoins(catalogue, joins);

  for (const auto& signature : catalogue.skipped) {
    LOG(WARNING) << "rhumb passes over " << signature
                 << ", which has a type that cannot cross to Velox";
  }
  LOG(INFO) << fmt::format(
      "rhumb registered {} scalar and {} aggregate signatures under the prefix "
      "'{}' (additions={}, rewrite={}, joins={})",
      countSignatures(catalogue.scalars),
      countSignatures(catalogue.aggregates),
      prefix,
      additions,
      rewrite,
      joins);
}

} // namespace
} // namespace facebook::velox::rhumb

/// Registers rhumb with Velox, once however often it is called. Like the loader
/// that calls it, it throws a VeloxException if the plug-in cannot be used.
extern "C" void registerExtensions() {
  static folly::once_flag once;
  folly::call_once(once, facebook::velox::rhumb::registerAll);
}

/// The name that Velox's loader looked for at first.
extern "C" void registry() {
  registerExtensions();
}
