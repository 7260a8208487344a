#pragma once

#include "tuner/core/variant.h"
#include "tuner/space/manifest/buffers.h"

namespace gemmtune {

/// The elements of a buffer that a manifest describes, on the host.
struct Elements {
  ElementType type = ElementType::float32;
  std::vector<std::byte> bytes;
};

/// Throws InputError if a formula has no value or a file has the wrong length. Without contents, all is poison.
Elements make_elements(const Contents& contents, ElementType type, std::int64_t count, std::vector<Value> facts,
                       const Variant& variant);

/// Returns the largest error over the size of a typical element, or throws CandidateFailure.
double compare_elements(const BufferForm& form, const Elements& found, const Elements& expected);

}  // namespace gemmtune
