// A worker for the tests. It starts Velox as a Presto worker does, loads the
// plug-ins of a folder with Velox's own loader, and then answers a request of
// JSON on each line of its input. It links no part of rhumb.
//
// Usage: host PLUGIN_DIR FUNCTION_PREFIX
#include <dlfcn.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/json.h>
#include <rhumb.h>

#include <filesystem>
#include <iostream>

#include "Json.h"
#include "Planner.h"
#include "velox/common/dynamic_registry/DynamicLibraryLoader.h"
#include "velox/common/file/FileSystems.h"
#include "velox/common/memory/SharedArbitrator.h"
#include "velox/exec/Aggregate.h"
#include "velox/exec/Task.h"
#include "velox/expression/Expr.h"
#include "velox/functions/FunctionRegistry.h"
#include "velox/functions/prestosql/aggregates/RegisterAggregateFunctions.h"
#include "velox/functions/prestosql/registration/RegistrationFunctions.h"
#include "velox/parse/TypeResolver.h"
#include "velox/serializers/PrestoSerializer.h"

namespace facebook::velox::rhumb::test {
namespace {

using Clock = std::chrono::steady_clock;

// Calls a function of the librhumb that the plug-in has loaded.
template <typename Function, typename... Arguments>
int64_t askRhumb(const char* name, Arguments... arguments) {
  static void* const kLibrary = dlopen("librhumb.so.1", RTLD_NOW | RTLD_NOLOAD);
  VELOX_CHECK_NOT_NULL(kLibrary);
  int64_t answer = 0;
  VELOX_CHECK_NULL(
      reinterpret_cast<Function*>(dlsym(kLibrary, name))(
          arguments..., &answer));
  return answer;
}

folly::dynamic describe(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const VeloxException& e) {
    return folly::dynamic::object("code", e.errorCode())(
        "message", e.message());
  } catch (const std::exception& e) {
    return folly::dynamic::object("code", "")("message", e.what());
  }
}

// Notes the names of the expressions that Velox has evaluated.
class Evaluated final : public exec::ExprSetListener {
 public:
  void onCompletion(
      const std::string& /*uuid*/,
      const exec::ExprSetCompletionEvent& event) override {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, stats] : event.stats) {
      names_.push_back(name);
    }
  }

  void onError(vector_size_t /*numRows*/, const std::string& /*queryId*/)
      override {}

  folly::dynamic take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(names_, folly::dynamic::array());
  }

 private:
  std::mutex mutex_;
  folly::dynamic names_ = folly::dynamic::array();
};

class Host {
 public:
  explicit Host(const std::string& prefix) : planner_(prefix, pool_.get()) {
    exec::registerExprSetListener(evaluated_);
  }

  folly::dynamic answer(const folly::dynamic& request) {
    folly::dynamic reply = folly::dynamic::object;
    try {
      if (const auto* table = request.get_ptr("table")) {
        append(table->getString(), request);
      } else if (const auto* name = request.get_ptr("function")) {
        reply["rows"] = signaturesOf(name->getString());
      } else {
        const auto plan = planner_.plan(request["plan"]);
        reply["planned"] = true;
        for (int64_t i = 0; i < request["times"].asInt(); ++i) {
          run(plan, request, reply);
        }
      }
    } catch (const std::exception&) {
      reply["error"] = describe(std::current_exception());
    }
    reply["handles"] =
        askRhumb<decltype(rhumb_count_handles)>("rhumb_count_handles");
    reply["heldBytes"] = askRhumb<decltype(rhumb_memory)>("rhumb_memory", 0);
    return reply;
  }

 private:
  void append(const std::string& table, const folly::dynamic& request) {
    std::vector<std::string> names;
    std::vector<TypePtr> types;
    for (const auto& column : request["columns"]) {
      names.push_back(column[0].getString());
      types.push_back(getType(column[1].getString(), {}));
    }
    const auto type = ROW(std::move(names), std::move(types));
    planner_.append(table, fromJson(type, request["rows"], pool_.get()));
  }

  static folly::dynamic signaturesOf(const std::string& name) {
    auto rows = folly::dynamic::array();
    for (const auto* signature : getFunctionSignatures(name)) {
      rows.push_back(folly::dynamic::array(signature->toString()));
    }
    if (const auto* entry = exec::getAggregateFunctionEntry(name)) {
      for (const auto& signature : entry->signatures) {
        rows.push_back(folly::dynamic::array(signature->toString()));
      }
    }
    return rows;
  }

  std::shared_ptr<core::QueryCtx> makeQuery(const folly::dynamic& request) {
    std::unordered_map<std::string, std::string> config;
    for (const auto& [key, value] : request["config"].items()) {
      config[key.getString()] = value.asString();
    }
    const auto id = "query" + std::to_string(++numQueries_);
    const auto limit = request["memoryBytes"].asInt();
    return core::QueryCtx::create(
        &executor_,
        core::QueryConfig(std::move(config)),
        {},
        nullptr,
        memory::memoryManager()->addRootPool(
            id, limit > 0 ? limit : memory::kMaxMemory),
        &spiller_,
        id);
  }

