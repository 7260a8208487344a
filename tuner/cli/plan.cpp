#include <algorithm>

#include "report/tables/tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/work.h"

namespace gemmtune {
namespace {

/// A variant's entries in one assignment, taken together.
struct Summary {
  Count count;
  std::string reason;
  bool checks_itself = false;
};

Fields fields_of(const Assignment& assignment, const std::string& variant, const Summary& summary) {
  return problem_fields(assignment.request.problem, assignment.request.name) +
         Fields{{"variant", variant},
                {"configurations", static_cast<std::int64_t>(std::min(summary.count.configurations, 9e18))},
                {"exact", std::int64_t{summary.count.exact}, summary.count.exact},
                {"device", assignment.device.name},
                {"weight", assignment.request.weight, assignment.request.weight == 1},
                {"reason", summary.reason},
                check_field(summary.checks_itself)};
}

void add_rows(const Assignment& assignment, std::int64_t steps, Table& table) {
  std::map<std::string, Summary> summaries;
  for (const auto& [variant, options, iterations] : assignment.entries) {
    Summary& summary = summaries[variant->name];
    const Count count = options.starts.empty() ? Count() : options.space.count(steps);
    summary.count = {summary.count.configurations + count.configurations, summary.count.exact && count.exact};
    summary.checks_itself = variant->checks_itself;
    if (!options.refused.empty()) summary.reason = options.refused.front().reason;
  }
  for (const auto& [name, summary] : summaries) table.rows.push_back(fields_of(assignment, name, summary));
}

ExitStatus plan(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const Work work = work_of(arguments);
  // A large sweep's spaces share the effort of a few seconds.
  constexpr std::int64_t kFewestSteps = 500;
  const std::int64_t steps = std::max(Space::kStepsToSearch / (1 + std::ssize(work.requests)), kFewestSteps);
  Table table{fields_of({}, "", {})};
  for (const Request& request : work.requests) {
    for (const Assignment& assignment : work.assignments.of(request)) add_rows(assignment, steps, table);
  }
  print(table, format);
  return ExitStatus::done;
}

}  // namespace

Command plan_command() {
  return {"plan", "Show the problems and the size of each search, without measuring",
          "gemmtune plan sweeps/quickstart.csv", work_options() + std::vector{format_option()}, plan};
}

}  // namespace gemmtune
