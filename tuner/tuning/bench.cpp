#include "tuner/tuning/bench.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <set>

#include "tuner/core/interrupt.h"
#include "tuner/tuning/round.h"

namespace gemmtune {
namespace {

/// Holds reports back, so that several groups make one JSON document and a candidate that fails midway is in none.
class Collector : public benchmark::BenchmarkReporter {
 public:
  explicit Collector(std::ostream& json) { writer_.SetOutputStream(&json); }

  bool ReportContext(const Context& context) override {
    return std::exchange(begun_, true) || writer_.ReportContext(context);
  }
  void ReportRuns(const std::vector<Run>& runs) override { runs_.insert(runs_.end(), runs.begin(), runs.end()); }

  void write_all_but(const std::set<std::string>& spoilt) {
    std::erase_if(runs_, [&](const Run& run) { return spoilt.contains(run.run_name.function_name); });
    writer_.ReportRuns(std::exchange(runs_, {}));
  }

  void close() {
    if (begun_) writer_.Finalize();
  }

 private:
  benchmark::JSONReporter writer_;
  std::vector<Run> runs_;
  bool begun_ = false;
};

/// The library takes this setting only from a command line.
void interleave_repetitions() {
  static std::string program = "gemmtune";
  static std::string flag = "--benchmark_enable_random_interleaving=true";
  std::array arguments{program.data(), flag.data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
}

std::vector<Outcome> run_group(Executor& executor, const std::vector<BenchParticipant>& group, Collector& collector) {
  std::vector<Task> tasks;
  std::ranges::transform(group, std::back_inserter(tasks), &BenchParticipant::task);
  std::vector<std::optional<Seconds>> cold_starts(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (!std::exchange(tasks[i].cold_start, false)) continue;
    if (const auto outcome = start_cold(executor, tasks[i])) cold_starts[i] = outcome->measurement.cold_start_time;
  }
  Round round(executor, tasks);
  std::set<std::string> spoilt;
  for (std::size_t i = 0; i < group.size(); ++i) {
    const auto repetition = [&, i](benchmark::State& state) {
      // The library aborts if only some repetitions report an error, so a failed one reports a time that is dropped.
      Seconds time{1};
      while (state.KeepRunning()) {
        if (round.sample(i, now() + kForever)) {
          time = round.outcomes()[i].measurement.samples.back();
        } else {
          spoilt.insert(group[i].name);
        }
        state.SetIterationTime(time.count());
      }
      state.counters["gflops"] = flops(group[i].task.problem) / time.count() / 1e9;
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns what is registered.
    auto* registered = benchmark::RegisterBenchmark(group[i].name.c_str(), repetition);
    registered->UseManualTime()->Iterations(1)->Repetitions(group[i].task.iterations)->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
  collector.write_all_but(spoilt);
  std::vector<Outcome> outcomes = round.outcomes();
  for (std::size_t i = 0; i < tasks.size(); ++i) outcomes[i].measurement.cold_start_time = cold_starts[i];
  return outcomes;
}

}  // namespace

std::optional<Outcome> start_cold(Executor& executor, Task task) {
  task.action = Action::measure;
  task.iterations = 1;
  task.cold_start = true;
  executor.submit(std::move(task));
  return executor.wait(now() + kForever);
}

void run_bench(Executor& executor, const std::vector<std::vector<BenchParticipant>>& groups, std::ostream& json,
               const std::function<void(const std::vector<Outcome>&)>& done) {
  interleave_repetitions();
  Collector collector(json);
  for (const auto& group : groups) {
    const std::vector<Outcome> outcomes = run_group(executor, group, collector);
    if (interrupted() != 0) break;
    done(outcomes);
  }
  collector.close();
}

}  // namespace gemmtune
