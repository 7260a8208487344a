#include "tuner/cli/t1_settings.h"

#include <cmath>
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/core/files.h"
#include "tuner/space/t1/t1.h"

namespace gemmtune {
namespace {

StrategyKind strategy_for(const std::string& search, const std::string& file) {
  const std::string name = lower_case(search);
  if (name == "random" || name == "random_sample") return StrategyKind::random;
  if (name == "deterministic" || name == "brute_force") return StrategyKind::exhaustive;
  tell("{}: gemmtune has no search '{}', and uses its own guided one.", file, search);
  return StrategyKind::automatic;
}

}  // namespace

void apply_t1_settings(const Arguments& arguments, const Work& work, Settings& settings) {
  for (const std::string& file : kernel_files_of(arguments)) {
    if (!lower_case(file).ends_with(".json")) continue;
    const T1 t1 = read_t1(read_file(file), file);
    if (!arguments.has("--budget") && !arguments.has("--evals")) {
      if (t1.duration) settings.budget = *t1.duration + settings.budget.value_or(Seconds(0));
      if (t1.count || t1.fraction) {
        const double of_space =
            t1.fraction
                ? *t1.fraction *
                      work.assignments.of(work.requests[0]).at(0).entries[0].options.space.count().configurations
                : 1e18;
        settings.evals =
            static_cast<std::size_t>(std::max(1.0, std::ceil(std::min(t1.count.value_or(1e18), of_space))));
      }
    }
    if (!arguments.has("--strategy") && !t1.search.empty()) settings.strategy = strategy_for(t1.search, file);
    if (t1.names_output)
      tell("{}: the results go into the database, not its OutputFile; `gemmtune export --as t4` writes them out.",
           file);
  }
}

}  // namespace gemmtune
