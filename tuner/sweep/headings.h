#pragma once

#include <string>

#include "tuner/sweep/families.h"

namespace gemmtune {

/// The column, or the family's size, that a heading names; empty for any other heading.
std::string column_for(const std::string& heading, const Families& families);

/// The column that an unknown heading misspells or is another word for; empty if it is like none.
std::string column_meant_by(const std::string& heading, const Families& families);

}  // namespace gemmtune
