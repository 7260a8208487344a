#include "tuner/cli/common.h"

#include <cerrno>
#include <cstring>

namespace gemmtune {

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::int64_t whole_number(const Arguments& arguments, const std::string& option, std::int64_t least) {
  const auto value = to_integer(arguments.text(option));
  if (!value || *value < least) {
    throw InputError("{}: '{}' is no whole number of at least {}", option, arguments.text(option), least);
  }
  return *value;
}

Option database_option() { return {"--db", "The database", Takes::one, "FILE", "gemmtune.db"}; }

Option format_option() { return {"--format", "table, csv, json or markdown", Takes::one, "FORMAT", "table"}; }

Format format_of(const Arguments& arguments) { return parsed(arguments, "--format", parse_name<Format>); }

void print_text(const std::string& text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw EnvironmentError("cannot write to standard output: {}", std::strerror(errno));
}

void print(const Table& table, Format format) { print_text(render(table, format)); }

std::vector<Option> limit_options() {
  return {
      {"--timeout", "The longest that one launch may take", Takes::one, "TIME", "10s"},
      {"--build-timeout", "The longest that a build, or a library's first call, may take", Takes::one, "TIME", "120s"}};
}

Limits limits_of(const Arguments& arguments) {
  return {parsed(arguments, "--timeout", parse_duration), parsed(arguments, "--build-timeout", parse_duration)};
}

}  // namespace gemmtune
