// The reference tables are real measurements, so they can judge the library's choice without a device or a clock.

#include <cmath>
#include <set>

#include "tests/support/expect.h"
#include "tests/support/recorded_devices.h"
#include "tests/support/samples.h"
#include "tuner/backends/backend.h"
#include "tuner/model/chooser.h"
#include "tuner/space/space.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {
namespace {

TEST(ReferenceTables, HoldOnlyConfigurationsOfTodaysManifests) {
  Catalog catalog;
  catalog.add(tuned_variant({.name = "clblast", .kind = VariantKind::clblast}));
  const std::vector<ProblemTimings> tables = reference_timings();
  ASSERT_THAT(tables, Not(IsEmpty()));
  for (const ProblemTimings& shape : tables) {
    for (const Timed& one : shape.timings) {
      const SharedVariant variant = catalog.find(one.candidate.variant->name);
      ASSERT_NE(variant, nullptr) << describe(one.candidate);
      EXPECT_TRUE(Space(variant->manifest->parameters, {}).point(one.candidate.configuration))
          << describe(one.candidate);
    }
  }
}

TEST(ReferenceTables, HaveRowsForTodaysKernels) {
  std::map<std::string, bool> is_current;
  for (const ProblemTimings& shape : reference_timings()) {
    for (const Timed& one : shape.timings) {
      if (one.candidate.variant->manifest != nullptr)
        is_current[one.candidate.variant->name + " on " + shape.device] |= one.calibrates;
    }
  }
  for (const auto& [kernel, current] : is_current) {
    EXPECT_TRUE(current) << "The reference table has only times of another version of " << kernel
                         << ", so the library no longer calibrates with them. Measure the table again; or, if the "
                            "kernel is as fast as it was, run `scripts/stamp-reference build/gemmtune KERNEL`.";
  }
}

/// The device's shapes on which there was a choice to make.
std::vector<ProblemTimings> contested_shapes(const Device& device) {
  std::vector<ProblemTimings> shapes = reference_timings(device);
  for (ProblemTimings& shape : shapes)
    std::erase_if(shape.timings, [](const Timed& one) { return one.candidate.variant->manifest == nullptr; });
  std::erase_if(shapes, [&](const ProblemTimings& one) { return one.device != device.name || one.timings.size() < 2; });
  return shapes;
}

struct JudgedChoice {
  double slowdown = 1;           ///< Its measured time over the shape's best.
  bool is_first = false;         ///< The library's first choice was measured.
  std::optional<double> misfit;  ///< The logarithm of the ratio of its predicted and its measured time.
};

/// A table holds only some of a shape's candidates. The first in the ranking that it holds is judged, and if it holds
/// none, the choice counts as the slowest one that was measured.
JudgedChoice judge_choice(const CandidateRanking& ranking, const ProblemTimings& shape) {
  const auto [fastest, slowest] = std::ranges::minmax(shape.timings, {}, &Timed::time);
  bool is_first = true;
  for (const RankedCandidate& choice : ranking.rank(shape.problem)) {
    const auto measured = std::ranges::find(shape.timings, describe(choice.candidate),
                                            [](const Timed& one) { return describe(one.candidate); });
    if (measured != shape.timings.end())
      return {measured->time / fastest.time, is_first, std::abs(std::log(choice.predicted / measured->time))};
    is_first = false;
  }
  return {slowest.time / fastest.time};
}

/// What the choice achieves on shapes that the model has not seen. Means are geometric.
struct AccuracyFigures {
  double mean_slowdown = 0;
  double share_measured = 0;  ///< Of the first choices. The next figure is of those alone, and so is exact.
  double worst_slowdown = 0;
  double mean_misfit = 0;  ///< The factor by which a predicted time is off.
};

AccuracyFigures leave_one_out(const Device& device) {
  const std::vector<ProblemTimings> tables = reference_timings(device);
  // Each shape costs a fit of the model, so a large table is sampled.
  constexpr std::size_t kMostShapes = 200;
  std::vector<ProblemTimings> shapes;
  std::ranges::sample(contested_shapes(device), std::back_inserter(shapes), kMostShapes, Random());
  const Evidence evidence({}, device);
  const auto count = static_cast<double>(shapes.size());
  AccuracyFigures accuracy;
  double misfits = 0;
  for (const ProblemTimings& shape : shapes) {
    // The shape also leaves the tables of like devices, and the precisions that run alike.
    std::vector<ProblemTimings> others = tables;
    std::erase_if(others, [&](const ProblemTimings& one) {
      Gemm gemm = as_gemm(one.problem);
      gemm.precision = shape.problem.precision();
      return gemm == as_gemm(shape.problem);
    });
    const JudgedChoice choice = judge_choice(CandidateRanking(evidence, shape.problem.precision(), others, {}), shape);
    accuracy.mean_slowdown += std::log(choice.slowdown) / count;
    accuracy.share_measured += choice.is_first ? 1 / count : 0;
    if (choice.is_first) accuracy.worst_slowdown = std::max(accuracy.worst_slowdown, choice.slowdown);
    accuracy.mean_misfit += choice.misfit.value_or(0);
    misfits += choice.misfit ? 1 : 0;
  }
  accuracy.mean_slowdown = std::exp(accuracy.mean_slowdown);
  accuracy.mean_misfit = std::exp(accuracy.mean_misfit / misfits);
  fmt::print(
      "{}, {} shapes: mean slowdown {:.4f}, first choice measured on {:.1f}%, worst of those {:.3f}, misfit {:.3f}\n",
      device.name, count, accuracy.mean_slowdown, 100 * accuracy.share_measured, accuracy.worst_slowdown,
      accuracy.mean_misfit);
  return accuracy;
}

/// The promise for every device with a full table. A choice can be judged exactly only where it was measured, so
/// moving away from what was measured must not pass for a gain.
void expect_accurate_choices(const Device& device) {
  const AccuracyFigures accuracy = leave_one_out(device);
  EXPECT_LE(accuracy.mean_slowdown, 1.3);
  EXPECT_GE(accuracy.share_measured, 0.2);
  EXPECT_LE(accuracy.worst_slowdown, 4);
  EXPECT_LE(accuracy.mean_misfit, 4.0 / 3);
}

TEST(ChoiceAccuracy, HoldsOnTheH100) { expect_accurate_choices(hopper()); }
TEST(ChoiceAccuracy, HoldsOnTheH200) { expect_accurate_choices(hopper("NVIDIA H200")); }
TEST(ChoiceAccuracy, HoldsOnZen3) { expect_accurate_choices(epyc("haswell", 32)); }

// This table has only each variant's winner, so a second-best configuration counts as the other variant's time.
TEST(ChoiceAccuracy, IsWithinAFactorOfTwoOnZen5) {
  const AccuracyFigures accuracy = leave_one_out(epyc("skylake-avx512", 64));
  EXPECT_LE(accuracy.mean_slowdown, 2);
  EXPECT_LE(accuracy.mean_misfit, 4.0 / 3);
}

TEST(ChoiceAccuracy, IsThatOfTheLibrary) {
  const Device device = epyc("haswell", 32);
  const Chooser chooser{Results()};
  const CandidateRanking ranking(chooser.evidence(device), Precision::fp32, reference_timings(device), {});
  for (const ProblemTimings& shape : contested_shapes(device)) {
    EXPECT_EQ(describe(chooser.choose(shape.problem, device).candidate),
              describe(ranking.rank(shape.problem).front().candidate));
  }
}

// The H100's table is built in here, and each database has one shape of the H200's, whose other shapes judge it.
TEST(ChoiceAccuracy, ADatabaseOfOneShapeCostsTheOthersLittle) {
  const Device device = hopper("NVIDIA H200");
  std::vector<ProblemTimings> references = reference_timings(device);
  std::erase_if(references, [&](const ProblemTimings& one) { return one.device == device.name; });
  std::vector<ProblemTimings> shapes = contested_shapes(device);
  std::erase_if(shapes, [](const ProblemTimings& one) { return one.problem.precision() != Precision::fp32; });
  std::ranges::sort(shapes, {}, &ProblemTimings::problem);
  ASSERT_GT(shapes.size(), 50);
  const Evidence evidence({}, device);
  const CandidateRanking untuned(evidence, Precision::fp32, references, {});
  const Row row;
  for (std::size_t i = 0; i < shapes.size(); i += 10) {
    ProblemTimings stored = shapes[i];
    for (Timed& one : stored.timings) one.row = &row;
    const CandidateRanking tuned(evidence, Precision::fp32, references, {stored});
    double sum = 0;
    for (const ProblemTimings& shape : shapes) {
      if (shape.problem != stored.problem)
        sum += std::log(judge_choice(tuned, shape).slowdown / judge_choice(untuned, shape).slowdown);
    }
    EXPECT_LE(std::exp(sum / static_cast<double>(shapes.size() - 1)), 1.1) << describe(stored.problem);
  }
}

TEST(PerformanceModels, EstimateFromAnotherShapeBetterThanItsSlowdownAlone) {
  const Device device = hopper("NVIDIA H200");
  std::vector<ProblemTimings> shapes = contested_shapes(device);
  std::erase_if(shapes, [](const ProblemTimings& one) { return one.problem.precision() != Precision::fp16; });
  std::vector<ProblemTimings> others = reference_timings(device);
  std::erase_if(others, [&](const ProblemTimings& one) { return one.device == device.name; });
  const PerformanceModel model(device, {"", Precision::fp16}, others, {});
  double errors = 0;
  double errors_without_costs = 0;
  for (const ProblemTimings& here : shapes) {
    for (const ProblemTimings& there : shapes) {
      if (&here == &there || distance(here.problem, there.problem) > 3) continue;
      for (const Timed& timed : there.timings) {
        const auto truth = std::ranges::find_if(here.timings, [&](const Timed& one) {
          return one.candidate.variant == timed.candidate.variant &&
                 one.candidate.configuration == timed.candidate.configuration;
        });
        if (truth == here.timings.end()) continue;
        const auto error = [&](const Timed& one) {
          const Seconds time = model.estimate(one, {there.problem, there.timings[0]}, {here.problem, here.timings[0]});
          return std::abs(std::log(time / truth->time));
        };
        errors += error(timed);
        errors_without_costs += error({{std::make_shared<const Variant>()}, timed.time});
      }
    }
  }
  EXPECT_LT(errors, errors_without_costs);
}

TEST(PerformanceModels, AChangedKernelsRowsSuggestButDoNotCalibrate) {
  const Device device = epyc("haswell", 32);
  ProblemTimings measured = contested_shapes(device).front();
  measured.timings.resize(1);
  Timed& only = measured.timings.front();
  only.time = Seconds(100);
  const auto predicted = [&](const std::vector<ProblemTimings>& references) {
    const PerformanceModel model(device, kind_of(measured.problem), references, {});
    EXPECT_THAT(model.suggest(measured.problem, Provenance::references), SizeIs(references.size()));
    return model.predict(measured.problem).of(only.candidate).value().time;
  };
  EXPECT_GT(predicted({measured}), 10 * predicted({}));
  only.calibrates = false;
  EXPECT_EQ(predicted({measured}), predicted({}));
}

}  // namespace
}  // namespace gemmtune