  // Returns once the task and all that it held are gone.
  void run(
      const core::PlanNodePtr& plan,
      const folly::dynamic& request,
      folly::dynamic& reply) {
    reply["types"] = folly::dynamic::array();
    for (const auto& type : plan->outputType()->children()) {
      reply["types"].push_back(type->toString());
    }
    auto& rows = reply["rows"] = folly::dynamic::array();
    std::mutex rowsMutex;
    const auto start = Clock::now();
    auto task = exec::Task::create(
        "task" + std::to_string(numQueries_),
        core::PlanFragment(plan),
        0,
        makeQuery(request),
        exec::Task::ExecutionMode::kParallel,
        [&](const RowVectorPtr& batch, ContinueFuture* /*future*/) {
          const std::scoped_lock lock(rowsMutex);
          for (vector_size_t i = 0; batch && i < batch->size(); ++i) {
            rows.push_back(toJson(*batch, i));
          }
          return exec::BlockingReason::kNotBlocked;
        });
    task->setSpillDirectory(request["spillFolder"].getString());
    auto deleted = task->taskDeletionFuture();
    task->start(request["drivers"].asInt());
    if (const auto held = request["cancelAtHandles"].asInt(); held > 0) {
      cancelAt(held, *task);
    }
    task->taskCompletionFuture().wait();
    reply["seconds"] =
        std::chrono::duration<double>(Clock::now() - start).count();
    // A driver reports its statistics as it goes, which may be after the end.
    while (task.use_count() > 1) {
      std::this_thread::yield();
    }
    addStatistics(*task, reply);
    const auto error = task->error();
    task.reset();
    deleted.wait();
    reply["evaluated"] = evaluated_->take();
    if (error) {
      reply["error"] = describe(error);
    }
  }

  // Cancels the task a moment after rhumb has that many handles open, by when
  // a driver is inside one of its calls.
  static void cancelAt(int64_t handles, exec::Task& task) {
    while (task.isRunning() &&
           askRhumb<decltype(rhumb_count_handles)>("rhumb_count_handles") <
               handles) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    task.requestCancel();
  }

  static void addStatistics(const exec::Task& task, folly::dynamic& reply) {
    auto& operators = reply["operators"] = folly::dynamic::object;
    for (const auto& pipeline : task.taskStats().pipelineStats) {
      for (const auto& stats : pipeline.operatorStats) {
        operators[stats.operatorType] = folly::dynamic::object(
            "drivers", stats.numDrivers)("spilledBytes", stats.spilledBytes)(
            "peakBytes", stats.memoryStats.peakTotalMemoryReservation)(
            "flushes", stats.runtimeStats.count("flushTimes"));
      }
    }
  }

  const std::shared_ptr<memory::MemoryPool> pool_{
      memory::memoryManager()->addLeafPool()};
  const std::shared_ptr<Evaluated> evaluated_{std::make_shared<Evaluated>()};
  Planner planner_;
  folly::CPUThreadPoolExecutor executor_{4};
  folly::CPUThreadPoolExecutor spiller_{4};
  int64_t numQueries_{0};
};

void startVelox(const std::string& prefix) {
  memory::SharedArbitrator::registerFactory();
  memory::MemoryManagerOptions options;
  options.arbitratorKind = "SHARED";
  options.allocatorCapacity = options.arbitratorCapacity = int64_t{8} << 30;
  // A query that leaves memory reserved then ends the process.
  options.checkUsageLeak = true;
  memory::MemoryManager::initialize(options);
  filesystems::registerLocalFileSystem();
  serializer::presto::PrestoVectorSerde::registerVectorSerde();
  serializer::presto::PrestoVectorSerde::registerNamedVectorSerde();
  functions::prestosql::registerAllScalarFunctions(prefix);
  aggregate::prestosql::registerAllAggregateFunctions(prefix);
  parse::registerTypeResolver();
}

core::TypedExprPtr rewriteFromLeaves(
    const exec::ExpressionRewrite& rewrite,
    const core::TypedExprPtr& expression) {
  const auto* call = dynamic_cast<const core::CallTypedExpr*>(expression.get());
  if (call == nullptr) {
    return expression;
  }
  auto inputs = call->inputs();
  for (auto& input : inputs) {
    input = rewriteFromLeaves(rewrite, input);
  }
  const auto rebuilt = std::make_shared<core::CallTypedExpr>(
      call->type(), std::move(inputs), call->name());
  const auto rewritten = rewrite(rebuilt);
  return rewritten ? rewritten : rebuilt;
}

void serve(const std::string& pluginFolder, const std::string& prefix) {
  startVelox(prefix);
  for (const auto& file : std::filesystem::directory_iterator(pluginFolder)) {
    if (file.path().extension() == ".so") {
      loadDynamicLibrary(file.path());
    }
  }
  // Gives the plug-in's rewrite its expressions in the order of a newer Velox.
  if (std::getenv("HOST_REWRITES_FROM_LEAVES") != nullptr) {
    auto& rewrite = exec::expressionRewrites().back();
    rewrite = [own = rewrite](const auto& expression) {
      return rewriteFromLeaves(own, expression);
    };
  }
  Host host(prefix);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << folly::toJson(host.answer(folly::parseJson(line))) << '\n'
              << std::flush;
  }
}

} // namespace
} // namespace facebook::velox::rhumb::test

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // Its handler of faults is in place before a plug-in loads, as Presto's is.
  google::InstallFailureSignalHandler();
  try {
    VELOX_USER_CHECK_EQ(argc, 3, "Usage: host PLUGIN_DIR FUNCTION_PREFIX");
    facebook::velox::rhumb::test::serve(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
