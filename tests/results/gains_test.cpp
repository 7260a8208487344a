#include "results/gains.h"

#include "tests/support/expect.h"
#include "tests/support/history.h"

namespace gemmtune {
namespace {

TEST(Gains, AreWeightedAndEstimatedWhereALibraryWasNotTimed) {
  const std::vector<Problem> problems{
      shape(100, 100, 100),    shape(1000, 1000, 1000),
      shape(2000, 1000, 1000), shape(100, 100, 50),
      shape(7, 7, 7),          with_tight_defaults({.precision = Precision::bf16, .m = 100, .n = 100, .k = 100})};
  const Candidate library = named("clblast", VariantKind::clblast);
  History history;
  history.problem = problems[0];
  history.add(named("kernel"), 2);
  history.add(library, 1);
  history.problem = problems[1];
  history.add(named("kernel"), 10);
  history.add(named("slower"), 11);
  history.add(library, 30);
  history.problem = problems[2];
  history.add(named("kernel"), 25);
  history.problem = problems[4];
  history.add(named("kernel"), 1);
  history.add(library, std::nullopt);
  history.store.commit();
  std::vector<WeightedProblem> workload;
  workload.reserve(problems.size());
  for (const Problem& problem : problems) workload.push_back({&problem, problem.m == 100 ? 4.0 : 1.0});

  const Snapshot snapshot = read_snapshot(history.path);
  const auto gains = library_gains(leaderboards_of(snapshot), snapshot.devices.begin()->second, workload);
  ASSERT_THAT(gains, SizeIs(1));
  // The third problem is twice the second, and the fourth is half of the first.
  EXPECT_NEAR(milliseconds(gains[0].own_time), 4 * 2 + 10 + 20 + 4 * 1, 1e-6);
  EXPECT_NEAR(milliseconds(gains[0].library_time), 4 * 1 + 30 + 60 + 4 * 0.5, 1e-6);
  EXPECT_THAT((std::array{gains[0].measured, gains[0].estimated, gains[0].left_out}), ElementsAre(2, 2, 2));
}

}  // namespace
}  // namespace gemmtune
