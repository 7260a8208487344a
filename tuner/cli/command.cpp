#include "tuner/cli/command.h"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "results/connection.h"
#include "tuner/core/errors.h"
#include "tuner/core/text.h"

namespace gemmtune {
namespace {

void declare(const Command& command, CLI::App& app) {
  CLI::App* parser = app.add_subcommand(command.name, command.summary);
  parser->footer("Example:\n  " + command.example);
  for (const Option& option : command.options) {
    if (option.takes == Takes::nothing) {
      parser->add_flag(option.name, option.help)->disable_flag_override();
      continue;
    }
    CLI::Option* added = parser->add_option(option.name, option.help)->type_name(option.value_name);
    if (!option.fallback.empty()) added->default_str(option.fallback);
    if (option.takes == Takes::one) added->take_last();
    if (option.takes == Takes::many) added->take_all();
    if (option.takes == Takes::many && !option.name.starts_with('-')) added->expected(0, -1)->allow_extra_args();
  }
}

Arguments arguments_of(const Command& command, const CLI::App& parser) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const auto& given = parser.get_option(option.name)->results();
    if (!given.empty()) {
      arguments.values[option.name] = given;
    } else if (!option.fallback.empty()) {
      arguments.values[option.name] = {option.fallback};
      arguments.left_out.insert(option.name);
    }
  }
  return arguments;
}

}  // namespace

ExitStatus run_command_line(const std::string& program, const std::vector<Command>& commands, int argc,
                            const char* const* argv) {
  CLI::App app("Finds the fastest correct way to multiply your matrices on each OpenCL device.", program);
  app.set_version_flag("--version", "gemmtune " GEMMTUNE_VERSION);
  app.footer(
      fmt::format("Example:\n  {0} run --size 1024 --budget 60s\n\n`{0} COMMAND --help` explains a command.", program));
  app.require_subcommand(0, 1);
  std::vector<std::string> names;
  for (const Command& command : commands) {
    declare(command, app);
    names.push_back(command.name);
  }
  const std::vector<std::string> words(argv, argv + argc);
  if (argc > 1 && !words[1].starts_with('-') && std::ranges::count(names, words[1]) == 0) {
    throw InputError("unknown command '{}'; {}", words[1], suggestion(words[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::done : ExitStatus::bad_input;
  }
  for (const Command& command : commands) {
    if (!app.got_subcommand(command.name)) continue;
    Arguments arguments = arguments_of(command, *app.get_subcommand(command.name));
    arguments.command_line = join(words, " ");
    for (const char* option : kDatabaseOptions) {
      if (arguments.has(option)) check_database_name(arguments.text(option));
    }
    return command.run(arguments);
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitStatus::bad_input;
}

}  // namespace gemmtune
