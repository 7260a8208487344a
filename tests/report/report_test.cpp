#include "report/tables/tables.h"
#include "tests/support/expect.h"
#include "tests/support/history.h"

namespace gemmtune {
namespace {

std::string rendered(const std::string& text, Format format) {
  const Fields row{{"name", text}, {"dull", std::int64_t{1}, true}, {"time", -1.5}};
  return render({row, {row}}, format);
}

TEST(Best, ShowsTheIntervalTheRunnerUpAndTheSpeedUps) {
  History history;
  history.add(named("naive"), 100);
  history.add(named("clblast", VariantKind::clblast), 8);
  history.add(named("fast"), 2);
  history.add(named("broken"), std::nullopt);
  const Record expected{{"variant", "fast"},      {"gflops", "1000.0"}, {"low_ms", "1.96"},    {"high_ms", "2.04"},
                        {"runner_up", "clblast"}, {"vs_naive", "50.0"}, {"vs_clblast", "4.0"}, {"tie", "0"}};
  EXPECT_THAT(history.best().at(0), IsSupersetOf(expected));

  history.add(named("close"), 2.05);
  EXPECT_THAT(history.best().at(0), IsSupersetOf(Record{{"variant", "fast"}, {"runner_up", "close"}, {"tie", "1"}}));
}

class TwoShapes : public testing::Test {
 protected:
  TwoShapes() {
    history.add(named("specialist"), 1);
    history.add(named("allrounder"), 1.2);
    history.add(named("fragile"), 1.1);
    history.problem = shape(8, 8, 8);
    history.weight = 3;
    history.add(named("specialist"), 20);
    history.add(named("allrounder"), 10);
    history.add(named("fragile"), std::nullopt);
  }

  History history;
};

TEST_F(TwoShapes, TheKernelToShipLosesLeastByWeight) {
  const Records rows =
      history.table([](const auto& leaderboards) { return kernel_set_table(kernel_sets(leaderboards, {})); });
  EXPECT_THAT(
      rows, ElementsAre(IsSupersetOf(Record{{"variant", "allrounder"}, {"mean_loss", "0.05"}, {"worst_loss", "0.2"}})));
}

TEST_F(TwoShapes, TotalsAreWeightedAndIncompleteOnesComeLast) {
  const Records rows = history.table([](const auto& leaderboards) { return total_table(totals(leaderboards)); });
  EXPECT_THAT(column(rows, "variant"), ElementsAre("allrounder", "specialist", "fragile"));
  EXPECT_THAT(column(rows, "total_ms"), ElementsAre("31.2", "61.0", "1.1"));
  EXPECT_THAT(column(rows, "problems_failed"), ElementsAre("0", "0", "1"));
}

TEST_F(TwoShapes, EachKernelOfASetHasARowWithTheSetsLoss) {
  const Records rows =
      history.table([](const auto& leaderboards) { return kernel_set_table(kernel_sets(leaderboards, {.most = 3})); });
  EXPECT_THAT(column(rows, "variant"), ElementsAre("allrounder", "specialist"));
  EXPECT_THAT(column(rows, "weight_share"), ElementsAre("0.75", "0.25"));
  EXPECT_THAT(column(rows, "worst_loss"), Each("0.0"));
}

TEST_F(TwoShapes, TotalsCountProblemsThatWereNotReachedAndThoseThatTheHostLacks) {
  history.device = {.name = "processor", .host = history.device.host};
  history.add(named("blas", VariantKind::cblas), 1);
  const Records rows = history.table([](const auto& leaderboards) {
    return total_table(totals(leaderboards, {shape(8, 8, 8), shape(9, 9, 9)}));
  });
  EXPECT_THAT(column(rows, "variant"), ElementsAre("allrounder", "specialist", "fragile", "blas"));
  EXPECT_THAT(column(rows, "problems_failed"), ElementsAre("1", "1", "2", "2"));
}

TEST(Table, EachFormatKeepsTextAsText) {
  EXPECT_EQ(rendered("a,\"b\"", Format::csv), "name,dull,time\n\"a,\"\"b\"\"\",1,-1.5\n");
  EXPECT_EQ(rendered("=1+1", Format::csv), "name,dull,time\n'=1+1,1,-1.5\n");
  EXPECT_EQ(from_json(rendered("é\n\"", Format::json)).at(0).at("name"), "é\n\"");
  EXPECT_THAT(rendered("a|b", Format::markdown), HasSubstr("a\\|b"));
  EXPECT_THAT(rendered("\x1b[2J", Format::table), HasSubstr("\\x1b[2J"));
}

TEST(Table, TheTerminalsLeavesOutDullColumnsAndAlignsByLetters) {
  EXPECT_EQ(rendered("naïve", Format::table), "name   time\n-----  ----\nnaïve  -1.5\n");
}

}  // namespace
}  // namespace gemmtune
