#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gemmtune {

enum class ExitStatus { done = 0, no_answer = 1, bad_input = 2, environment = 3, own_fault = 4 };

enum class Takes { nothing, one, many };

/// An option, or a positional argument if its name does not start with a dash.
struct Option {
  std::string name;
  std::string help;
  Takes takes = Takes::one;
  std::string value_name = "TEXT";
  std::string fallback;  ///< The value when the option is not given.
};

/// The options whose values are databases.
inline constexpr std::array kDatabaseOptions{"--db", "--from", "--baseline"};

/// What the user gave for a command's options.
struct Arguments {
  std::map<std::string, std::vector<std::string>> values;
  std::string command_line;
  std::set<std::string> left_out;  ///< The options whose values are their fallbacks.

  [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }
  /// Empty if the option was not given and has no fallback.
  [[nodiscard]] std::string text(const std::string& name) const { return has(name) ? values.at(name).back() : ""; }
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const {
    return has(name) ? values.at(name) : std::vector<std::string>();
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;
};

Command devices_command();
Command doctor_command();
Command variants_command();
Command plan_command();
Command run_command();
Command results_command();
Command best_command();
Command bench_command();
Command report_command();
Command replay_command();
Command import_command();
Command probe_command();
Command crossover_command();
Command compare_command();
Command export_command();
Command new_command();
Command precompile_command();
Command merge_command();

/// Parses the command line and runs the command that it names.
ExitStatus run_command_line(const std::string& program, const std::vector<Command>& commands, int argc,
                            const char* const* argv);

}  // namespace gemmtune
