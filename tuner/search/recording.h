#pragma once

#include <string>
#include <utility>

#include "tuner/search/replay.h"

namespace gemmtune {

/// A recorded space and its prior, which is empty if `prior_file` is. Values that are no whole numbers, such as
/// words, are numbered alike in both. Throws InputError with the place of a mistake.
std::pair<Recording, Recording> read_recordings(const std::string& file, const std::string& prior_file);

}  // namespace gemmtune
