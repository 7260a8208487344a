#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"

namespace gemmtune {
namespace {

class Survival : public testing::Test {
 protected:
  Survival() {
    save(sample_kernel("sound", "", 300), folder);
    save(sample_kernel("hanging", std::string("if (X == 2) ") + kEndlessLoop, 5), folder);
  }

  static std::string run_of(const std::string& kernel) {
    return fmt::format(
        "run --size 16 --device cpu --strategy exhaustive --iterations 1 --kernel {0}.toml --variant {0}", kernel);
  }

  /// The searched candidates that are committed.
  [[nodiscard]] std::vector<std::string> stored() const {
    if (!folder.has("gemmtune.db") || query(path, "SELECT 1 FROM sqlite_master").empty()) return {};
    return column(query(path, "SELECT parameters FROM measurement WHERE stage = 'search'"), "parameters");
  }

  /// Waits until a run of the hanging kernel has committed all that comes before its endless launch.
  [[nodiscard]] bool hangs() const {
    return eventually([&] { return stored().size() == 2; });
  }

  void expect_whole() const {
    EXPECT_THAT(column(query(path, "PRAGMA integrity_check"), "integrity_check"), ElementsAre("ok"));
    EXPECT_THAT(query(path, "PRAGMA foreign_key_check"), IsEmpty());
  }

  static void expect_gone(const std::vector<pid_t>& workers) {
    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(workers, is_alive); }, Seconds(kSlack)));
  }

  Folder folder;
  std::string path = folder / "gemmtune.db";
};

TEST_F(Survival, ASweepGoesOnPastFailures) {
  save(sample_kernel("mixed", "if (X == 0) c[(long)n << 50] = 0; if (X == 1) c[n * n] = 0;", 3), folder);
  const Ending ending = gemmtune(folder, run_of("mixed") + " --format json");
  EXPECT_EQ(ending.status, 0);
  EXPECT_THAT(ending.err, HasSubstr("crashed: mixed X=0"));
  EXPECT_THAT(column(from_json(ending.out), "parameters"), ElementsAre("X=2"));
  EXPECT_THAT(column(table_from(folder, "results"), "status"), UnorderedElementsAre("crashed", "wrong", "ok"));
  EXPECT_EQ(gemmtune(folder, run_of("mixed") + " --params X=0|1 --db other.db").status, 1);
}

TEST_F(Survival, SigkillLeavesNoSpinningWorker) {
  Process run(folder, run_of("hanging") + " --timeout 1h");
  ASSERT_TRUE(hangs());
  const std::vector<pid_t> workers = children_of(run.pid());
  ASSERT_THAT(workers, Not(IsEmpty()));
  run.signal(SIGKILL);
  run.wait();
  expect_gone(workers);
  EXPECT_THAT(gemmtune(folder, run_of("hanging") + " --timeout 1s").err,
              HasSubstr("3 candidates tried, 1 not ok, 2 reused"));
}

TEST_F(Survival, AfterSigkillAtAnyMomentOnlyWhatIsMissingIsMeasured) {
  for (const double delay : {0.01, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9}) {
    const std::size_t before = stored().size();
    Process run(folder, run_of("sound"));
    std::this_thread::sleep_for(Seconds(delay));
    const std::vector<pid_t> workers = children_of(run.pid());
    run.signal(SIGKILL);
    run.wait();
    expect_gone(workers);
    expect_whole();
    EXPECT_GE(stored().size(), before);
  }
  EXPECT_EQ(gemmtune(folder, run_of("sound")).status, 0);
  const std::vector<std::string> all = stored();
  EXPECT_THAT(all, SizeIs(300));
  EXPECT_THAT(std::set(all.begin(), all.end()), SizeIs(300));
}

TEST_F(Survival, AnInterruptStopsInTwoSecondsWithTheBestSoFar) {
  for (const int signal : {SIGINT, SIGTERM}) {
    std::filesystem::remove(path);
    Process run(folder, run_of("hanging") + " --timeout 1h --format json");
    ASSERT_TRUE(hangs());
    const std::vector<pid_t> workers = children_of(run.pid());
    const Instant start = now();
    run.signal(signal);
    const Ending ending = run.wait();
    EXPECT_LT(since(start).count(), 2 * kSlack);
    EXPECT_EQ(ending.status, 128 + signal);
    EXPECT_THAT(column(from_json(ending.out), "variant"), ElementsAre("hanging"));
    EXPECT_THAT(stored(), SizeIs(2));
    expect_gone(workers);
  }
}

