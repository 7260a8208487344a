#include "tests/support/browser.h"
#include "tests/support/expect.h"
#include "tests/support/history.h"
#include "tests/support/process.h"

namespace gemmtune {
namespace {

constexpr const char* kHostile = "</script><img src=x onerror=\"document.title='broken'\">'{{{script}}}";

std::string report_on(History& history, const std::string& options = "") {
  history.store.commit();
  const Ending ending = gemmtune(history.folder, "report --out new/page" + options);
  EXPECT_EQ(ending.status, 0) << ending.err;
  return history.folder / "new/page/index.html";
}

/// A probed GPU with a searched kernel, beside a host library, on three squares; and one problem in fp64.
void fill(History& history) {
  const auto grid = std::make_shared<const Variant>(
      Variant{.name = "grid",
              .kind = VariantKind::clblast_tuned,
              .manifest_text = "name = 'grid'\n[parameters]\nWG_X = [1, 2, 4, 8]\nWG_Y = [1, 2, 4]",
              .hash = "grid"});
  for (const std::int64_t size : {1000, 100, 2000}) {
    history.problem = shape(size, size, size);
    const double scale = flops(history.problem) / 2e9;
    history.device = {.name = "host", .host = "bench"};
    history.add(named("blas", VariantKind::cblas), 5 * scale);
    history.device = fake_gpu();
    history.add(named("clblast", VariantKind::clblast), 8 * scale + 0.1);
    for (const std::int64_t x : {1, 2, 4}) {
      for (const std::int64_t y : {1, 2, 4}) {
        const double ms = (8.0 / static_cast<double>(x) + 0.01 * static_cast<double>(y)) * scale + 0.01;
        history.add({grid, {{"WG_X", x}, {"WG_Y", y}}}, x == 1 && y == 4 ? std::nullopt : std::optional(ms));
      }
    }
  }
  history.problem = shape(64, 64, 64, Precision::fp64);
  history.add(named("naive"), 1);
  history.store.add({{.subject = "fp32", .flops = 4e12, .time = Seconds(1)},
                     {.kind = ProbeKind::vector_add, .bytes = 1'000'000, .time = Seconds(1e-5)}},
                    history.device);
}

TEST(Page, AnswersDrawsFiltersAndSortsWithoutANetworkOrAnError) {
  History history;
  fill(history);
  Browser page(report_on(history));
  EXPECT_THAT(page.each(".headline").at(0), AllOf(HasSubstr("Run grid"), HasSubstr("2.48× the speed of blas")));
  EXPECT_THAT(page.each("figcaption", "firstChild.data"),
              ElementsAre("Speed against size", "Which variant wins where", "Roofline", "Host against device",
                          "Devices side by side", "Best so far", "Which parameters of grid matter", "Work-groups of "));
  EXPECT_EQ(page.evaluate(R"([...document.querySelectorAll('canvas')].filter((one) =>
      one.getContext('2d').getImageData(0, 0, one.width, one.height).data.filter(Boolean).length > 5000).length)"),
            7);
  EXPECT_THAT(page.each(".heat .failed"), ElementsAre("✕ wrong"));
  EXPECT_THAT(page.each(".heat .untried"), SizeIs(3));
  EXPECT_THAT(page.each("#failures summary"), ElementsAre("3 wrong · grid: made up "));

  const std::string shapes = "#best td:nth-child(2)";
  EXPECT_THAT(page.each(shapes), SizeIs(7));
  page.choose("precision", "fp64");
  EXPECT_THAT(page.each(shapes), ElementsAre("64×64×64 fp64"));
  EXPECT_THAT(page.each("#charts .gaps code"), Contains("gemmtune probe"));
  page.choose("precision", "");
  page.choose("device", "host");
  EXPECT_THAT(page.each("#best td:nth-child(3)"), AllOf(SizeIs(3), Each("blas")));
  page.choose("device", "");
  page.choose("variant", "clblast");
  page.press_enter_on("#best th:nth-child(5) button");
  EXPECT_THAT(page.each(shapes), ElementsAre("100×100×100 fp32", "1000×1000×1000 fp32", "2000×2000×2000 fp32"));
  page.press_enter_on("#best th:nth-child(5) button");
  EXPECT_EQ(page.each(shapes).at(0), "2000×2000×2000 fp32");

