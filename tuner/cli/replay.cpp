#include "tuner/search/replay.h"

#include <algorithm>

#include "tuner/cli/common.h"
#include "tuner/cli/recording.h"

namespace gemmtune {
namespace {

ExitStatus replay_space(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const StrategyKind strategy = parsed(arguments, "--strategy", parse_name<StrategyKind>);
  const std::int64_t evaluations = whole_number(arguments, "--evals", 1);
  const std::int64_t seeds = whole_number(arguments, "--seeds", 1);
  if (!arguments.has("space"))
    throw InputError("name a recorded space: a CSV file with a column a parameter, then time_ms");
  const auto [recording, prior] = read_recordings(arguments.text("space"), arguments.text("--prior"));

  double mean = 0;
  double worst = 1;
  Seconds choice{};
  for (std::int64_t seed = 0; seed < seeds; ++seed) {
    const ReplayResult result = replay(recording, prior, strategy, evaluations, seed);
    mean += result.fraction_of_optimum;
    worst = std::min(worst, result.fraction_of_optimum);
    choice += result.time_per_choice / seeds;
  }
  const Fields row{{"strategy", name_of(strategy)},
                   {"evals", evaluations},
                   {"seeds", seeds},
                   {"fraction_of_optimum", mean / static_cast<double>(seeds)},
                   {"worst_fraction", worst}};
  print({row, {row}}, format);
  tell("A choice took {} on average.", describe(choice));
  return ExitStatus::done;
}

}  // namespace

Command replay_command() {
  return {"replay",
          "Run a search on a recorded space, and say how near the optimum it gets",
          "gemmtune replay space.csv --strategy auto --evals 100 --seeds 50",
          {{"space", "A CSV file: a column a parameter, then time_ms (empty for a failure)", Takes::one, "FILE"},
           {"--strategy", "auto, exhaustive or random", Takes::one, "NAME", "auto"},
           {"--evals", "Points that each search may ask for", Takes::one, "N", "100"},
           {"--seeds", "Searches to average", Takes::one, "K", "20"},
           {"--prior", "Another recording, to warm-start from", Takes::one, "FILE"},
           format_option()},
          replay_space};
}

}  // namespace gemmtune
