#pragma once

#include <string>

namespace gemmtune {

/// Prints a line on standard error, unless the process has printed the same one before.
void warn_once(const std::string& note);

}  // namespace gemmtune
