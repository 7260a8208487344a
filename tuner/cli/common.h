#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "report/tables/table.h"
#include "tuner/cli/command.h"
#include "tuner/core/measurement.h"

/// Options and output that several commands share.
namespace gemmtune {

/// A line for the user, on standard error. If nobody reads it any more, the work goes on.
template <typename... Args>
void tell(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs((printable(fmt::format(format, std::forward<Args>(args)...)) + '\n').c_str(), stderr);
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
/// Writes to standard output. A reader that has left, as `head` does, is no error.
void print_text(const std::string& text);
void print(const Table& table, Format format);

std::vector<Option> limit_options();
Limits limits_of(const Arguments& arguments);

}  // namespace gemmtune