  page.choose("variant", "");
  page.call("Emulation.setDeviceMetricsOverride",
            {{"width", 360}, {"height", 700}, {"deviceScaleFactor", 1}, {"mobile", false}});
  page.choose("variant", "");
  EXPECT_LE(page.evaluate("document.documentElement.scrollWidth"), 360);
  EXPECT_THAT(page.complaints, IsEmpty());
  EXPECT_THAT(page.requests, ElementsAre(testing::EndsWith("index.html")));
}

TEST(Page, KeepsHostileNamesAndLogsAsText) {
  History history;
  history.name = history.device.name = history.device.driver = kHostile;
  history.add(named(kHostile), 2);
  Measurement failure = failed(Status::build_failed, kHostile);
  failure.log = kHostile;
  history.store.add(
      {{{Action::measure, history.device, history.problem, named(kHostile, VariantKind::kernel, {{"X", 1}})}, failure}},
      Stage::search);
  Browser page(report_on(history));
  EXPECT_EQ(page.evaluate("document.title"), "gemmtune report");
  EXPECT_THAT(page.each("img"), IsEmpty());
  EXPECT_THAT(page.each("#best td").at(0), kHostile);
  EXPECT_THAT(page.each("#failures pre"), ElementsAre(kHostile));
  EXPECT_THAT(page.complaints, IsEmpty());

  const Ending words = shell(history.folder, "gemmtune() { printf '%s\\n' \"$@\"; }; " + page.each("#best pre").at(0));
  EXPECT_THAT(split(words.out, '\n'), IsSupersetOf({std::string(kHostile), "--variant=" + std::string(kHostile)}));
}

TEST(Page, ItsCommandMeasuresTheWinnerAgain) {
  const Folder folder;
  save(sample_kernel("mine", "", 3), folder);
  const Record winner =
      table_from(folder, "run --size 8x12x16 --ldc 20 --kernel mine.toml --variant mine --evals 3").at(0);
  ASSERT_EQ(gemmtune(folder, "report --out page").status, 0);
  Browser page(folder / "page/index.html");
  const Ending again = shell(folder, page.each("#best pre").at(0) + " --db again.db");
  ASSERT_EQ(again.status, 0) << again.err;
  EXPECT_THAT(table_from(folder, "results --db again.db"),
              ElementsAre(IsSupersetOf(Record{{"n", "12"}, {"ldc", "20"}, {"parameters", winner.at("parameters")}})));
  EXPECT_THAT(folder.read("page/best.csv"), HasSubstr(winner.at("parameters")));
  EXPECT_THAT(split(folder.read("page/results.csv"), '\n'), SizeIs(5));
}

TEST(Page, ComparesWithABaselineAndMarksStaleRows) {
  History old;
  old.add(named("fast"), 1);
  old.store.commit();
  History history;
  history.problem = shape(8, 8, 8);
  history.add(named("fast"), 1);
  history.problem = old.problem;
  history.device.driver = "2.0";
  history.add(named("fast"), 2);
  Browser page(report_on(history, " --baseline " + old.path));
  EXPECT_THAT(page.each("#changes td"), IsSupersetOf({"+100%", "slower"}));
  EXPECT_THAT(page.each("#best .warning"), ElementsAre("stale"));
  EXPECT_THAT(page.complaints, IsEmpty());
}

TEST(Page, OfAnEmptyDatabaseSaysWhatToRun) {
  History history;
  Browser page(report_on(history));
  EXPECT_THAT(page.each("section:not([hidden])"), ElementsAre(HasSubstr("gemmtune run --size 1024")));
  EXPECT_THAT(page.complaints, IsEmpty());
}

}  // namespace
}  // namespace gemmtune
