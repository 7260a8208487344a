#include "report/tables/cost_tables.h"
#include "tuner/cli/common.h"
#include "tuner/cli/view.h"

namespace gemmtune {
namespace {

/// "5%", "5" and "0.05" are one share.
double parse_share(const std::string& text) {
  const bool marked = text.ends_with('%');
  const auto value = to_double(trim(std::string_view(text).substr(0, text.size() - (marked ? 1 : 0))));
  if (!value || *value < 0) throw InputError("'{}' is no share; write one like 5%", text);
  return marked || *value >= 1 ? *value / 100 : *value;
}

ExitStatus compare_files(const Arguments& arguments) {
  const Format format = format_of(arguments);
  const ComparisonRules rules{parsed(arguments, "--threshold", parse_share), parsed(arguments, "--drift", parse_share),
                              arguments.has("--per-variant")};
  if (!arguments.has("new")) throw InputError("name two databases: the old one, then the new one");
  Snapshot before = read_snapshot(arguments.text("old"));
  Snapshot after = read_snapshot(arguments.text("new"));
  narrow(arguments, before);
  narrow(arguments, after, false);
  const std::vector<Change> changes = compare(before, after, rules);
  if (std::ranges::none_of(changes, &Change::before)) {
    throw InputError("{} has no correct result to compare with", arguments.text("old"));
  }
  print(change_table(changes), format);

  std::vector<std::string> counts;
  for (const char* name : Names<Verdict>::kNames) {
    const auto count = std::ranges::count(changes, parse_name<Verdict>(name), &Change::verdict);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, name));
  }
  const bool regressed = std::ranges::any_of(changes, &Change::is_regression);
  tell("{}: {}.", regressed ? "Regression" : "No regression", join(counts, ", "));
  return regressed ? ExitStatus::no_answer : ExitStatus::done;
}

}  // namespace

Command compare_command() {
  const std::vector<Option> own{
      {"old", "The database to compare with", Takes::one, "OLD.db"},
      {"new", "The database to judge", Takes::one, "NEW.db"},
      {"--threshold", "The smallest change that matters", Takes::one, "SHARE", "5%"},
      {"--drift", "How far this machine's times move between runs, at least", Takes::one, "SHARE", "10%"},
      {"--per-variant", "Compare each variant's best, not only the winners", Takes::nothing},
      format_option()};
  return {"compare", "Say what got faster or slower between two databases; exit 1 on a regression",
          "gemmtune compare base.db tonight.db --threshold 10%", own + narrowing_options(), compare_files};
}

}  // namespace gemmtune
