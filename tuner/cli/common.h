#pragma once

#include <string>
#include <vector>

#include "report/table.h"
#include "tuner/cli/command.h"
#include "tuner/core/measurement.h"

/// Options and output that several commands share.
namespace gemmtune {

/// A line for the user, on standard error.
template <typename... Args>
void tell(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "{}\n", printable(fmt::format(format, std::forward<Args>(args)...)));
}

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second);

/// Parses an option's value, and names the option in any error.
template <typename Parse>
auto parsed(const Arguments& arguments, const std::string& option, const Parse& parse) {
  try {
    return parse(arguments.text(option));
  } catch (const InputError& error) {
    throw InputError("{}: {}", option, error.what());
  }
}

std::int64_t whole_number(const Arguments& arguments, const std::string& option, std::int64_t least);

Option database_option();
Option format_option();
Format format_of(const Arguments& arguments);
/// Writes the table to standard output.
void print(const Table& table, Format format);

std::vector<Option> limit_options();
Limits limits_of(const Arguments& arguments);

}  // namespace gemmtune