TEST_F(Survival, AFullDiskLosesNothingCommitted) {
  ASSERT_EQ(gemmtune(folder, run_of("sound") + " --evals 3").status, 0);
  const std::string limit = fmt::format("--fsize={}", std::filesystem::file_size(path) + 8192);
  const Ending ending = gemmtune(folder, run_of("sound"), {"prlimit", limit});
  EXPECT_EQ(ending.status, 3);
  EXPECT_THAT(ending.err, HasSubstr("cannot write the database"));
  expect_whole();
  EXPECT_THAT(stored(), IsSupersetOf({"X=0", "X=1", "X=2"}));
  EXPECT_THAT(table_from(folder, "best"), SizeIs(1));
}

TEST_F(Survival, AReadOnlyStoreCanBeReadAndStaysAsItIs) {
  ASSERT_EQ(gemmtune(folder, "run --size 16 --variant openblas").status, 0);
  std::filesystem::permissions(path, std::filesystem::perms::owner_read);
  // Without this capability, root too must obey the file's mode.
  std::vector<std::string> prefix;
  if (geteuid() == 0) prefix = {"setpriv", "--inh-caps=-dac_override", "--bounding-set=-dac_override"};
  const std::string before = folder.read("gemmtune.db");
  const Ending ending = gemmtune(folder, "run --size 32 --variant openblas", prefix);
  EXPECT_EQ(ending.status, 3);
  EXPECT_THAT(ending.err, HasSubstr("cannot write the database"));
  EXPECT_THAT(table_from(folder, "best", prefix), SizeIs(1));
  EXPECT_TRUE(folder.read("gemmtune.db") == before);
}

TEST_F(Survival, TwoRunsShareADatabaseWhileReportReadsIt) {
  Process first(folder, run_of("sound") + " --params X=0..149+1");
  Process second(folder, run_of("sound") + " --params X=150..299+1");
  ASSERT_TRUE(eventually([&] { return folder.has("gemmtune.db"); }));
  EXPECT_TRUE(eventually([&] {
    const Ending report = gemmtune(folder, "report");
    EXPECT_EQ(report.status, 0) << report.err;
    return !is_alive(first.pid()) && !is_alive(second.pid());
  }));
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_EQ(second.wait().status, 0);
  EXPECT_THAT(stored(), SizeIs(300));
  expect_whole();
}

TEST_F(Survival, ASecondRunOnADeviceIsWarned) {
  const Process first(folder, run_of("hanging") + " --timeout 1h");
  ASSERT_TRUE(eventually([&] { return first.err().find("Tuning") != std::string::npos; }));
  EXPECT_THAT(gemmtune(folder, "run --size 16 --variant openblas --db other.db").err,
              HasSubstr("another gemmtune run is timing"));
}

TEST_F(Survival, RandomKillsAndPausesLoseNoRowAndChangeNoWinner) {
  // X = 7 is some twenty times as fast as the others, which spend most of the run inside a launch.
  save(sample_kernel("graded", "for (volatile int spin = 0; spin < (X == 7 ? 500 : 10000); ++spin) {}", 16), folder);
  const std::string command =
      "run --size 16 --device cpu --strategy exhaustive --iterations 20 --timeout 1s --kernel graded.toml --variant "
      "graded";
  std::mt19937 random(15);
  const auto signal_tree = [](const Process& run, int signal) {
    run.signal(signal);
    for (const pid_t worker : children_of(run.pid())) kill(worker, signal);
  };
  for (int round = 0; round < 5; ++round) {
    const std::vector<std::string> before = stored();
    Process run(folder, command);
    ASSERT_TRUE(eventually([&] { return !is_alive(run.pid()) || stored().size() > before.size(); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 100));
    signal_tree(run, SIGSTOP);
    std::this_thread::sleep_for(Seconds(1.3));
    signal_tree(run, SIGCONT);
    std::this_thread::sleep_for(std::chrono::milliseconds(200 + random() % 300));
    run.signal(SIGKILL);
    run.wait();
    expect_whole();
    EXPECT_THAT(stored(), IsSupersetOf(before));
  }
  EXPECT_THAT(column(table_from(folder, command), "parameters"), ElementsAre("X=7"));
  EXPECT_THAT(stored(), SizeIs(16));
  EXPECT_THAT(column(query(path, "SELECT status FROM measurement"), "status"), Each("ok"));
  // No sample holds a pause.
  EXPECT_THAT(query(path, "SELECT value FROM measurement, json_each(samples_ms) WHERE value > 1000"), IsEmpty());
}

TEST_F(Survival, ALargeSweepEndsWithAFewLines) {
  const Ending ending = gemmtune(folder, "run --m 1..100+1 --n 1..30+1 --k 8 --variant openblas --budget 3s");
  EXPECT_EQ(ending.status, 1);
  EXPECT_THAT(ending.err, testing::ContainsRegex("not reached within the budget: .* and [0-9]+ more problems"));
  EXPECT_LT(std::ranges::count(ending.err + ending.out, '\n'), 25);
}

}  // namespace
}  // namespace gemmtune
