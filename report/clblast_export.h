#pragma once

#include <string>
#include "results/standings.h"

namespace gemmtune {

/// A C++ header that gives CLBlast the winning parameters. Throws InputError if CLBlast has not been tuned.
std::string clblast_header(const std::vector<Standing>& standings);

}  // namespace gemmtune
