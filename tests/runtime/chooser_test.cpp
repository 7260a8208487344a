#include "tuner/runtime/chooser.h"
#include "tests/support/expect.h"
#include "tests/support/history.h"

namespace gemmtune {
namespace {

class Choosing : public testing::Test {
 protected:
  void tune(const std::string& kernel, const Problem& problem, double ms, bool given = false) {
    Variant variant = sample_kernel(kernel);
    variant.given = given;
    history.problem = problem;
    history.add(candidate_from(variant), ms);
  }

  /// "variant origin: reason".
  std::string choice_for(const Problem& problem, const Device& device = fake_gpu()) {
    history.store.commit();
    const Chooser chooser(read_snapshot(history.path, Extent::leaders));
    const Choice choice = chooser.choose(problem, device);
    return fmt::format("{} {}: {}", choice.candidate.variant->name, name_of(choice.origin), choice.reason);
  }

  History history;
};

TEST_F(Choosing, TakesTheTunedShapeThenTheNearestThenADefault) {
  tune("small", shape(64, 64, 64), 1);
  tune("slow", shape(64, 64, 64), 5);
  tune("large", shape(2048, 2048, 2048), 1);
  EXPECT_THAT(choice_for(shape(64, 64, 64)), HasSubstr("small tuned"));
  EXPECT_THAT(choice_for(shape(1024, 1024, 4096)), AllOf(HasSubstr("large nearest"), HasSubstr("2048x2048x2048")));
  EXPECT_THAT(choice_for(shape(1023, 1023, 1023)),
              AllOf(HasSubstr("regtiled built_in"), HasSubstr("no tuned kernel fits")));
  EXPECT_THAT(choice_for(shape(64, 64, 64), fake_gpu("1")), HasSubstr("small tuned"));
  Device other = fake_gpu();
  other.name = "Other GPU";
  EXPECT_THAT(choice_for(shape(4096, 1, 4096), other),
              AllOf(HasSubstr("skinny built_in"), HasSubstr("nothing is tuned")));
}

TEST_F(Choosing, SkipsAWinnerWhoseConstraintsFail) {
  Variant picky = sample_kernel("picky");
  picky.manifest_text = "constraints = ['k % 64 == 0']\n" + picky.manifest_text;
  history.problem = shape(256, 256, 256);
  history.add(candidate_from(picky), 1);
  tune("far", shape(8, 8, 8), 1);
  EXPECT_THAT(choice_for(shape(256, 256, 320)), HasSubstr("picky nearest"));
  EXPECT_THAT(choice_for(shape(256, 256, 257)), HasSubstr("far nearest"));
}

TEST_F(Choosing, UsesAUsersKernelOnlyForWhatItsCheckCovered) {
  tune("mine", shape(64, 64, 64), 1, true);
  Problem problem = shape(64, 64, 64);
  EXPECT_THAT(choice_for(problem), HasSubstr("mine tuned"));
  problem.beta = 2;
  EXPECT_THAT(choice_for(problem), HasSubstr("built_in"));
}

TEST_F(Choosing, SaysWhereALibraryWonAndWhatIsStale) {
  tune("kernel", shape(64, 64, 64), 2);
  history.add(named("cublas", VariantKind::cublas), 1);
  EXPECT_THAT(choice_for(history.problem),
              AllOf(HasSubstr("kernel tuned"), HasSubstr("cublas won"), Not(HasSubstr("stale"))));
  Device upgraded = fake_gpu();
  upgraded.driver = "2.0";
  EXPECT_THAT(choice_for(history.problem, upgraded), HasSubstr("stale: measured under the driver 1.0"));
  tune("naive", shape(8, 8, 8), 1);
  EXPECT_THAT(choice_for(history.problem), AllOf(HasSubstr("naive tuned"), HasSubstr("stale: its source")));
}

}  // namespace
}  // namespace gemmtune
